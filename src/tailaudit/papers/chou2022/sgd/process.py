"""The recursion and a sharp profile for SGD. docs/chou2022.md derives them."""

from tailaudit.framework import NamedProcess, Process, Profile


def _process(parameters: dict[str, float]) -> Process:
    return Process(
        name="sgd",
        parameters=parameters,
        definitions=[("R2", "(G/lambda)^2")],
        start=2,
        initial="R2",
        sure="R2",
        contraction="1 - 2/t",
        profile=Profile(
            mean="R2/t^2",
            variance="4*R2*Lambda/t^2",
            difference="4*sqrt(R2*Lambda)/t",
            proxy_slope="4*R2/t^2",
            radius_root="2*sqrt(R2)/t",
            centre_slope="2/t",
        ),
    )


PROCESS = NamedProcess(
    "sgd", "$|w_t - w*|^2$ for SGD with steps $1/(lambda t)$", _process, {"G": 1, "lambda": 1}
)
