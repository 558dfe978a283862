"""The chance of crossing a bound, from ordinary delta down to where sampling cannot reach."""

from typing import TYPE_CHECKING, Any

from tailaudit.audit.evidence import DeepTailTest, TailTest
from tailaudit.audit.result import ClaimResult, claim_path
from tailaudit.base.settings import Settings
from tailaudit.report import style
from tailaudit.report.drawing import Drawing

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def deep_figure(settings: Settings, claim_id: str) -> Drawing:
    path = claim_path(settings, claim_id)
    return Drawing(
        name=f"{claim_id}.deep",
        caption="The chance of crossing the bound against delta; the claim is that it stays below "
        "the line. Sampled limits are exact. For splitting, and for forcing one draw, the lower "
        "limit is rigorous and the upper one approximate, so they can refute a claim and never "
        "support one. An extrapolated power law has no limits, and can only cast doubt.",
        inputs=[path],
        draw=lambda figure: _draw(figure, ClaimResult.read(path)),
        size=(10.5, 3.4),
        claims=[claim_id],
    )


def _draw(figure: "Figure", result: ClaimResult) -> None:
    evidence = result.printed.evidence
    sampled = [e for e in evidence if isinstance(e, TailTest) and not e.is_control]
    deep = [e for e in evidence if isinstance(e, DeepTailTest) and e.informative]
    reached = [e for e in deep if e.estimate]
    least = min([*(e.delta for e in sampled), *(e.delta for e in deep)]) / 5
    floor = min([least, *(e.upper for e in sampled), *(e.estimate or 1 for e in reached)]) ** 1.15

    axes = figure.subplots()
    axes.plot([least, 1], [least, 1], color=style.PAPER, label="claimed: below $\\delta$")
    split, forced, extrapolated = (
        [(e, e.estimate) for e in reached if e.method == method]
        for method in ("splitting", "forcing", "extrapolation")
    )
    failed = [e for e in deep if e.failure and e.method == "splitting"]
    series: list[tuple[str, str, str, list[tuple[Any, float | None]]]] = [
        ("sampled (upper limit)", style.BLUE, "v", [(e, e.upper) for e in sampled]),
        ("splitting (estimate)", style.GREEN, "o", split),
        ("one forced draw (estimate)", style.ORANGE, "D", forced),
        ("power law (extrapolated)", style.PURPLE, "s", extrapolated),
        ("splitting found no estimate", style.GREY, "x", [(e, None) for e in failed]),
    ]
    for label, colour, marker, points in series:
        for index, (test, value) in enumerate(points):
            lower = max(test.lower, floor)
            if value and points is not extrapolated:
                axes.vlines(test.delta, lower, test.upper, color=colour)
            look: Any = {"color": colour, "marker": marker, "linestyle": "none", "clip_on": False}
            axes.plot(test.delta, value or lower, label=None if index else label, **look)
    axes.set(xscale="log", yscale="log", xlim=(least, 1), ylim=(floor, 2))
    axes.set(xlabel="$\\delta$", ylabel="Pr[bound is crossed]", title=f"{result.claim}: deep tails")
    figure.legend(loc="outside right upper")
