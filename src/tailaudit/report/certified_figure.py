"""For each dynamic: the paper's bound, the certified one, and what the runs do."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from tailaudit.audit.claim import Claim
from tailaudit.audit.evidence import Measurement
from tailaudit.audit.result import ClaimResult, claim_path
from tailaudit.base.settings import Settings
from tailaudit.checks.certified.record import DELTA, Certified, Target
from tailaudit.proofs.certificate import Certificate
from tailaudit.report.drawing import Drawing
from tailaudit.report.style import CERTIFIED, OBSERVED, PAPER, PURPLE

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_FIRST, _COLUMNS = 100, 3
Panels = dict[str, tuple[Certified, list[Target]]]


def certified_figure(
    every: Sequence[Certified], claims: Sequence[Claim], settings: Settings, prefix: str
) -> Drawing:
    panels: Panels = {}
    for certified in every:
        for target in certified.targets_at(settings):
            if target.panel:
                panels.setdefault(target.panel, (certified, []))[1].append(target)
    drawn = [target for _, targets in panels.values() for target in targets]
    audits = [claim_path(settings, f"bounds-{certified.process.name}") for certified in every]
    return Drawing(
        f"{prefix}certified-bounds",
        f"Paper against certified against observed, at δ = {DELTA}. A last-iterate panel has "
        "a separate certificate at each marker, by the convex route up to 2,000 steps where that "
        "applies. Observed is the 95% quantile at each step, which a "
        f"uniform bound has to clear with room to spare. {' '.join(c.caveat for c in every)}",
        [*(target.path(settings) for target in drawn), *audits],
        partial(_draw, panels, settings),
        size=(10, 0.4 + 3 * -(-len(panels) // _COLUMNS)),
        claims=[claim.id for claim in claims if claim.kind == "theorem"],
        experiments=[target.runs(settings)[0] for target in drawn],
    )


def _draw(panels: Panels, settings: Settings, figure: "Figure") -> None:
    rows, columns = -(-len(panels) // _COLUMNS), min(len(panels), _COLUMNS)
    for index, (title, (certified, targets)) in enumerate(panels.items(), 1):
        axes, scaled = figure.add_subplot(rows, columns, index), certified.falls
        certificate = targets[0].read(settings)
        observed = targets[0].runs(settings)[0].read_runs(settings)
        t = np.geomspace(min(_FIRST, certificate.horizon), certificate.horizon, 2000).round()
        axes.loglog(t, certified.printed(certificate, t) * t**scaled, color=PAPER, label="paper")
        for target in targets:
            _certified(axes, certified, target, settings, t)
        late = observed.t >= t[0]
        quantile = np.quantile(observed.values["X"], 1 - certificate.delta, axis=0)
        quantile = (quantile * observed.t**scaled)[late]
        axes.loglog(observed.t[late], quantile, color=OBSERVED, label="observed 95% quantile")
        gain = float(certified.printed(certificate, certificate.horizon)) / certificate.bound
        times = f"{gain:,.0f}" if gain >= 10 else f"{gain:.2g}"
        lines = [title, *[f"the paper's ends {times} times higher"] * (gain > 0)]
        stored = [target.read(settings) for target in targets]
        lines += dict.fromkeys(_standing(c) for c in stored if c.standing != "confirmed")
        axes.set_title("\n".join(lines))
        axes.set(xlabel="step $t$", ylabel=r"$t\,X_t$" if scaled else "$X_t$")
        axes.minorticks_off()  # They are slow to draw.
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)


def _standing(certificate: Certificate) -> str:
    words, tested = certificate.standing.replace("refuted", "VOID"), certificate.tested
    return words + (f"; tested to t = {tested.horizon:,}, δ = {tested.delta:g}" if tested else "")


def _certified(
    axes: "Axes", certified: Certified, target: Target, settings: Settings, t: np.ndarray
) -> None:
    if target.event == "last":
        result = ClaimResult.read(claim_path(settings, f"bounds-{certified.process.name}"))
        measured = next(e for e in result.printed.evidence if isinstance(e, Measurement))
        table = measured.values[target.name]
        assert isinstance(table, dict)
        t, bound = np.array(list(table), float), np.array(list(table.values()), float)
    else:
        bound = target.read(settings).bound_at(t)
    recipe = target.route == "recipe"
    axes.loglog(
        t,
        bound * t**certified.falls,
        color=PURPLE if recipe else CERTIFIED,
        ls="" if target.event == "last" else "--" if recipe else "-",
        marker="" if target.event == "uniform" else "s" if recipe else "o",
        label="certified, by the stopping-time recipe"
        if recipe
        else "certified, by the best route",
    )
