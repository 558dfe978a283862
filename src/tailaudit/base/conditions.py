"""Comparisons between formulas, such as a theorem's hypotheses."""

import operator
import re
from collections.abc import Iterable, Mapping
from typing import Any

from tailaudit.base.errors import InputError
from tailaudit.base.formula import Formula

_SIGNS = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
}


class Conditions:
    """Comparisons joined by "and", as in "0 < p < 1 and k <= T". An empty text has none."""

    def __init__(self, text: str, variables: Iterable[str] | None) -> None:
        self.comparisons: list[tuple[Formula, str, Formula]] = []
        for clause in re.split(r"\band\b", str(text)) if text else ():
            pieces = re.split(f"({'|'.join(_SIGNS)})", clause)
            if len(pieces) < 3 or re.search(r"\bor\b", clause):
                raise InputError(
                    f"cannot assume {clause.strip()!r}; write comparisons joined by 'and', as in "
                    "'0 < p < 1 and k <= T', or give the family a function"
                )
            sides = [Formula(side.strip(), variables) for side in pieces[::2]]
            self.comparisons += zip(sides, pieces[1::2], sides[1:], strict=False)
        self.names = {name for a, _, b in self.comparisons for name in a.names | b.names}

    def hold(self, values: Mapping[str, Any]) -> bool:
        """Whether all of them are true of these values."""
        return all(_SIGNS[sign](a(**values), b(**values)) for a, sign, b in self.comparisons)

    def edges(self, name: str) -> list[float]:
        """The numbers with which this name by itself is compared."""
        pairs = [pair for a, _, b in self.comparisons for pair in ((a, b), (b, a))]
        return [float(other()) for own, other in pairs if own.tree == name and not other.names]
