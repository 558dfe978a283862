"""Small changes after which a refuted lemma stands: its sign, its constant, or its range."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice, product
from math import ceil, floor, log10

import numpy as np

from tailaudit.base.errors import InputError
from tailaudit.lemmas.problem import Kind, Problem, Relation, is_call, substituted
from tailaudit.lemmas.reading import read
from tailaudit.lemmas.search.floats import Array, as_float
from tailaudit.lemmas.search.hunt import QUICK, search
from tailaudit.lemmas.search.space import INFEASIBLE, Landscape, Probed, Size
from tailaudit.lemmas.search.sweep import sizes_of, sweep
from tailaudit.lemmas.search.witness import refutes, text_of

Suggestion = tuple[str, tuple[str, ...], str]
#: A number for each point that is to be made large, or NaN.
Measure = Callable[[Landscape, Probed], Array]
_LEADING = re.compile(r"(\d+(?:\.\d+)?)(?= ?($|/|\*(?!\*)))")
#: A supremum that rises by more than this share at the largest sizes or scales may have no bound.
_MOST_GROWTH = 0.03


def suggestions(statement: str, given: Sequence[str], witness: dict) -> Iterator[Suggestion]:
    """At most three of (statement, given, what changed), the best first.

    Each has survived a short search of all sizes, and is yet to be decided.
    """
    statement, given = statement.replace("≤", "<=").replace("≥", ">="), tuple(given)
    problem = read(statement, given)
    hints = [{name: value for name, value in witness.items() if isinstance(value, str)}]

    def stands(suggestion: Suggestion) -> bool:
        with suppress(InputError):
            changed = read(*suggestion[:2])
            if changed.kinds == problem.kinds and not refutes(changed, witness):
                found = search(changed, thorough=True, hints=hints, work=2 * QUICK)
                return found.witness is None and bool(found.control) and not found.doubt
        return False

    def standing() -> Iterator[Suggestion]:
        if (weak := _weakened(statement)) != statement:
            allowed = weak, given, "equality is allowed"
            if stands(allowed):
                yield allowed
                return
        for tries in (_constants(statement, given, problem), *_ranges(statement, given, hints)):
            yield from islice(filter(stands, tries), 1)

    return islice(standing(), 3)


def _weakened(statement: str) -> str:
    """With <= for <, but not inside the brackets of an event."""

    def sign(found: re.Match[str]) -> str:
        before = statement[: found.start()]
        return found[0] + "=" * (before.count("(") == before.count(")"))

    return re.sub(r"[<>](?!=)", sign, statement)


def _constants(statement: str, given: tuple[str, ...], problem: Problem) -> Iterator[Suggestion]:
    """The right side's leading constant, or a new one in front of it."""
    parts = re.fullmatch(r"(.*)([<>]=?)\s*([^<>=!]*?)\s*", statement)
    if not parts or len(problem.goals) > 1 or parts[3].count(")") != parts[3].count("("):
        return
    (goal,), start, side = problem.goals, statement[: parts.start(3)], parts[3]
    leading = _LEADING.match(side)
    printed = Fraction(leading[1]) if leading else Fraction(1)
    is_sum = is_call(goal.right, "add", "sub", "neg")
    rest = side[leading.end() :] if leading else f"*({side})" if is_sum else f"*{side}"
    if not (as_float(printed) > 0 and goal.right):
        return
    # The side is linear in the constant, so its values at 0 and 1 give the constant needed.
    marked = read(f"{start}c0nstant{rest}", given).goals[0].right
    zero, one = (substituted(marked, {"c0nstant": Fraction(c)}) for c in (0, 1))
    is_upper = "<" in parts[2]
    needed = "div", ("sub", goal.left, zero), ("sub", one, zero)
    low, high = (needed, printed) if is_upper else (printed, needed)
    helps = Relation(">", one, zero)
    asked = replace(problem, goals=(Relation("<=", low, high),))

    def factor(space: Landscape, tried: Probed) -> Array:
        own = np.where(tried.slack < 0, 1 / np.maximum(1 + tried.slack, 0), 1 - tried.slack)
        return np.where(tried.slack < 1, own, np.nan)

    most = _supremum(replace(asked, conditions=(*problem.conditions, helps)), factor, 3 * QUICK)
    if 1 < most < 1e4:
        bound = float(printed) * most if is_upper else -float(printed) / most
        for value in _plain_above(bound):
            text = text_of(abs(value))
            was = f"is {text} in place of {leading[1]}" if leading else f"{text} is put in front"
            side = rest[1:] if text == "1" and rest.startswith("*") else text + rest
            yield start + side, given, f"the constant {was}"


def _ranges(
    statement: str, given: tuple[str, ...], hints: list[dict]
) -> list[Iterator[Suggestion]]:
    """For the likeliest names, conditions that leave out every value at which the lemma fails."""
    problem, rng = read(statement, given), np.random.default_rng(0)
    names = [n for n in problem.unknowns if replace(problem.kinds[n], integer=False) == Kind()]
    seen = []
    with np.errstate(all="ignore"):
        sizes = sizes_of(problem, thorough=False)
        for space, tried in sweep(problem, rng, sizes, QUICK / 2, hints, lambda _, t: t.guide):
            values = tried.points[0][:, space.among(names)]
            seen.append(np.c_[tried.slack, values][tried.slack < INFEASIBLE])
    known = [-1, *(as_float(Fraction(hints[0][name])) for name in names)]
    slack, *columns = np.vstack([*seen, known]).T
    shares = {
        (name, sign): np.mean(sign * values > (sign * values[slack < 0]).max())
        for (name, values), sign in product(zip(names, columns, strict=True), (1, -1))
    }
    likeliest = sorted((key for key in shares if shares[key]), key=lambda key: -shares[key])
    return [_thresholds(statement, given, hints, *key) for key in likeliest[:3]]


def _thresholds(
    statement: str, given: tuple[str, ...], hints: list[dict], name: str, sign: int
) -> Iterator[Suggestion]:
    problem, beyond = read(statement, given), ">" if sign > 0 else "<"

    def failing_value(space: Landscape, tried: Probed) -> Array:
        return np.where(
            tried.slack < 0, sign * tried.points[0][:, space.among([name])][:, 0], np.nan
        )

    is_integer = problem.kinds[name].integer
    most = _supremum(problem, failing_value, 2 * QUICK, hints, may_grow=is_integer and sign < 0)
    if not abs(most) < 1e12:
        return
    for value in [most + 1] if is_integer else _plain_above(most):
        text = text_of(sign * value + 0.0)
        inside = read(statement, (*given, f"{name} {beyond} {text}"))
        found = search(inside, thorough=False, work=QUICK / 3)
        if found.witness is None and found.is_feasible:  # The range is more than one value.
            for condition in (f"{name} {beyond}= {text}", f"{name} {beyond} {text}"):
                yield statement, (*given, condition), f"it is also given that {condition}"


def _supremum(
    problem: Problem,
    measure: Measure,
    work: float,
    hints: Sequence[dict] = (),
    may_grow: bool = False,
) -> float:
    """The largest measure found, plus half its last growth. NaN if it is still growing fast."""
    found: dict[tuple[Size, bool], float] = {}

    def rank(space: Landscape, tried: Probed) -> Array:
        values = measure(space, tried)
        for is_moderate in (False, True):
            own, key = values[tried.is_moderate == is_moderate], (space.size, is_moderate)
            found[key] = np.fmax.reduce(own, initial=found.get(key, -np.inf))
        return np.where(np.isnan(values), tried.guide, -1000 - np.arcsinh(values))

    sizes = [size for size in sizes_of(problem, thorough=True) if size.length <= 10_000]
    with np.errstate(all="ignore"):
        list(
            sweep(
                problem, np.random.default_rng(0), sizes, work / (1 + (len(sizes) < 2)), hints, rank
            )
        )
    largest = np.max([size for size, _ in found] or [Size()], 0)
    small = np.maximum(1, largest / (5, 1.5, 1.5))
    most = max(found.values(), default=-np.inf)
    early = [v for (size, is_moderate), v in found.items() if is_moderate and all(size <= small)]
    growth = 0.0 if may_grow else float(most) - float(max(early, default=-np.inf))
    if not growth <= max(_MOST_GROWTH * abs(most), 1e-6) < np.inf:
        return np.nan
    return float(most) + growth / 2 * (growth > 1e-4 * abs(most))


def _plain_above(x: float) -> list[float]:
    """The plainest number just above x, and then one that leaves more room."""
    if abs(x) < 1e-5:
        return [0.0] if x <= 0 else []
    units = [10.0 ** (floor(log10(abs(x))) - digits) for digits in range(3)]
    above = [ceil(x / unit - 1e-9) * unit for unit in units]
    near = [next(y for y in above if y - x <= share * abs(x)) for share in (0.012, 0.1)]
    return list(dict.fromkeys(near))
