"""Algorithm 2: Oja's update, which is printed with a minus sign and analysed with a plus."""

from tailaudit import Claim, Experiment, Reading, Settings, Study
from tailaudit.checks import Exact, Replay, Witness, rational, sampled, show
from tailaudit.tightness import Forces

from .. import background
from ..schedule_d31 import D31
from ..setting import START, oja_experiment, under
from .lemma_d3 import D5
from .theorem_d2 import UNIFORM, for_one_schedule

_FALLS = for_one_schedule(UNIFORM)


def printed_step(v: str, z: str, start: str, eta: str) -> Replay:
    top, rest, y, rate = map(rational, (v, z, start, eta))
    printed, analysed = [], []
    for z_t in (rest, -rest):
        u = top + y * z_t  # x'W
        printed.append((y - rate * z_t * u) / (1 - rate * top * u))
        analysed.append(y + rate / (1 + rate * u * top) * (z_t * u - y * top * u))
    return Replay(
        hypotheses={
            "$x$ is on the unit sphere": top**2 + rest**2 == 1,
            "the first axis is the top eigenvector": top**2 > rest**2,
            "$X_0 <= 1$": y**2 <= 1,
            "$0 < eta <= 1/10$": 0 < 10 * rate <= 1,
        },
        observed=f"$Y_1 = {printed[0]}$ or {printed[1]}, and $E X_1 = "
        f"{show(sum(p**2 for p in printed) / 2)}$ from $X_0 = {y**2}$",
        claimed=f"$Y_1 = {analysed[0]}$ or {analysed[1]} by (D.5)",
        violated=printed != analysed,
    )


def _as_printed(settings: Settings) -> list[Experiment]:
    return [oja_experiment(settings, "plane", D31, 0.1, sign=-1)]


CLAIMS = [
    Claim(
        id="algorithm-2",
        group="Headline",
        kind="statement",
        place="Algorithm 2, before equation (D.1)",
        title="Oja's update as printed obeys (D.5) and drives $X_t$ down",
        printed=Reading(
            "$$W_t = (I - eta_t x x') W_{t-1}$$ obeys equation (D.5), and so $X_t$ falls as "
            "Theorem D.2 says.",
            [
                Witness(
                    "one step",
                    "Take $k = 1$, $x = ({v}, +-{z})$, $W_0 = (1, {start})$ and $eta = {eta}$.",
                    printed_step,
                    {"v": "4/5", "z": "3/5", "start": "1", "eta": "1/10"},
                ),
                sampled("sampled", _FALLS, Study(experiments=_as_printed, sure=START)),
            ],
        ),
        repaired=Reading(
            "The same with $$W_t = (I + eta_t x x') W_{t-1}$$.",
            [
                Exact(
                    "equation (D.5)",
                    "The update obeys (D.5) in every dimension.",
                    lambda: {"$Y_t (I + eta B) = Y + eta C$ for the $Y_t$ of (D.5)": D5.is_proved},
                    shows="part",
                ),
                sampled("sampled, repaired", _FALLS, under(D31)),
                Forces("theorem-d.2", "theorem-d.2-uniform"),
            ],
        ),
        impact="misprint",
        failure="The minus sign moves $W$ away from the top eigenspace; the analysis uses a plus, "
        "which is the same as a negative learning rate.",
        **background.about(background.D31),
    )
]
