"""A sure inequality or identity, tried in floating point on many cases.

Its control is a false variant, fixed before any case is seen, that the same cases must break.
Cases that stay far from the claim, or that observe only zeros, miss it and so support nothing.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from tailaudit.audit.claim import Check, Context
from tailaudit.audit.evidence import Evidence, InequalityTest

#: The share of its size by which an inequality's control lowers the right side, by default.
HALF = Fraction(1, 2)


@dataclass(frozen=True)
class Sides:
    """Cases of `observed <= claimed`, as arrays that broadcast.

    Slack is measured against `scale`, by default the larger side. Give the size of the terms
    instead where the sides are differences that cancel. `variant` is the same cases under a false
    variant of the claim, which its label names.
    """

    label: str
    observed: ArrayLike
    claimed: ArrayLike
    scale: ArrayLike | None = None
    variant: "Sides | None" = None

    def with_variant(self, name: str, claimed: ArrayLike) -> "Sides":
        """These cases, with a false right side as their control."""
        return replace(self, variant=Sides(name, self.observed, claimed, self.scale))


def slack_of(sides: Sides, identity: bool = False) -> np.ndarray:
    """Each case's room. Infinite where both sides are zero: such a case could not have failed."""
    observed, claimed = np.broadcast_arrays(
        np.atleast_1d(np.asarray(sides.observed, float)), np.asarray(sides.claimed, float)
    )
    larger = np.maximum(np.abs(observed), np.abs(claimed))
    scale = larger if sides.scale is None else np.abs(np.asarray(sides.scale, float))
    with np.errstate(all="ignore"):
        room = claimed - observed
        slack = (-np.abs(room) if identity else room) / scale
    return np.where(larger == 0, np.inf, slack)


@dataclass(frozen=True)
class Inequality(Check):
    """A sure inequality, tested on many cases. A violation in floating point only casts doubt:
    refuting takes an exact `Witness`.

    Cases with no variant of their own have the bound cut to `false_share` of itself. Lower that
    only for a loose claim, to a share that is known to be false by hand. Every variant must break.
    """

    name: str
    description: str
    cases: Callable[[Context], Iterable[Sides]]
    tolerance: float = 1e-9
    identity: bool = False
    false_share: Fraction = HALF

    def run(self, context: Context) -> list[Evidence]:
        count = violations = 0
        least, tightest = np.inf, ""
        caught: dict[str, bool] = {}
        for sides in self.cases(context):
            slack = slack_of(sides, self.identity)
            count += slack.size
            violations += int(np.sum(~(slack >= -self.tolerance)))
            if (lowest := np.min(slack, initial=np.inf, where=~np.isnan(slack))) < least:
                least, tightest = float(lowest), sides.label
            variant = sides.variant or self._cut(sides)
            if not caught.get(variant.label):
                breaks = slack_of(variant, self.identity) < -self.tolerance
                caught[variant.label] = bool(breaks.any())
        missed = [name for name, broke in caught.items() if not broke]
        return [
            InequalityTest(
                check=self.name,
                description=self.description,
                cases=count,
                tolerance=self.tolerance,
                violations=violations,
                least_slack=least if np.isfinite(least) else None,
                tightest_case=tightest,
                control_refuted=bool(caught) and not missed,
                control="; ".join(missed or caught),
            )
        ]

    def _cut(self, sides: Sides) -> Sides:
        """A negative bound moves down by as much as a positive one, so that it tightens too."""
        claimed, cut = np.asarray(sides.claimed, float), 1 - self.false_share
        lowered = claimed * np.where(claimed < 0, float(1 + cut), float(1 - cut))
        name = f"the right side lowered by {cut} of its size"
        return Sides(name, sides.observed, lowered, sides.scale)
