"""What a reader needs to know of kernel PCA's setting, without the paper."""

from typing import Any

HYPOTHESES = "Let $|xi|_F <= C$, $eta_t = 2/t$ and $X_t = |Z_{t+1} - K_hat|_F^2$."
ABOUT: dict[str, Any] = {
    "background": {
        "Assumptions": "The $xi_t$ are independent draws of a random matrix of low rank whose mean "
        "is the kernel matrix $K$, and $|xi_t|_F <= C$ surely.",
        "Algorithm": "From $Z_1 = 0$, $Z_{t+1}$ is $(1 - eta_t) Z_t + eta_t xi_t$ with every "
        "singular value lowered by $eta_t lambda$, to 0 at most.",
        "Step size": "$eta_t = 2/t$.",
    },
    "instances": {
        "scalar": "$xi = +-1$ and $lambda = 0.001$, so that all of $C$ is noise.",
        "edge": "$xi$ is 0 or 1 and $lambda = 1/2$, so that the eigenvalue lies on the threshold.",
        "digits": "A Gaussian kernel on 1,797 images of digits, with one random frequency a step.",
        "digits-columns": "A Laplacian kernel on 20 images of digits, with one column a step.",
    },
}
