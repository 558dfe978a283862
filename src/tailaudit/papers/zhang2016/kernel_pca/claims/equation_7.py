"""Display (7), in the proof of Lemma 2: Lemma 1, unwound from t = T to t = 2."""

from tailaudit import Claim, Lemma

from .lemma_1 import EVERY_STEP, EVERY_STEP_MEANING

UNWOUND = Lemma(
    "T*(T - 1)*X[T + 1] <= sum(t*(t - 1)*(4*S^2/t^2 + 4*lambda*(nuclear[t] - nuclear[t + 1])/t "
    "+ 2*(2*delta[t] - X[t])/t), t, 2, T)",
    EVERY_STEP,
    name="unwound",
)
WEIGHTS = Lemma(
    "prod((i - 2)/i, i, t + 1, T) == t*(t - 1)/(T*(T - 1))",
    "t, T integer; 2 <= t <= T",
    name="weights",
)

CLAIMS = [
    Claim(
        id="kpca-equation-7",
        place="Display (7), kernel PCA supplement",
        title="Lemma 1, unwound term by term",
        says=[UNWOUND, WEIGHTS],
        hypotheses=f"{EVERY_STEP_MEANING} The display weights each term by that product, and is "
        "multiplied through by $T (T - 1)$ here.",
        rests_on=("kpca-lemma-1",),
    )
]
