"""What a reader needs to know of the bandit's setting, without the paper."""

from typing import Any

from .beta import CONSTANT

ABOUT: dict[str, Any] = {
    "background": {
        "Assumptions": "Round $t$ offers some arms, which are vectors in $d$ dimensions of length "
        r"at most $L$. The chosen arm $x_t$ pays $y_t = x_t^\top theta_* + eps_t$, where "
        "$|theta_*| <= L_*$ is unknown, $|eps_t| <= 1$, and $eps_t$ has mean 0 given the past and "
        "the arm.",
        "Algorithm": "LinUCB-SGD starts from $theta_0 = 0$ and $V_0 = lambda I$. It plays the arm "
        r"with the largest $x^\top theta$ over all $theta$ within $sqrt(beta)$ of $theta_{t-1}$ in "
        r"the norm of $V_{t-1}$. Then $theta_t = theta_{t-1} + eta (y_t - x_t^\top theta_{t-1}) "
        r"V_{t-1}^-1 x_t$ and $V_t = V_{t-1} + eta x_t x_t^\top$.",
        "Step size": f"$eta = lambda / L^2$. The paper's $beta$ is ${CONSTANT} max{{L_*^2 lambda, "
        "(d lambda / L^2) log(1 + T/d) log(1/delta)}$.",
    },
    "instances": {
        "line": "$d = 1$, with the arms $-1$ and $1$. The regret bound is informative soonest.",
        "circle": "12 evenly spaced arms in the plane, so that the best is hard to tell.",
        "shifting": "6 arms in the plane, of which each round offers a random choice.",
        "sphere": "16 unit arms in 4 dimensions.",
        "decoy": "Two long, bad arms and a very short best one. A search found it hard for the "
        "regret.",
        "blind": "One long, bad arm and a very short best one, offered at random. A search found "
        "it hard for the error.",
    },
}
