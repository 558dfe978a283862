"""Theorems E.2 and E.3, their tightness, and the regret with the certified beta."""

from tailaudit import Experiment, Settings
from tailaudit.figures import (
    Band,
    Drawing,
    Panel,
    Series,
    draw_panels,
    runs_panel,
    style,
    theorem_figure,
    tightness_figure,
)

from .certificate import CERTIFIED, TARGET, circle_experiment
from .claims import theorem_e2, theorem_e3
from .claims.sharper import PROVED_ERROR, PROVED_REGRET


def figures(settings: Settings) -> list[Drawing]:
    error = r"$X_t = \|\theta_t - \theta_*\|_{V_t}^2$"
    regrets = [circle_experiment(settings, flag) for flag in (False, True)]
    return [
        theorem_figure(
            settings, theorem_e2.CLAIMS[0], "regret $R_t$", ["bandit circle"], proved=PROVED_REGRET
        ),
        theorem_figure(settings, theorem_e3.CLAIMS[0], error, ["bandit line"], proved=PROVED_ERROR),
        *(tightness_figure(settings, name, [name]) for name in ("theorem-e.2", "theorem-e.3")),
        Drawing(
            "certified-regret",
            "The regret of LinUCB-SGD on twelve arms in the plane, with the paper's β and with "
            "the certified one. Both are set for a million rounds and δ = 0.05. Lines are "
            "means, and bands hold every run.",
            [TARGET.path(settings)],
            lambda figure: draw_panels(figure, [_regret(settings, regrets)]),
            size=(6, 3.8),
            claims=("theorem-e.2",),
            experiments=regrets,
        ),
    ]


def _regret(settings: Settings, experiments: list[Experiment]) -> Panel:
    certificate, parts, final = TARGET.read(settings), list[Series | Band](), []
    printed = float(CERTIFIED.printed(certificate, certificate.horizon))
    choices = (
        ("the paper's", printed, style.PAPER),
        ("certified", certificate.bound, style.CERTIFIED),
    )
    for experiment, (name, beta, colour) in zip(experiments, choices, strict=True):
        runs = experiment.read_runs(settings)
        t, regret = runs.t[runs.t >= 10], runs.values["regret"][:, runs.t >= 10]
        final.append(regret[:, -1].mean())
        label = f"{name} β = {beta:,.0f}: regret {final[-1]:,.0f}"
        parts.append(Series(label, t, regret.mean(axis=0), colour))
        parts.append(Band("", t, regret.min(axis=0), regret.max(axis=0), colour))
    title = f"The certified β has {final[0] / final[1]:.0f} times less regret"
    return runs_panel(parts, title=title, xlabel="round $t$", ylabel="regret")
