"""Section C.2: two linearisations, and closed forms for a linear recursion and a linear ODE."""

from math import prod

from tailaudit import Claim, Lemma, Reading
from tailaudit.checks import Exact, Replay, Witness, rational, sympy


def discrete(X: list[str], H: list[str], N: list[str]) -> Replay:
    x, h, n = ([rational(value) for value in values] for values in (X, H, N))
    t = len(h)
    first = h[-1] ** t * (x[0] + sum(n[i] / prod(h[: i + 1]) for i in range(t)))
    second = h[-1] ** t * x[0] + sum(prod(h[i + 1 :]) * n[i] for i in range(t))
    return Replay(
        hypotheses={
            "$X_t = H_t X_{t-1} + N_t$": x[1:] == [h[i] * x[i] + n[i] for i in range(t)],
            "$H_t > 0$": all(factor > 0 for factor in h),
        },
        observed=f"$X_t = {x[-1]}$",
        claimed=f"{first} and {second} from the two closed forms",
        violated=x[-1] not in (first, second),
    )


def continuous(H: str, X_0: str, t: str) -> Replay:
    """A constant H and N = 0, for which the printed integral vanishes."""
    rate, start, time = (sympy.Rational(str(rational(value))) for value in (H, X_0, t))
    s = sympy.Symbol("s")
    solution, printed = start * sympy.exp(rate * s), sympy.exp(rate) * start
    return Replay(
        hypotheses={
            "$X$ solves $dX/dt = H X$": sympy.expand(solution.diff(s) - rate * solution) == 0,
            "$X$ starts at $X(0)$, and $t >= 0$": bool(solution.subs(s, 0) == start and time >= 0),
        },
        observed=f"$X({t}) = {float(solution.subs(s, time)):.4g}$",
        claimed=f"{float(printed):.4g} from the closed form",
        violated=(solution.subs(s, time) - printed).is_zero is False,
    )


def _linearisations() -> dict[str, bool]:
    def shows(statement: str, given: str = "") -> bool:
        return Lemma(statement, ["step = X + eta*X*(1 - X)", given]).is_proved

    return {
        "the linearisation at 0": shows("step == (1 + eta*(1 - X))*X"),
        "the linearisation at 1": shows("step - 1 == (1 - eta*X)*(X - 1)"),
        "0 is an unstable fixed point": shows("abs(step) > abs(X)", "eta > 0; 0 < abs(X) < 1"),
        "1 is a stable fixed point": shows("abs(step - 1) < abs(X - 1)", "0 < eta*X < 2; X != 1"),
    }


def _repair() -> dict[str, bool]:
    # One step takes the product D to D H, the adapted sum M to M + N / (D H), and the second
    # form's sum, which is D M, to H (D M) + N.
    step = "D*H != 0; before = D*(X_0 + M); after = D*H*(X_0 + M + N/(D*H))"
    start = Lemma("before == X_0", [step, "D == 1; M == 0"])
    X_0, t, s = sympy.symbols("X_0 t s")
    # A is the integral of H from 0, so A(0) = 0 and A' = H.
    A, noise = sympy.Function("A"), sympy.Function("N")
    X = sympy.exp(A(t)) * (X_0 + sympy.Integral(sympy.exp(-A(s)) * noise(s), (s, 0, t)))
    return _linearisations() | {
        "the first closed form starts at $X_0$": start.is_proved,
        "it obeys the recursion": Lemma("after == H*before + N", step).is_proved,
        "the second closed form equals it": Lemma("after == D*H*X_0 + H*D*M + N", step).is_proved,
        "the continuous form starts at $X(0)$": X.subs(t, 0).doit().subs(A(0), 0) == X_0,
        "it obeys the ODE": sympy.expand(X.diff(t) - A(t).diff(t) * X - noise(t)) == 0,
    }


def _statement(factor: str, exponent: str, where: str = "") -> str:
    return (
        f"$X_t = H_t X_{{t-1}} + N_t$ is solved by $$X_t = (prod_i {factor}) (X_0 + sum_i N_i / "
        "prod_{j <= i} H_j)$$, and likewise with the product multiplied out. $dX/dt = H(t) X + "
        f"N(t)$ is solved by $$X(t) = e^{{{exponent}(t)}} (X(0) + int e^{{-{exponent}(s)}} N(s) "
        f"ds)$${where}. The two linearisations of the logistic update are identities."
    )


CLAIMS = [
    Claim(
        id="section-c.2",
        name="Section C.2 (closed forms)",
        place="Section C.2",
        title="Closed forms of linear dynamics",
        printed=Reading(
            _statement("H_t", "H"),
            [
                Witness(
                    "continuous",
                    "$H(t) = {H}$, $N(t) = 0$ and $X(0) = {X_0}$: the solution is $e^t$, and the "
                    "closed form is the constant $e$",
                    continuous,
                    {"H": "1", "X_0": "1", "t": "2"},
                ),
                Witness(
                    "discrete",
                    "$X_0 = 1$, $H_1 = 2$, $H_2 = 3$, $N = 0$ and $t = 2$",
                    discrete,
                    {"X": ["1", "2", "6"], "H": ["2", "3"], "N": ["0", "0"]},
                ),
                Exact("linearisations", "the logistic example", _linearisations, shows="part"),
            ],
        ),
        repaired=Reading(
            _statement("H_i", "A", ", where $A(t)$ is the integral of $H$ from 0 to $t$"),
            [Exact("closed-forms", "symbolically, for every $H$ and $N$", _repair)],
        ),
        impact="misprint",
        failure="The ODE's solution needs the integral of $H$ in its exponents, and the discrete "
        "products should run over $H_i$, not $H_t$.",
        rests_on=["equation-3.1"],
        notes=["The paper says that this section is not needed to use the framework."],
    )
]
