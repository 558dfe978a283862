"""Exact tails at short horizons, by following every path. Paths that meet are merged."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import arb, fmpq

from tailaudit.base.errors import InputError
from tailaudit.tails.crossings import Grade, grade
from tailaudit.tails.event import TailEvent

#: The most paths that a `Tree` follows.
MOST_BRANCHES = 2**18


@dataclass(frozen=True)
class Tree:
    """`branches(state, t)` yields step t's (probability, state) pairs, and `X(state)` measures one.

    Where X is rational, ties are decided. Where it is a float, a tie to rounding is refused.
    """

    start: Hashable
    branches: Callable[[Any, int], Iterable[tuple[Any, Hashable]]]
    X: Callable[[Any], Any]
    most_branches: int = MOST_BRANCHES

    def log_tail(self, event: TailEvent) -> float:
        law: dict[Hashable, Any] = {self.start: 1}
        crossed, followed = 0, 0
        for t in range(1, event.horizon + 1):
            after: dict[Hashable, Any] = defaultdict(int)
            for state, weight in law.items():
                for p, moved in self.branches(state, t):
                    after[moved] += weight * p
                    followed += 1
                if followed > self.most_branches:
                    raise InputError(
                        f"this instance's exact tail comes from listing every path, which reaches "
                        f"a horizon of {t - 1}; use --method sample or --method split"
                    )
            law = after
            if t >= event.first_step:
                bound = event.exact_bound(t)
                for state in [state for state in law if _exceeds(self.X(state), bound, t)]:
                    crossed += law.pop(state)
            if not law:
                return 0.0
        return min(0.0, float(arb(crossed).log())) if crossed else -np.inf


def _exceeds(X: Any, bound: fmpq, t: int) -> bool:
    if isinstance(X, fmpq):
        return bool(bound < X)
    found = grade(np.array([X]), float(bound))[0]
    if found == Grade.TIED:
        raise InputError(
            f"X_{t} ties with the threshold to nine digits, and this instance is enumerated in "
            "floating point; move the threshold slightly"
        )
    return bool(found == Grade.ABOVE)
