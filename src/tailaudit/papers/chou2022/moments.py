"""One step whose noise has finitely many values: its exact moments, and a bound tried on them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from tailaudit.checks import HALF, Inequality, Sides

#: A function of one algorithm's `FiniteMoments`.
Quantity = Callable[[Any], np.ndarray]


class FiniteMoments(ABC):
    """Many cases at once. The probabilities `p` and the increments are `[atom, case]`."""

    label: str
    p: np.ndarray

    @property
    @abstractmethod
    def increment(self) -> np.ndarray:
        """The step of the minor term."""

    def expect(self, values: np.ndarray) -> np.ndarray:
        return np.sum(self.p * values, axis=0)

    @property
    def difference(self) -> np.ndarray:
        """The largest size of an increment that has positive probability."""
        return np.max(np.abs(self.increment) * (self.p > 0), axis=0)

    @property
    def mean(self) -> np.ndarray:
        return self.expect(self.increment)

    @property
    def variance(self) -> np.ndarray:
        return self.expect((self.increment - self.mean) ** 2)


def searched_by(
    search: Callable[..., Iterator[Sides]],
    name: str,
    description: str,
    observed: Quantity,
    claimed: Quantity,
    *,
    scale: Quantity | None = None,
    false_share: Fraction = HALF,
    variant: tuple[str, Quantity] | None = None,
    **ranges: Any,
) -> Inequality:
    """The check `observed <= claimed`, on the cases of `search(name, sides, context, **ranges)`.

    Its control is `variant`, a name and a false bound, or else `false_share` of the bound.
    """

    def sides(cases: FiniteMoments) -> Sides:
        found = Sides(cases.label, observed(cases), claimed(cases), scale(cases) if scale else None)
        return found.with_variant(variant[0], variant[1](cases)) if variant else found

    cases = partial(search, name, sides, **ranges)
    return Inequality(name, description, cases, false_share=false_share)
