"""Footnote 10: Azuma's deviation, in place of that of Lemma 2.1."""

from collections.abc import Iterator

import numpy as np

from tailaudit import Claim, Lemma, Reading
from tailaudit.checks import Context, Exact, Fact, Inequality, Sides
from tailaudit.laws import Formula

from .concentration import WORST_CASES, crossings_at_scale

#: The log(1/delta) at which the deviation, less the drift, is `rise`.
EXPONENT = Formula("rise^2/(2*squares)", None)


def _cases(context: Context) -> Iterator[Sides]:
    for c in crossings_at_scale(context):
        delta = np.exp(-EXPONENT(rise=c.level - c.drift, squares=c.steps * c.B**2))
        # The 2 is sharp for a fair walk, in the Gaussian limit.
        yield Sides(c.label, c.chance, delta).with_variant("1 for the 2", delta**2)


def _arithmetic() -> dict[str, bool]:
    given = "rise, squares > 0; rate = rise/squares"
    left = Lemma(f"rate*rise - rate^2*squares/2 == {EXPONENT.text}", given)
    return {
        "steps in $[-B, B]$ have the exponent $rate^2 B^2 / 2$, and at $rate = rise / sum B^2$ "
        "that leaves $rise^2 / (2 sum B^2)$": left.is_proved
    }


CLAIMS = [
    Claim(
        id="footnote-10",
        place="Footnote 10, section C.4",
        title="Azuma's deviation for a stopped minor term",
        printed=Reading(
            "If the steps of the stopped $M$ are at most $B(t)$ in size, with conditional mean at "
            "most $mu(t) >= 0$, then with probability below $delta'$ it exceeds "
            "$$Delta = sqrt(2 sum B(t)^2 log(1/delta')) + sum mu(t)$$ by time $T_1$.",
            [
                Inequality(WORST_CASES.name, WORST_CASES.description, _cases),
                Exact(
                    "chernoff-arithmetic",
                    "The arithmetic of an exponential-supermartingale proof",
                    _arithmetic,
                    shows="part",
                    assumes=[Fact.HOEFFDING, Fact.VILLE],
                ),
            ],
        ),
        notes=[
            "The footnote does not repeat $mu >= 0$, which Lemma 2.1 states and which it needs."
        ],
    )
]
