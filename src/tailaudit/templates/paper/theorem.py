"""Theorem 1 and its proof. Its sentence, tests and figures follow from the formula and study."""

from tailaudit import Bound, Claim, Family, Model, Proof, Rules, Study, Theorem

from .dynamic import Mean

STEP = "z random; abs(z) <= 1; E(z) == 0; w[t] = w[t-1] + (z - w[t-1])/t; X[t] = w[t]^2"


def hoeffding(p: Rules, sign: str, Z: str) -> Theorem:
    """One side of the mean stays small, since exp(Z) is a supermartingale."""
    p.let(f"{Z}[t] = {sign}s*t*w[t] - s^2*t/2")
    moment = p.hoeffding(f"{Z}[t]", f"{Z}[t-1]", p.step(), noise=f"{sign}s*z", radius="s")
    return p.show(f"{Z}[t] < L", p.ville(p.drift(f"exp({Z}[t])", moment), level="exp(L)"))


def both_sides(p: Rules) -> Theorem:
    p.let("L = log(3/delta); s = sqrt(2*L/T)")
    sides = hoeffding(p, "", "U"), hoeffding(p, "-", "V"), p.assume("t == T")
    return p.show("abs(w[t]) <= s; X[t] <= 2*L/t", *sides, keeping="w")


THEOREM = Claim(
    id="yours-theorem-1",
    place="Theorem 1",
    says=Bound("8*log(2/delta)/t", event="each"),
    about=Study(dynamic=Family(Mean, scale=(0.1, 1)), control=Mean(1, +1), horizon=500, sure=1),
    proof=Proof(Model(start="w[0] = 0", step=STEP), both_sides),  # Without it, runs only support.
    rests_on=["yours-lemma-2"],
    symbols={"$X_t$": "the square of the mean $w_t$ of the first $t$ draws"},
)
CLAIMS = [THEOREM]
