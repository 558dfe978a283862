"""What a reader needs to know of SGD's setting, without the paper."""

from typing import Any

ABOUT: dict[str, Any] = {
    "background": {
        "Assumptions": "$F$ is $lambda$-strongly convex on a convex set $W$. Asked at any point of "
        "$W$, an oracle returns a random vector $g$ whose mean is a subgradient of $F$ there, and "
        "$|g| <= G$ surely.",
        "Algorithm": "Projected stochastic gradient descent: from any $w_0$ in $W$, $w_t$ is the "
        "point of $W$ nearest to $w_{t-1} - eta_t g_t$.",
        "Step size": "$eta_t = 1/(lambda t)$.",
    },
    "instances": {
        "coin": "$F(w) = w^2/2$ on $[-1/2, 1/2]$ and $g = w +- 1/2$. Its tail is known exactly.",
        "sign": "$F(w) = w^2/2$ on $[-1, 1]$ and $g = +-1$ with mean $w$: all the noise allowed.",
        "sign-shifted": "`sign` from $w_0 = 0.72$, which a search found hard for a uniform bound.",
        "gate": "$F(w) = w^2/2$ on $[-1, 1]$, with noise $+-1$ only while $|w| <= 1/10$.",
        "perpendicular": "$F(w) = |w|^2/2$ on the unit disc, with all noise at right angles to "
        "$w$. Then $X_t$ is not random.",
        "cube": "$F(w) = |w|^2/2$ in 8 dimensions, with noise $+-0.2$ on each coordinate.",
        "nonsmooth": "A quadratic plus $|w|_1/4$, whose minimiser lies on a kink.",
        "boundary": "A quadratic whose minimiser lies on the boundary of $W$.",
        "digits": "Logistic regression with a ridge, odd against even, on 1,797 images of digits.",
        "adversary": "An oracle that chooses its noise from $t$ and $w$, to end far from $w*$.",
        "ascending": "The control: it steps up the gradient, so a sound test must catch it.",
    },
}
