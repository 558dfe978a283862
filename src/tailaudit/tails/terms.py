"""A bound's formula as constant * shape + rest, so that runs can say which constant they need."""

import operator
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from tailaudit.base.errors import InputError
from tailaudit.base.formula import Formula

_ZERO, _ONE = Fraction(0), Fraction(1)


@dataclass(frozen=True)
class Terms:
    """`constant` is None for "some constant". `name` is empty if the formula gives it none."""

    name: str
    constant: float | None
    shape: Formula
    rest: Formula

    @classmethod
    def of(cls, formula: Formula, constants: Mapping[str, float | None]) -> "Terms":
        """The leading constant is the one that is None, or else the first that is named.

        If none is named that multiplies the formula or some of its terms, it is the number in
        front, as 8 is in 8*log(1/delta)/t; and failing that, 1.
        """
        name = min(constants, key=lambda name: constants[name] is not None, default="")
        known = {other: Fraction(value) for other, value in constants.items() if value is not None}
        others = {other: value for other, value in known.items() if other != name}
        if name and (parts := _split(_substitute(formula.tree, others), name)):
            constant = float(known[name]) if name in known else None
            return cls(name, constant, *map(formula.with_tree, parts))
        if name and name not in known:
            raise InputError(
                f"the constant {name} must multiply the formula {formula.text!r}, or some of its "
                "terms"
            )
        number, shape = _in_front(_substitute(formula.tree, known))
        return cls("", float(number), formula.with_tree(shape), formula.with_tree(_ZERO))

    @property
    def is_product(self) -> bool:
        """Whether the constant multiplies the whole formula."""
        return self.rest.tree == _ZERO


def _substitute(node: Any, numbers: Mapping[str, Fraction]) -> Any:
    if isinstance(node, tuple):
        return node[0], *(_substitute(operand, numbers) for operand in node[1:])
    return numbers.get(node, node)


def _in_front(node: Any) -> tuple[Fraction, Any]:
    if isinstance(node, tuple) and node[0] in (operator.mul, operator.truediv):
        number, left = _in_front(node[1])
        return number, (node[0], left, node[2])
    # The tally cannot tell a larger constant from one that no run could meet.
    is_constant = isinstance(node, Fraction) and 0 < node < 1e50
    return (node, _ONE) if is_constant else (_ONE, node)


def _split(node: Any, name: str) -> tuple[Any, Any] | None:
    """The shape and the rest, or None if the node is not of that form."""
    if not isinstance(node, tuple):
        return (_ONE, _ZERO) if node == name else (_ZERO, node)
    head, parts = node[0], [_split(operand, name) for operand in node[1:]]
    if None in parts:
        return None
    shapes, rests = zip(*filter(None, parts), strict=True)
    has_name = [shape != _ZERO for shape in shapes]
    if not any(has_name):
        return _ZERO, node
    if head in (operator.add, operator.sub, operator.neg, operator.pos):
        return (head, *shapes), (head, *rests) if set(rests) != {_ZERO} else _ZERO
    if head in (operator.mul, operator.truediv) and has_name == [True, False]:
        return (head, shapes[0], node[2]), rests[0] and (head, rests[0], node[2])
    if head is operator.mul and has_name == [False, True]:
        return (head, node[1], shapes[1]), rests[1] and (head, node[1], rests[1])
    return None
