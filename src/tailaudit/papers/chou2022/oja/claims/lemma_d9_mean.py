"""Lemma D.9, conditional expectation: |E[1{tau >= t} N_t | F_{t-1}]| <= 2 eta_t^2 lambda.

When lambda is small, nearly all of x lies outside the top space, and the mean is close to
2 eta^2 E|A|^2 = 2 eta^2 (lambda + lambda_{k+1} X). The proof loses the second term by multiplying
E|C_t|^2 by Lambda. A witness shows the excess; the constant 2.03 is derived and searched.

Reference: the framework paper, section D.2.
"""

from tailaudit import Claim, Reading
from tailaudit.checks import Replay, Witness, rational, real, show

from . import lemma_d9
from .pair import SIGNS, Pair
from .search import MomentSearch

REPAIRED_CONSTANT = "2.03"


def flat_spectrum(n: int, v: str, z: str, y: str, eta: str, threshold: str) -> Replay:
    law = Pair.read(v, z, n)
    state, step, cap = rational(y), rational(eta), rational(threshold)
    mean = sum(law.noise(state, step, sign) for sign in SIGNS) / 2
    stays = all(law.next_x(state, step, sign) <= cap for sign in SIGNS)
    return Replay(
        hypotheses=lemma_d9.hypotheses(law, state, step, cap, cap)
        | {"$X_1 <= Lambda_1$ surely, so that $tau > 1$ as well": stays},
        observed=f"$E N_1 = {show(mean)} = {show(mean / (step**2 * law.lam))} eta^2 lambda$",
        claimed=f"$2 eta^2 lambda = {show(2 * step**2 * law.lam)}$",
        violated=abs(mean) > 2 * step**2 * law.lam,
    )


def constants() -> dict[str, bool]:
    mean = lemma_d9.derived().mean
    step = f"$eta^2 lambda$ has the factor ${show(mean, 5)} <= {REPAIRED_CONSTANT}$"
    return {step: mean <= real(REPAIRED_CONSTANT)}


PRINTED = MomentSearch("mean", lambda s: 2 * s.eta**2 * s.lam)
REPAIRED = MomentSearch("mean", lambda s: float(REPAIRED_CONSTANT) * s.eta**2 * s.lam)

_MEAN = "|E[1{tau >= t} N_t | F_{t-1}]|"
CLAIMS = [
    Claim(
        id="lemma-d.9-mean",
        name="Lemma D.9 (mean)",
        place=lemma_d9.PLACE,
        title="The conditional mean of Oja's noise",
        printed=Reading(
            f"{lemma_d9.RANGE}, $${_MEAN} <= 2 eta_t^2 lambda$$.",
            [
                Witness(
                    "flat-spectrum",
                    "$k = 1$ and $n = {n}$. $x$ starts $({v}, +-{z})$, and the rest of its unit "
                    "length lies along another axis, with axis and sign uniform. $W_0 = (1, {y}, "
                    "0, ...)$, $eta = {eta}$, and the threshold is {threshold} throughout.",
                    flat_spectrum,
                    {"n": 441, "v": "1/20", "z": "1/21", "y": "0.09"}
                    | {"eta": "0.01", "threshold": "0.01"},
                ),
                PRINTED.check("searched-as-printed", lemma_d9.SEARCHED),
            ],
        ),
        repaired=Reading(
            f"The same with a larger constant: $${_MEAN} <= {REPAIRED_CONSTANT} eta_t^2 lambda$$.",
            [
                lemma_d9.derivation(constants),
                REPAIRED.check("searched-repaired", lemma_d9.SEARCHED),
            ],
        ),
        impact="corner",
        failure=(
            "With a nearly flat spectrum in high dimension the mean approaches $2 eta^2 (lambda + "
            "lambda_{k+1} X_{t-1})$, which can exceed the bound by about 1%."
        ),
        rests_on=["lemma-a.4"],
        notes=[
            lemma_d9.INDICATOR,
            "The witness refutes both readings. The repair needs $tau >= t$: the indicator of $tau "
            "> t$ depends on $x_t$, and would leave a term of order $eta sqrt(Lambda)$.",
            "The proof multiplies $E|C_t|^2$ by $Lambda$, though $C_t$ does not vanish with $Y$, "
            "and takes $|a_t| = |B_t|$, where only $<=$ holds.",
        ],
    )
]
