"""The recursion and a sharp profile for kernel PCA. docs/zhang2016.md derives them."""

from tailaudit.framework import NamedProcess, Process, Profile


def _process(parameters: dict[str, float]) -> Process:
    return Process(
        name="kernel-pca",
        parameters=parameters,
        definitions=[("eta", "2/t"), ("swing", "2*eta*C*((1 - eta)*sqrt(Lambda) + eta*C)")],
        start=2,
        initial="9*C^2",
        sure="4*C^2",
        contraction="(1 - eta)^2",
        profile=Profile(
            mean="(eta*C)^2",
            variance="swing^2",
            difference="2*swing",
            proxy_constant="4*eta^3.5*C^4",
            proxy_slope="(2*eta*C)^2*(1 - eta)*(1 + sqrt(eta))",
            radius_constant="2*(eta*C)^2",
            radius_root="2*eta*C*(1 - eta)",
        ),
    )


PROCESS = NamedProcess(
    "kernel-pca",
    "$|Z_{t+1} - K_hat|_F^2$ for stochastic kernel PCA with steps $2/t$",
    _process,
    {"C": 1},
)
