"""Lemma C.1: unfolding a recursion. A negative H_t would turn the inequality round."""

from tailaudit import Claim

from .unfolding import UNFOLDED

CLAIMS = [
    Claim(
        id="lemma-c.1",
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
