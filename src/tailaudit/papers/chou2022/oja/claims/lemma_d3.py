"""Lemma D.3: the recursion for X_t, and its unfolding (D.4)."""

from dataclasses import replace

from tailaudit import Claim, Lemma
from tailaudit.checks import Exact

from ...general.lemma_c_1 import UNFOLDED

_SAMPLE = "Y matrix; v, z vector; A = v + transpose(Y)*z"
_STEP = "eta > 0; 1 + eta*a != 0; g = eta/(1 + eta*a); Y_t = Y + g*(C - YB)"

#: With W = (I, Y), a step adds eta B to the upper block and eta C to the lower.
D5 = Lemma(
    "Y_t*(I + eta*B) == Y + eta*C",
    [
        _SAMPLE,
        "a = dot(A, v); B = outer(v, A); C = outer(z, A); YB = Y*B",
        _STEP,
    ],
    name="(D.5)",
)
MEAN = Lemma(
    "sum((low[i] - high[i])*y[i]^2, i, 1, n) <= -gap*sum(y[i]^2, i, 1, n)",
    "n integer; n >= 1; y, low, high sequence; high[i] - low[i] >= gap",
    name="(D.7) and (D.8)",
)
ONE_STEP = Lemma(
    "trace(transpose(Y_t)*Y_t) <= (1 - 2*eta*gap)*X + N",
    [
        "Y, YB, C matrix",
        _STEP,
        "X = trace(transpose(Y)*Y); p = trace(transpose(Y)*(C - YB)); m <= -gap*X",
        "S = trace(transpose(YB)*YB) + trace(transpose(C)*C)",
        "N = 2*eta*(p - m) - 2*eta*g*a*p + 2*g^2*S",
    ],
    name="one step",
)
#: In the eigenbasis the first two blocks of x x^T have diagonal means, and the other two mean 0.
BLOCKS = Lemma(
    "outer(z, A) - Y*outer(v, A) == outer(z, z)*Y - Y*outer(v, v) + outer(z, v) - Y*outer(v, z)*Y",
    _SAMPLE,
)


def _mean() -> dict[str, bool]:
    return {"$E[C - Y B]$ has the entries $(lambda_{k+i} - lambda_j) Y_ij$": BLOCKS.is_proved}


CLAIMS = [
    Claim(
        id="lemma-d.3",
        place="Lemma D.3, section D.1",
        title="The recursion for Oja's algorithm",
        says=[D5, MEAN, ONE_STEP, replace(UNFOLDED, name="(D.4)")],
        hypotheses="Together: wherever $Y_t$ exists, $X_t <= (1 - 2 eta_t gap) X_{t-1} + N_t$, and "
        "(D.4) follows. Here $Y$ is $Y_{t-1}$, padded with zeros to be square, and $x_t "
        "= (v, z)$ in the eigenbasis. The first sum runs over the entries of $Y$, each with the "
        "eigenvalues of its row and its column, and is $m = E p$. $H_s = 1 - 2 eta_s gap$, and "
        "steps are counted from $T_0$.",
        proof=Exact("mean", "A matrix identity in symbolic dimensions.", _mean, "part"),
        rests_on=["lemma-c.1"],
        notes=[
            "The lemma does not repeat that the factors are positive, which (D.4) needs. The rest "
            "of the appendix takes $eta <= 1/10$, which ensures it.",
            "The update is taken with the plus sign that the proof uses, and the expectations in "
            "$N_t$ as conditional on the past.",
            "Two lines of the proof print $+ tr(Y^T C)$ inside the bracket where $-$ is meant; "
            "(D.6) has the right sign. The derivation here does not need the proof's Lemma A.4.",
        ],
    )
]
