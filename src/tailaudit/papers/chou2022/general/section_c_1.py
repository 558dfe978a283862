"""Section C.1: unfolding a nonlinear update twice multiplies the noise a_0 by a power of X.

The display names one term and hides the others in dots, so it is read as "this is a term of the
expansion".
"""

from tailaudit import Claim, Reading
from tailaudit.checks import Exact, Replay, Witness, sympy

_LARGEST_POWER = 6


def expansion(i: int) -> Replay:
    """Look for the printed term, with every a_j an indeterminate; no other a_j can enter it."""
    if not 0 <= i <= _LARGEST_POWER:
        raise ValueError(f"a witness has i between 0 and {_LARGEST_POWER}")
    X, a = sympy.Symbol("X"), sympy.symbols(f"a_0:{i + 1}")
    expanded = sympy.Poly(a[i] * sum(a[j] * X**j for j in range(i + 1)) ** i, X, *a)
    printed = i * a[i] * a[0] * (a[i] * X**i) ** i
    claimed, monomial = printed.as_coeff_Mul()
    found = expanded.coeff_monomial(monomial)
    return Replay(
        hypotheses={"$i > 1$": i > 1},
        observed=f"the coefficient of ${monomial}$ is ${found}$".replace("**", "^").replace(
            "*", " "
        ),
        claimed=f"the printed {claimed}",
        violated=found != claimed,
    )


def _repair() -> dict[str, bool]:
    i = sympy.Symbol("i", integer=True, positive=True)
    a_0, a_i, X, others = sympy.symbols("a_0 a_i X others", positive=True)
    power = a_i * (a_0 + a_i * X**i + others) ** i
    term = a_0 * sympy.diff(power, a_0).subs({a_0: 0, others: 0})
    return {
        "for every $i$, the term linear in $a_0$ and free of the other $a_j$ is the repaired one": (
            sympy.simplify(term - i * a_i * a_0 * (a_i * X**i) ** (i - 1)) == 0
        )
    }


CLAIMS = [
    Claim(
        id="section-c.1",
        place="Section C.1",
        title="Nonlinearity entangles the noise with the process",
        printed=Reading(
            "For $i > 1$ and any coefficients $a_j$, the expansion of "
            "$a_i (a_0 + a_1 X + a_2 X^2 + ...)^i$ has the term $$i a_i a_0 (a_i X^i)^i$$.",
            [
                Witness(
                    "square",
                    "$i = {i}$: the part of $a_2 (a_0 + a_1 X + a_2 X^2)^2$ that is linear in "
                    "$a_0$ is $2 a_2 a_0 (a_1 X + a_2 X^2)$",
                    expansion,
                    {"i": 2},
                )
            ],
        ),
        repaired=Reading(
            "For $i > 1$ and any coefficients $a_j$, the expansion of "
            "$a_i (a_0 + a_1 X + a_2 X^2 + ...)^i$ has the term $$i a_i a_0 (a_i X^i)^(i - 1)$$.",
            [Exact("binomial-term", "symbolically, for every $i$", _repair)],
        ),
        impact="misprint",
        failure="The outer exponent of the displayed term should be $i - 1$; the point it "
        "illustrates is unaffected.",
        notes=[
            "The section is motivation, and no result rests on it.",
            "No sign or hypothesis gives the display a true reading: the printed term has $i + 2$ "
            "factors $a_j$, and every term of the expansion has $i + 1$.",
        ],
    )
]
