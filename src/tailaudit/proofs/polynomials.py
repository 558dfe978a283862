"""Decide identities and inequalities between rational functions, over a whole range at once.

A range is written with symbols that are not negative: `99 + n` for T0 >= 99, and `a / (1 + a)`
for the unit interval, whose right end follows by continuity. False means "not proved", which is
the answer for anything that holds a float, since that has been rounded already.
"""

from itertools import product
from typing import Any

from tailaudit.base.errors import InputError


def vanishes(expression: Any) -> bool:
    """Whether it is defined somewhere, and 0 wherever it is."""
    import sympy

    powers = sympy.sympify(expression).atoms(sympy.Pow)
    if not _is_exact(expression) or any(p.exp.is_negative and vanishes(p.base) for p in powers):
        return False
    return bool(sympy.expand(sympy.numer(sympy.together(expression))) == 0)


def never_negative(expression: Any) -> bool:
    """True only with a proof that it is defined on the whole range, and at least 0 there."""
    return _is_continuous(expression) and _has_no_negative_term(expression)


def rises_from_zero(expression: Any, x: Any, over: Any = None) -> bool:
    """Proves `expression` >= 0: it is 0 at x = 0, and never falls on the way out from there.

    It does so for all x that the symbol allows, or on `over`, which must be an interval that holds
    0. This decides inequalities with logarithms and exponentials, whose slopes are simpler.
    """
    import sympy

    expression = sympy.sympify(expression)
    over = _way_out(x, x if over is None else sympy.sympify(over), expression.free_symbols - {x})
    if over is None or not _is_continuous(expression, {x: over}):
        return False
    outwards = sympy.factor((x * expression.diff(x)).subs(x, over))
    numerator, denominator = sympy.fraction(outwards)
    rises = (numerator.is_nonnegative and denominator.is_positive) or never_negative(outwards)
    return vanishes(sympy.expand_log(expression.subs(x, 0))) and bool(rises)


def unit_interval(name: str) -> Any:
    """Any number from 0 to 1."""
    import sympy

    a = sympy.Symbol(name, nonnegative=True)
    return a / (1 + a)


def at_least(least: Any, name: str) -> Any:
    """Any number from `least` up. Give a fraction as text, such as "1/20"."""
    import sympy

    if isinstance(least, float | sympy.Float) and least % 1:
        raise InputError(f'at_least needs an exact number; write {least} as text, such as "1/20"')
    return sympy.Rational(least) + sympy.Symbol(name, nonnegative=True)


def _way_out(x: Any, over: Any, parameters: set[Any]) -> Any:
    """`over` as a range that surely holds 0, has no gap and is allowed to x; or else None."""
    import sympy

    # SymPy has simplified the expression by what x is assumed to be.
    if not x.is_Symbol or x.is_rational or x.is_nonpositive or x.is_real is False:
        return None
    # Whole numbers and positive ones leave out steps of the way, so those are put back.
    own = {
        symbol: sympy.Dummy(nonnegative=True) if symbol.is_nonnegative else sympy.Dummy(real=True)
        for symbol in over.free_symbols - parameters
    }
    over = over.subs(own)
    if not _is_continuous(over) or (x.is_nonnegative and not never_negative(over)):
        return None
    corners = product(*([(symbol, 0), (symbol, 10**30)] for symbol in own.values()))
    ends = [over.subs(corner) for corner in corners]
    holds_zero = any(map(never_negative, ends)) and any(never_negative(-end) for end in ends)
    return over if holds_zero else None


def _is_exact(expression: Any) -> bool:
    import sympy

    return not sympy.sympify(expression).has(sympy.Float, sympy.nan, sympy.zoo, sympy.oo, -sympy.oo)


def _is_continuous(expression: Any, ranges: dict[Any, Any] | None = None) -> bool:
    """Whether it is exact, and each of its parts is surely defined and has no jump."""
    import sympy

    def is_positive(part: Any, or_zero: bool = False) -> bool:
        part = part.subs(ranges or {})
        if part.is_positive or (or_zero and part.is_nonnegative):
            return True
        return _has_no_negative_term(sympy.factor(part), strictly=not or_zero)

    def is_defined(part: Any) -> bool:
        if isinstance(part, sympy.log):
            return is_positive(part.args[0])
        if not part.is_Pow:
            plain = sympy.Add, sympy.Mul, sympy.exp, sympy.Abs, sympy.Min, sympy.Max
            return part.is_Atom or isinstance(part, plain)
        base, exponent = part.args
        if exponent.is_Integer:
            return exponent > 0 or is_positive(base) or is_positive(-base)
        return is_positive(base, or_zero=bool(exponent.is_Rational and exponent > 0))

    parts = set(sympy.preorder_traversal(sympy.sympify(expression)))
    return _is_exact(expression) and all(map(is_defined, parts))


def _has_no_negative_term(expression: Any, strictly: bool = False) -> bool:
    """Whether no term of the numerator or the denominator is negative."""
    import sympy

    numerator, denominator = sympy.fraction(sympy.together(expression))
    above, below = sympy.expand(numerator), sympy.expand(denominator)
    return (
        all(term.is_nonnegative for side in (above, below) for term in sympy.Add.make_args(side))
        and bool(denominator.is_positive)
        and (not strictly or bool(above.is_positive))
    )
