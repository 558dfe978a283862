"""Table 1: how many intervals each plan for the a_i needs. The greedy plan claims no count."""

from tailaudit import Claim, Reading
from tailaudit.checks import Exact, sympy


def _polynomial() -> dict[str, bool]:
    """In terms of b_i = log(4 a_i / epsilon), which the plan multiplies by 3/4."""
    a, epsilon, b_0, i = sympy.symbols("a epsilon b_0 i", positive=True)
    rate, rounding = sympy.Rational(3, 4), sympy.Symbol("r", nonnegative=True)
    closed_form = epsilon / 4 * sympy.exp(b_0 * rate**i)
    following = epsilon / 4 * (4 * a / epsilon) ** rate
    steps = {
        "the polynomial closed form obeys its recursion": (
            sympy.simplify(following.subs(a, closed_form) / closed_form.subs(i, i + 1)) == 1
        )
    }
    for name, base in {"e": sympy.E, "2": sympy.Integer(2)}.items():
        # To this base, b_0 is the printed inner logarithm, and b = 1 means a = base epsilon / 4.
        count = (sympy.log(b_0) / sympy.log(base)) / (sympy.log(1 / rate) / sympy.log(base))
        b = b_0 * sympy.exp(-count * sympy.log(1 / rate)) * rate**rounding
        end = f"to base {name}, it ends at or below ${name} epsilon / 4$, which is below $epsilon$"
        steps[end] = b == rate**rounding and rate < 1 and base < 4
    return steps


def _both_plans() -> dict[str, bool]:
    X_0, epsilon = sympy.symbols("X_0 epsilon", positive=True)
    rounding = sympy.Symbol("r", nonnegative=True)
    reached = X_0 * sympy.exp(
        sympy.expand(-(sympy.log(X_0 / epsilon, 2) + rounding) * sympy.log(2))
    )
    return _polynomial() | {
        "$log_2(X_0 / epsilon) + r$ halvings, with $r >= 0$, end at $epsilon / 2^r$": (
            sympy.simplify(reached * 2**rounding / epsilon) == 1
        )
    }


CLAIMS = [
    Claim(
        id="table-1",
        place="Table 1, section C.5",
        title="How many intervals each plan needs",
        printed=Reading(
            "With logarithms to base 2, halving $a_i$ goes from $X_0$ to $epsilon$ in "
            "$ceil(log(X_0 / epsilon))$ intervals, and $a_i = (epsilon / 4) (4 a_{i-1} / "
            "epsilon)^(3/4)$ does so in $ceil(log log(4 X_0 / epsilon) / log(4/3))$.",
            [Exact("both-plans", "symbolically, for every $X_0 > epsilon > 0$", _both_plans)],
            r"2^{-\ell} X_0 \leq \epsilon,\quad \ell = \lceil \log_2 (X_0 / \epsilon) \rceil",
        ),
        notes=[
            "The paper names no base, and the paragraph below the table writes $log 2$ as 1. With "
            "natural logarithms the count of halvings would be too small."
        ],
    )
]
