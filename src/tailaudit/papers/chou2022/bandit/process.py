"""The recursion and a sharp profile for the bandit. docs/chou2022.md derives them."""

from tailaudit import InputError
from tailaudit.framework import Budgets, NamedProcess, Process


def _process(parameters: dict[str, float]) -> Process:
    if parameters["d"] != int(parameters["d"]):
        raise InputError("the bandit's dimension d must be a whole number")
    return Process(
        name="bandit",
        parameters=parameters,
        definitions=[("eta", "lambda/L^2"), ("logdet", "d*log(1 + t/d)")],
        initial="lambda*L_star^2",
        contraction="1",
        profile=Budgets(
            mean="eta*(logdet + 3*d)",
            variance="4*eta*Lambda*(logdet + d)",
            difference="2*sqrt(eta*Lambda)",
            proxy="4*eta*Lambda*(logdet + d)",
            exponent="1/(2*eta)",
        ),
    )


PROCESS = NamedProcess(
    "bandit",
    "$|theta_t - theta_*|^2$ in the $V_t$ norm for LinUCB-SGD, whichever arms it plays",
    _process,
    {"d": 2, "L": 1, "L_star": 1, "lambda": 1},
)
