"""Lemma C.1: X_t <= H_t X_{t-1} + N_t unfolds to X_t <= D_t (X_{T_0} + M_t).

It proves the unfolding of section 3.1, so it is read with that section's H_t > 0, and is then
decided by induction. A negative H_t would turn the inequality round.

Reference: Chou, Sandhu, Wang and Yu, section C.3.
"""

from tailaudit import Claim

from .unfolding import UNFOLDED

CLAIMS = [
    Claim(
        id="lemma-c.1",
        group="Framework",
        place="Lemma C.1, section C.3",
        title="Unfolding the recursion (the ODE trick)",
        printed=UNFOLDED,
        notes=[
            "The lemma does not repeat $H_t > 0$, which section 3.1 states for this recursion and "
            "which it needs.",
            "Its proof writes an equality where dividing by $D_t > 0$ gives an inequality.",
        ],
    )
]
