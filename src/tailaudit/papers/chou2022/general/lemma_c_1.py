"""Lemma C.1: unfolding a recursion. A negative H_t would turn the inequality round."""

from tailaudit import Claim, Lemma

UNFOLDED = Lemma(
    "X[T] <= D[T]*(X[0] + M[T])",
    "T integer; T >= 1; X, H, N sequence; H[t] > 0; X[t] <= H[t]*X[t - 1] + N[t]; "
    "D[t] = prod(H[s], s, 1, t); M[t] = sum(N[s]/D[s], s, 1, t)",
)
ORIGIN = "Time is counted from the paper's $T_0$, and the sequences are any one path."

CLAIMS = [
    Claim(
        id="lemma-c.1",
        place="Lemma C.1, section C.3",
        title="Unfolding the recursion (the ODE trick)",
        says=UNFOLDED,
        hypotheses=ORIGIN,
        notes=[
            "The lemma does not repeat $H_t > 0$, which section 3.1 states for this recursion and "
            "which it needs.",
            "Its proof writes an equality where dividing by $D_t > 0$ gives an inequality.",
        ],
    )
]
