"""Chains of inequalities, in which each link is checked against the links that it cites.

A `Proof` starts from premises. `show` accepts a new inequality only if its slack is that of the
cited ones plus terms that are plainly not negative, so a link holds wherever the premises do.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from tailaudit.checks import never_negative, rises_from_zero, sympy


@dataclass(frozen=True)
class Known:
    """low <= high. Sums and products act on both sides, and an expression c stands for c <= c.

    `sound` is cleared by an operation that needs a sign which is not plain to see.
    """

    low: Any = 0
    high: Any = 0
    sound: bool = True

    def __add__(self, other: Any) -> "Known":
        other = other if isinstance(other, Known) else Known(other, other)
        return Known(self.low + other.low, self.high + other.high, self.sound and other.sound)

    def __mul__(self, other: Any) -> "Known":
        if isinstance(other, Known):
            signs = other.sound and _has_sign(self.low) and _has_sign(other.high)
            return Known(self.low * other.low, self.high * other.high, self.sound and signs)
        return Known(self.low * other, self.high * other, self.sound and _has_sign(other))

    def __truediv__(self, other: Any) -> "Known":
        return self * (sympy.Integer(1) / other)

    __radd__, __rmul__ = __add__, __mul__

    def root(self) -> "Known":
        sound = self.sound and _has_sign(self.low)
        return Known(sympy.sqrt(self.low), sympy.sqrt(self.high), sound)

    def log(self) -> "Known":
        sound = self.sound and bool(sympy.sympify(self.low).is_positive)
        return Known(sympy.log(self.low), sympy.log(self.high), sound)


def _has_sign(expression: Any) -> bool:
    return bool(sympy.sympify(expression).is_nonnegative)


def square(expression: Any) -> Known:
    return Known(0, expression**2, _has_sign(expression**2))


@dataclass
class Proof:
    """`steps` is what an `Exact` check reports. Links with the same text make one step."""

    steps: dict[str, bool] = field(default_factory=dict)
    premises: list[Known] = field(default_factory=list)

    def given(self, low: Any, high: Any) -> Known:
        """A hypothesis, a definition, or an instance of a textbook fact or of a claim in use."""
        self.premises.append(Known(low, high))
        return self.premises[-1]

    def check(self, text: str, *holds: Any) -> None:
        self.steps[text] = self.steps.get(text, True) and all(holds)

    def show(self, text: str, low: Any, high: Any, *because: Known) -> Known:
        cited = sum(because, Known())
        self.check(text, cited.sound, never_negative(high - low - (cited.high - cited.low)))
        return Known(low, high)

    def logarithm(self, s: Any) -> tuple[Known, Known]:
        """2 s / (2 + s) <= log(1 + s), and log(1 + s) <= s, for an s that is not negative."""
        x, text = (
            sympy.Symbol("x", nonnegative=True),
            "$2 s / (2 + s) <= log(1 + s) <= s$ for $s >= 0$",
        )
        log = sympy.log(1 + x)
        sides = [(2 * x / (2 + x), log), (log, x)]
        self.check(text, *(rises_from_zero(high - low, x) for low, high in sides))
        below, above = (Known(a.subs(x, s), b.subs(x, s), _has_sign(s)) for a, b in sides)
        return below, above


@dataclass
class Linear:
    """An expectation, or a sum of `count` terms: it is linear and keeps inequalities.

    Each product of the `varying` symbols becomes a symbol of its own, which `terms` records.
    """

    name: str
    varying: Iterable[Any]
    count: Any = 1
    terms: dict[Any, Any] = field(default_factory=dict)

    def __call__(self, value: Any) -> Any:
        if isinstance(value, Known):
            return replace(value, low=self(value.low), high=self(value.high))
        total = sympy.Integer(0)
        for term in sympy.Add.make_args(sympy.expand(value)):
            factor, product = term.as_independent(*self.varying, as_Add=False)
            symbol = sympy.Symbol(f"{self.name}[{product}]", real=True)
            self.terms[symbol] = product
            total += factor * (self.count if product == 1 else symbol)
        return total
