"""What a reader needs to know of Oja's setting, without the paper."""

from typing import Any

from . import schedule_d31

_ASSUMPTIONS = (
    "The $x_t$ are independent draws of one random unit vector in $n$ dimensions. Its second "
    "moment has eigenvalues $lambda_1 >= ... >= lambda_n$, with $lambda_k > lambda_{k+1}$. The "
    "start is already good: $X_0 <= 1$."
)
_ALGORITHM = (
    "Oja's rule for the top $k$ eigenvectors keeps an $n$ by $k$ matrix, "
    r"$W_t = (I + eta_t x_t x_t^\top) W_{t-1}$. Algorithm 2 prints a minus for that plus."
)
_INSTANCES = {
    "plane": "$k = 1$ and $x = (+-sqrt(0.9), +-sqrt(0.1))$. The bound is informative soonest here.",
    "narrow": "$k = 1$ and $x = (+-sqrt(0.55), +-sqrt(0.45))$, so the gap is only 0.1.",
    "spiked": "$n = 16$ and $k = 2$, with two eigenvalues of 1/4 above a flat spectrum.",
    "twin": "$k = 2$ and $n = 4$, with two equal eigenvalues far above the others. A search found "
    "it hard for the last iterate.",
    "steep": "$k = 1$ and $n = 4$, with one eigenvalue far above the others. A search found it "
    "hard for the uniform bound.",
    "digits": "$k = 1$, and $x$ is one of 1,797 images of digits, scaled to unit length.",
    "minus": "The update with the printed minus sign. As a control, a sound test must catch it.",
}

SOME_SCHEDULE = (
    "The theorem says only that some sequence $eta_t$ exists, which may depend on $delta$, "
    "$lambda$ and $gap$. The runs use that of section D.3.1."
)
HARMONIC = "$eta_t = 1 / (gap (t + t_0))$, for the offset $t_0$ in the statement."
D31 = (
    "That of section D.3.1: in phase $i$, $eta_t = gamma_i / (2 gap)$ with $gamma_i = 2^{1-i} "
    f"gap^2 / ({schedule_d31.CONSTANT} lambda log(2 i^2 / delta))$. The phase lasts $ceil(-2 / "
    "log(1 - gamma_i))$ steps."
)


def about(step_size: str) -> dict[str, Any]:
    background = {"Assumptions": _ASSUMPTIONS, "Algorithm": _ALGORITHM, "Step size": step_size}
    return {"background": background, "instances": _INSTANCES}
