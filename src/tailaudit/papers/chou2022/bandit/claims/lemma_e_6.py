"""Lemma E.6, the log-determinant lemma, after Lemma 11 of the paper's reference [AYPS11].

The prover knows nothing of determinants, so Lemmas give only the steps around them.
"""

from tailaudit import Claim, Lemma, Reading
from tailaudit.checks import Exact, Fact, sympy

from .lemma_e_4 import STATE

#: The first t rounds, for any arms, in d dimensions.
ROUNDS = (
    "t integer; t >= 1; lambda, L > 0; 0 < eta <= lambda/L^2; x sequence of vectors; "
    "norm(x[i]) <= L; V[0] = lambda*I; V[i] = V[i-1] + eta*outer(x[i], x[i]); d = trace(I)"
)
SHORT = Lemma("0 <= eta*q <= 1", STATE)
LOGARITHM = Lemma("log(1 + s) <= s <= 2*log(1 + s)", "0 <= s <= 1")
TRACE = Lemma("trace(V[t])/lambda <= d + eta*t*L^2/lambda", ROUNDS)
TANGENTS = Lemma(
    "sum(log(y[i]), i, 1, d) <= d*log(m) + sum(y[i], i, 1, d)/m - d",
    "d integer; d >= 1; m > 0; y sequence; y[i] > 0",
)


def derivation() -> dict[str, bool]:
    # A column a = eta V^-1 x and a row b = x', which do not commute; s = b a.
    a, b = sympy.symbols("a b", commutative=False)
    lower = sympy.Matrix([[1, 0], [b, 1]])
    blocks = lower * sympy.Matrix([[1 + a * b, a], [0, 1]]) * lower.subs(b, -b)
    return {
        "$V >= lambda I$, $|x| <= L$ and $eta <= lambda / L^2$ give $s = eta q <= 1$": (
            SHORT.is_proved
        ),
        "$I + eta V^-1 x x'$ and $1 + s$ are the blocks of similar triangular matrices, so a round "
        "multiplies $det V$ by $1 + s$": (
            (lower * lower.subs(b, -b)).expand() == sympy.eye(2)
            and blocks.expand() == sympy.Matrix([[1, a], [0, 1 + b * a]])
        ),
        "$log(1 + s) <= s <= 2 log(1 + s)$": LOGARITHM.is_proved,
        "the eigenvalues $y$ of $V_t / lambda$ sum to at most $d m$, for $m = 1 + eta t L^2 / (d "
        "lambda)$": TRACE.is_proved,
        "so their logarithms, which lie below the tangent at $m$, sum to at most $d log m$": (
            TANGENTS.is_proved
        ),
    }


CLAIMS = [
    Claim(
        id="lemma-e.6",
        place="Lemma E.6, section E.2",
        title="The log-determinant lemma",
        printed=Reading(
            "With Algorithm 3's $eta <= lambda / L^2$, natural logarithms and $q_i = |x_i|^2$ in "
            "the inverse of $V_{i-1}$, $$log(det V_t / det V_0) <= sum_{i=1}^t eta q_i <= 2 "
            "log(det V_t / det V_0) <= 2 d log(1 + eta t L^2 / (d lambda))$$.",
            [
                Exact(
                    "calculus",
                    "each inequality holds for any actions and dimension",
                    derivation,
                    assumes=[Fact.DETERMINANTS, Fact.SPECTRAL],
                )
            ],
        ),
        notes=[
            "The lemma does not repeat $eta <= lambda / L^2$, which Algorithm 3 ensures and the "
            "middle inequality needs. With logarithms to base 2 the first inequality would fail."
        ],
    )
]
