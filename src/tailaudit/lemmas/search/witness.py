"""Points in floats as exact texts, and what exact arithmetic says of them."""

from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from itertools import takewhile
from textwrap import shorten
from typing import Any

import numpy as np

from tailaudit.lemmas.exact import MAX_OPERATIONS, Outcome, replay
from tailaudit.lemmas.numbers import UndecidedError
from tailaudit.lemmas.problem import CHANCES, Problem
from tailaudit.lemmas.search.building import lengths_in
from tailaudit.lemmas.search.floats import Array
from tailaudit.lemmas.search.ranges import ROUNDING
from tailaudit.lemmas.search.space import Landscape

Witness = dict[str, Any]
#: The operations that a mere guess at a witness is worth.
GUESS = 30_000
_PLAIN = "1", "0", "2", "3", "5", "10", "100", "1000"


def text_of(x: float) -> str:
    """The plainest number that differs from this float by rounding only."""
    texts = (f"{x:.{digits}g}" for digits in range(1, 18))
    decimal = Decimal(next(text for text in texts if abs(float(text) - x) <= ROUNDING / 4 * abs(x)))
    text = f"{decimal + 0:f}" if -5 < decimal.adjusted() < 7 else f"{decimal:e}".replace("+", "")
    fraction = Fraction(x).limit_denominator(10**6 if len(text) > 12 else 8)
    is_near = abs(fraction - x) <= ROUNDING * abs(x)
    return str(fraction) if is_near and len(str(fraction)) < len(text) else text


def witness_at(space: Landscape, values: Array) -> Witness:
    witness: Witness = {}
    for name, kind in space.kinds.items():
        texts = np.array([text_of(x) for x in values[space.among([name])].tolist()], object)
        axes = {"number": 1, "matrix": 3}.get(kind.shape, 2)
        each = texts.reshape(space.shapes[name][:axes]).tolist()
        witness[name] = each if kind.sequence or kind.random else each[0]
    if others := witness.get(CHANCES, [])[1:]:
        rest = 1 - sum(map(Fraction, others))
        text = text_of(float(rest))
        witness[CHANCES][0] = text if Fraction(text) == rest else str(rest)
    return witness


def replayed(problem: Problem, witness: Witness, most: int = MAX_OPERATIONS) -> Outcome | None:
    """None if exact arithmetic cannot tell."""
    with suppress(UndecidedError):
        return replay(problem, witness, most)
    return None


def refutes(problem: Problem, witness: Witness, most: int = MAX_OPERATIONS) -> bool:
    return bool((outcome := replayed(problem, witness, most)) and outcome.refutes)


def trimmed(problem: Problem, witness: Witness) -> Witness:
    """Without the terms that the statement does not reach."""
    if not (own := problem.sequences.keys() & witness.keys()):
        return witness
    last = replay(problem, witness).reach + problem.lookahead
    short = witness | {n: witness[n][: max(1, last + 1 - problem.sequences[n].start)] for n in own}
    return short if short == witness or refutes(problem, short) else witness


def tidied(problem: Problem, witness: Witness) -> Witness:
    """With the plainest value that will do for each number, such as one that is only a bound."""
    for name in sorted(witness.keys() - set(lengths_in(problem))):
        if isinstance(text := witness[name], str) and text not in _PLAIN[:3]:
            plainer = takewhile(text.__ne__, (x for x in _PLAIN if len(x) <= len(text)))
            changed = (witness | {name: x} for x in plainer)
            witness = next((each for each in changed if refutes(problem, each, GUESS)), witness)
    return witness


def briefly(witness: Witness) -> str:
    """For a sentence: numbers first and rounded, then the first terms of each list."""

    def shown(value: Any) -> str:
        if isinstance(value, list):
            return "[" + ", ".join([*map(shown, value[:3]), *["..."] * (len(value) > 3)]) + "]"
        return value if len(value) < 9 else f"{float(Fraction(value)):.7g}"

    names = sorted(witness, key=lambda name: isinstance(witness[name], list))
    return shorten(", ".join(f"{n} = {shown(witness[n])}" for n in names), 120, placeholder=" ...")
