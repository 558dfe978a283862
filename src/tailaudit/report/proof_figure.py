"""A study's certified bound, beside the bounds that it claims and its runs."""

import textwrap
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from tailaudit.audit.result import claim_path
from tailaudit.base.settings import Settings
from tailaudit.checks.bounds.stored import Tested
from tailaudit.checks.certified.record import Target
from tailaudit.proofs.certificate import Certificate
from tailaudit.report import style
from tailaudit.report.drawing import Drawing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_CHARACTERS_PER_INCH = 12


def proof_figure(
    name: str, profile: str, claimed: Mapping[Target, Mapping[str, Tested]], settings: Settings
) -> Drawing:
    """`profile` is the id of the profile's claim. `claimed` has each certificate's rivals by id."""

    width = 4 + 3 * len(claimed)

    def draw(figure: "Figure") -> None:
        panels = figure.subplots(1, len(claimed), squeeze=False)[0]
        for axes, (target, cases) in zip(panels, claimed.items(), strict=True):
            _panel(axes, target.read(settings), cases, settings, width / len(claimed))

    return Drawing(
        name,
        "The bound that is proved from the study's recursion and profile, beside the bounds that "
        "it claims and the matching quantile of its runs. The certified line holds at all steps at "
        "once, and the marker at the horizon. Neither holds unless the profile does, and the "
        "title says how far the runs have tested that.",
        [claim_path(settings, profile), *(target.path(settings) for target in claimed)],
        draw,
        size=(width, 4.6),
        claims=[profile],
        experiments=[case.experiment for cases in claimed.values() for case in cases.values()],
    )


def _panel(
    axes: "Axes",
    certificate: Certificate,
    cases: Mapping[str, Tested],
    settings: Settings,
    inches: float,
) -> None:
    is_void = certificate.standing == "refuted"
    runs = next(iter(cases.values())).experiment.read_runs(settings)
    t, delta = runs.t.astype(float), certificate.delta
    for (claim, case), dashes in zip(
        cases.items(), ("-", "--", "-.", ":") * len(cases), strict=False
    ):
        axes.plot(t, case.curve(t), dashes, color=style.PAPER, label=f"claimed: {claim}")
    colour = style.GREY if is_void else style.CERTIFIED
    label = f"{'void' if is_void else 'certified'}: {certificate.bound:.3g} at the horizon"
    axes.plot(t, certificate.bound_at(t), "-o", markevery=[-1], color=colour, label=label)
    quantile = np.quantile(runs.values["X"], 1 - delta, axis=0)
    axes.plot(t, quantile, color=style.OBSERVED, label=f"runs: {1 - delta:g} quantile")
    axes.set(xscale="log", yscale="log" if quantile.max() > 0 else "linear")
    axes.set(xlabel="step $t$", ylabel="$X_t$")
    standing = f"Standing: {'VOID' if is_void else certificate.standing}. {certificate.reason}"
    lines = textwrap.wrap(standing, int(_CHARACTERS_PER_INCH * inches))
    axes.set_title("\n".join([f"{certificate.event} event, $\\delta$ = {delta:g}", *lines]), size=9)
    axes.legend()
