"""The standard figure of a claim with a tail bound."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tailaudit.audit.bounds import bound_key, bounds_path, read_bounds
from tailaudit.audit.claim import Arrays, Claim
from tailaudit.audit.constant import rounded_down
from tailaudit.audit.evidence import TailTest
from tailaudit.audit.foundations import stands_at_ordinary_delta
from tailaudit.audit.result import ClaimResult, Judgement, claim_path
from tailaudit.audit.verdict import ORDINARY_DELTA, refutes
from tailaudit.base.errors import InputError
from tailaudit.base.prose import plain
from tailaudit.base.settings import Settings
from tailaudit.checks.bounds.claims import sampled_check, with_readings
from tailaudit.report import style
from tailaudit.report.drawing import Drawing
from tailaudit.report.standing import Brief
from tailaudit.report.tail_panels import draw_paths, label_ends
from tailaudit.tails.quantiles import read_tails

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def theorem_figure(
    settings: Settings,
    claim: Claim,
    symbol: str = "$X_t$",
    prefer: Sequence[str] = (),
    title: str = "",
    proved: str = "",
) -> Drawing:
    """The bound against the runs of the first test whose label starts with one of `prefer`.

    `proved` is the id of a claim with a sharper bound. That is drawn too, if it is confirmed and
    was tried on the same runs.
    """
    claim = with_readings(claim)
    experiments = claim.experiments(settings)
    if (check := sampled_check(claim)) is None:
        raise InputError(f"the claim '{claim.id}' holds no bound against runs, so it has no figure")
    quantity = check.bound.bound.quantity

    def draw(figure: "Figure") -> None:
        result = ClaimResult.read(claim_path(settings, claim.id))
        bounds = read_bounds(bounds_path(settings, claim.id))
        readings = {"": result.printed}
        # Where the failure is at ordinary delta, show it beside its repair.
        repair = result.repaired if result.printed.at_ordinary_delta == "refuted" else None
        if repair and _tail_tests(repair):
            readings = {"As printed\n": result.printed, "Repaired\n": repair}
            figure.set_figwidth(1.4 * figure.get_figwidth())
        panels = figure.subplots(1, len(readings), squeeze=False)[0]
        for (prefix, reading), axes in zip(readings.items(), panels, strict=True):
            test = _shown(reading, prefer)
            tails, _ = read_tails(experiments[test.experiment].tails_path(settings))
            bound = bounds[bound_key(test.check, test.experiment, test.delta)]
            draw_paths(axes, test, tails, bound, quantity, symbol)
            axes.set_title(prefix + axes.get_title("left"), parse_math=False)
            labels = [
                (bound["bound"][-1], "printed bound" if result.cited else "bound", style.PAPER),
                (tails[f"{quantity} q0.5"][-1], f"{test.runs:,} runs", style.OBSERVED),
            ]
            if sharper := proved and _proved_bound(settings, proved, test):
                _draw_proved(axes, bound, sharper)
                labels.append((sharper["bound"][-1], "proved bound", style.CERTIFIED))
            label_ends(axes, labels)
        handles = [h for h in panels[0].get_legend_handles_labels()[0] if h.get_label() != "bound"]
        figure.legend(handles=handles, loc="outside lower center", ncols=len(handles))
        heading = f"{title or plain(claim.name or claim.place)}: {_outcome(result)}"
        figure.suptitle(heading, x=0.01, ha="left", parse_math=False)

    beside = [claim_path(settings, proved), bounds_path(settings, proved)] if proved else []
    return Drawing(
        name=claim.id,
        caption=f"{claim.title}. One instance's paths and quantile bands against the bound; narrow "
        "bands hide behind the median. In the shaded range the bound says no more than the trivial "
        "one, which holds surely.",
        inputs=[
            claim_path(settings, claim.id),
            bounds_path(settings, claim.id),
            *(experiment.tails_path(settings) for experiment in experiments.values()),
            *beside,
        ],
        draw=draw,
        size=(7.8, 4.2),
        claims=[claim.id],
    )


def _tail_tests(judgement: Judgement) -> list[TailTest]:
    return [item for item in judgement.evidence if isinstance(item, TailTest)]


def _shown(judgement: Judgement, prefer: Sequence[str]) -> TailTest:
    """Unless the claim stands at ordinary deltas, a test that refutes it comes first."""

    def rank(test: TailTest) -> tuple[bool, bool, int, float]:
        matches = [i for i, label in enumerate(prefer) if test.description.startswith(label)]
        tells = refutes(test) and not stands_at_ordinary_delta(judgement)
        distance = abs(test.delta - ORDINARY_DELTA)
        return test.is_control, not tells, min(matches, default=len(prefer)), distance

    return min(_tail_tests(judgement), key=rank)


def _proved_bound(settings: Settings, claim_id: str, shown: TailTest) -> Arrays | None:
    judgement = ClaimResult.read(claim_path(settings, claim_id)).printed
    for test in _tail_tests(judgement) if judgement.verdict == "confirmed" else ():
        if (test.experiment, test.delta) == (shown.experiment, shown.delta):
            key = bound_key(test.check, test.experiment, test.delta)
            return read_bounds(bounds_path(settings, claim_id))[key]
    return None


def _draw_proved(axes: "Axes", printed: Arrays, proved: Arrays) -> None:
    axes.plot(proved["t"], proved["bound"], color=style.CERTIFIED, linewidth=2)
    at = int(proved["t"].searchsorted(proved["t"][-1] ** 0.78))
    t, high, low = proved["t"][at], printed["bound"][at], proved["bound"][at]
    if high > 2 * low:
        axes.annotate("", (t, low), (t, high), arrowprops={"arrowstyle": "->"})
        gain = f" {rounded_down(float(high / low), 2):,.10g} times smaller"
        axes.text(t, high**0.3 * low**0.7, gain, va="center")


def _outcome(result: ClaimResult) -> str:
    printed = result.printed
    if printed.verdict == "refuted" and stands_at_ordinary_delta(printed):
        return " ".join(Brief.of(result).standing)
    repair = f"; {result.repaired.verdict} once repaired" if result.repaired else ""
    return f"{printed.verdict} as printed{repair}"
