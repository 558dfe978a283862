"""Lemma A.4: standard inequalities between matrix norms and traces."""

from tailaudit import Claim, Lemma
from tailaudit.checks import Fact

_MATRICES = (
    "A, B matrix; m = trace(I); F_A = sqrt(trace(transpose(A)*A)); "
    "F_B = sqrt(trace(transpose(B)*B)); F_AB = sqrt(trace(transpose(A*B)*A*B))"
)
NORMS = [
    Lemma("F_AB <= norm(A)*F_B", _MATRICES, name="product"),
    Lemma("norm(A) <= F_A <= sqrt(m)*norm(A)", _MATRICES, name="norms"),
    Lemma("abs(trace(A*B)) <= F_A*F_B", _MATRICES, name="Cauchy-Schwarz"),
    Lemma("abs(2*trace(A*B)) <= F_A^2 + F_B^2", _MATRICES, name="AM-GM"),
]

# The language has no Schatten norms, so Hölder's inequality is stated on the singular values.
_PAIRS = "n integer; n >= 1; w, a, b sequence; w[k] >= 0; a[k] > 0; b[k] > 0"
_CONJUGATE = "p, q > 1; 1/p + 1/q == 1"
_YOUNG = Lemma(
    "x*y <= x^p/p + y^q/q",
    ["x, y > 0", _CONJUGATE],
    uses=["x^p >= x*y*(1 + p*log(x) - log(x*y))", "y^q >= x*y*(1 + q*log(y) - log(x*y))"],
)
HOLDER = Lemma(
    "sum(w[k]*a[k]*b[k], k, 1, n) <= sum(w[k]*a[k]^p, k, 1, n)/p + sum(w[k]*b[k]^q, k, 1, n)/q",
    [_PAIRS, _CONJUGATE],
    uses=[_YOUNG],
    name="Hölder",
)
HOLDER_AT_ONE = Lemma(
    "sum(w[k]*a[k]*b[k], k, 1, n) <= sum(w[k]*a[k], k, 1, n)",
    [_PAIRS, "b[k] <= 1"],
    name="Hölder at p = 1",
)

CLAIMS = [
    Claim(
        id="lemma-a.4",
        place="Lemma A.4, section A.2",
        title="Matrix inequalities",
        says=[*NORMS, HOLDER, HOLDER_AT_ONE],
        hypotheses="Matrices are padded with zeros to be square, except that the bound with $m$ "
        "takes the $m$ by $m$ matrix with the singular values of $A$. The last two parts are "
        "Hölder's $|tr(A B)| <= |A|_p |B|_q$ for norms of 1, with $p > 1$ and $p = 1$. There $k$ "
        "runs over pairs of singular values $a$ of $A$ and $b$ of $B$, and $w$ is the size of the "
        "factor of $a b$ in $tr(A B)$. The $w$ of one singular value sum to at most 1, so each sum "
        "on the right is at most 1.",
        assumes=[Fact.SPECTRAL, Fact.CAUCHY_SCHWARZ],
        notes=[
            "The traces need $AB$ to be square, so $B$ is taken to be $m$ by $n$.",
            "Definition A.3 takes the operator norm over $R^n$; it is read as $R^m$.",
        ],
    )
]
