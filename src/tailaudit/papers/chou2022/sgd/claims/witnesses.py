"""Two instances that surely cross a bound of Theorems 1.1 and 4.1, when delta is large."""

from flint import fmpq, fmpq_poly

from tailaudit import Bound, Lemma
from tailaudit.checks import Replay, Witness, rational, real, show

from ..dynamic import SgdInstance
from ..instances import INSTANCES
from ..setting import UNIT


def _hypotheses(bound: Bound, instance: SgdInstance, delta: str) -> dict[str, bool]:
    return {
        "$0 < delta < 1$": 0 < rational(delta) < 1,
        "the bound is claimed under no further condition": not bound.given,
        "$lambda = G = 1$": instance.lam == instance.G == 1,
        **instance.assumptions(),
    }


def perpendicular(bound: Bound, delta: str) -> Witness:
    """Against a bound that falls like 1/t or faster, at every t, however large."""
    known = [f"{name} = {value}" for name, value in {**UNIT, **bound.constants}.items()]
    given = [*known, f"n integer; n >= 1; 0 < delta < 1; scaled[t] = t*({bound.formula})"]
    never_rises = Lemma("scaled[n + 1] <= scaled[n]", given)

    def evaluate(delta: str, floor: str) -> Replay:
        c, t = rational(floor), fmpq_poly([2, 1])  # t = 2 + s with s >= 0
        # With |g| = 1 and g.w = X, X_t = (1 - 2/t) X_{t-1} + 1/t^2 on every path. If X_{t-1} >=
        # c / (t-1), then X_t >= c / t wherever this polynomial is not negative.
        induction = c * t * (t - 2) + (t - 1) - c * t * (t - 1)
        holds_surely = c <= 1 and all(coefficient >= 0 for coefficient in induction.coeffs())
        claimed = bound.enclose(t=1, delta=real(delta), **UNIT)
        return Replay(
            hypotheses={
                **_hypotheses(bound, INSTANCES["perpendicular"](), delta),
                "$t$ times the bound never rises": never_rises.is_proved,
            },
            observed=f"$t X_t >= {floor}$ surely, for every $t$",
            claimed=f"$t X_t <= {show(claimed)}$ with positive probability",
            violated=holds_surely and real(c) > claimed,
        )

    return Witness(
        "perpendicular",
        "On the unit disc take $F(w) = |w|^2 / 2$, $w_0 = 0$ and $g = w +- sqrt(1 - |w|^2)$ times "
        "a unit normal to $w$. Then $X_1 = 1$ and $X_t = (1 - 2/t) X_{t-1} + 1/t^2$ on every path, "
        "so by induction $t X_t >= {floor}$ for every $t$. Take $delta = {delta}$.",
        evaluate,
        {"delta": delta, "floor": "1/2"},
    )


def first_step(bound: Bound, delta: str) -> Witness:
    """Against a bound at t = 1."""

    def evaluate(delta: str) -> Replay:
        instance = INSTANCES["coin"]()
        _, gradients = instance.oracle.outcomes(instance.start)
        least = min(fmpq(*float(g).as_integer_ratio()) ** 2 for g in gradients[:, 0])
        claimed = bound.enclose(t=1, delta=real(delta), **UNIT)
        return Replay(
            hypotheses={
                **_hypotheses(bound, instance, delta),
                "the bound starts at $t = 1$": bound.first_step == 1 and not bound.eventually,
            },
            observed=f"$X_1 = {least}$ surely",
            claimed=f"$X_1 <= {show(claimed)}$ with positive probability",
            violated=real(least) > claimed,
        )

    return Witness(
        "first step",
        "On $[-1/2, 1/2]$ take $F(w) = w^2 / 2$, $w_0 = 0$ and $g = w +- 1/2$, so that $X_1 = "
        "1/4$. Since $log log 2 = -0.367$, the bound at $t = 1$ is negative for $delta = {delta}$.",
        evaluate,
        {"delta": delta},
    )
