"""The recursion and a sharp profile for Oja's rule. docs/chou2022.md derives them."""

import math

from tailaudit import InputError
from tailaudit.framework import NamedProcess, Process, Profile


def _process(parameters: dict[str, float]) -> Process:
    if not parameters["gap"] <= parameters["lambda"] <= 1:
        raise InputError("oja needs gap <= lambda <= 1, as its samples are unit vectors")
    return Process(
        name="oja",
        parameters=parameters,
        definitions=[
            ("eta", "1/(gap*(t + offset))"),
            ("rho", "1/(1 - eta*Lambda/4)"),
            ("m", "min(lambda, 1/4)"),
            ("cross", "rho*sqrt(Lambda)*(1 + Lambda)^1.5"),
            ("square", "(rho*(1 + Lambda))^2"),
            ("rest", "eta^2*(cross + square/4)"),
        ],
        initial="1",
        contraction="1 - 2/(t + offset)",
        profile=Profile(
            mean="eta^2*(min(2*lambda, 1)*cross + m*square)",
            variance="(2*eta*(1 + Lambda)*sqrt(m*Lambda) + rest/2)^2",
            difference="2*eta*(1 + Lambda)*sqrt(Lambda) + rest",
            limit="1/eta",
        ),
    )


def oja_offset(lambda_: float, gap: float, delta: float) -> int:
    """The offset of the schedule eta_t = 1/(gap (t + offset)), which knows no horizon."""
    if not 0 < delta < 1:
        raise InputError(f"delta must lie strictly between 0 and 1, not {delta}")
    return math.ceil(100 * min(lambda_, 1 / 4) * (math.log(20) - math.log(delta)) / gap**2)


PROCESS = NamedProcess(
    "oja",
    "$|Y_t|_F^2$ for Oja's rule from $X_0 <= 1$, with steps $1/(gap (t + offset))$",
    _process,
    {
        "lambda": 0.9,
        "gap": 0.8,
        "offset": lambda p, delta: oja_offset(p["lambda"], p["gap"], delta),
    },
)
