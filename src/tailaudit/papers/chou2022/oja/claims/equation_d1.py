"""Equation (D.1): the error in the sines of the principal angles, and in their tangents."""

from tailaudit import Claim, Lemma, Repair
from tailaudit.checks import Exact, Fact, sympy

GRAM = Lemma(
    "transpose(G)*G + transpose(Y*G)*(Y*G) == transpose(G)*(I + transpose(Y)*Y)*G", "G, Y matrix"
)


def in_blocks() -> dict[str, bool]:
    """The prover knows nothing of inverses, so SymPy decides the second step."""
    k, m = sympy.symbols("k m", positive=True, integer=True)
    g, y = sympy.MatrixSymbol("G", k, k), sympy.MatrixSymbol("Y", m, k)
    inner = sympy.MatrixSymbol("K", k, k)
    block = y * g * (g.T * inner * g).inv() * (y * g).T
    return {
        "with $G = V^T W$ and $Z^T W = Y G$, $W^T W = G^T K G$ for $K = I + Y^T Y$": GRAM.is_proved,
        "the projector on $W$ has the block $Y K^-1 Y^T$, whose trace is the left side": (
            block.doit() == y * inner.inv() * y.T
        ),
    }


CLAIMS = [
    Claim(
        id="equation-d.1",
        place="Equation (D.1), appendix D",
        title="The two forms of the k-PCA error",
        says=Lemma("bottom^2/(top^2 + bottom^2) == (bottom/top)^2", "top != 0", name="one-column"),
        hypotheses="This is $|Z^T QR(W_t)|_F^2 = |Z^T W_t (V^T W_t)^-1|_F^2$ for $n = 2$ and $k = "
        "1$, where $top = V^T W_t$ and $bottom = Z^T W_t$.",
        assumes=[Fact.SPECTRAL],
        repair=Repair(
            says=Lemma(
                "sum(s[i]/(1 + s[i]), i, 1, k) <= sum(s[i], i, 1, k)",
                "k integer; k >= 1; s sequence; s[i] >= 0",
            ),
            hypotheses="This is $|Z^T QR(W_t)|_F^2 <= |Y|_F^2 = X_t$ for all $n$ and $k$, where $Y "
            "= Z^T W_t (V^T W_t)^-1$ and the $s_i$ are the eigenvalues of $Y^T Y$.",
            proof=Exact(
                "in-blocks", "Matrix identities in symbolic dimensions.", in_blocks, "part"
            ),
            impact="misprint",
            why="The first form sums squared sines and the second squared tangents. The analysis "
            "uses only the second, which is the larger, so its bounds hold for both.",
        ),
    )
]
