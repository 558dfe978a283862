"""Terms as polynomials, so that equal terms mostly look alike. Only identities are used.

Sums and means are split by linearity into those of single monomials. A mean binds an index too:
("E", term, index), in which a random name is ("at", name, index). An array is a polynomial in
words, ("word", *letters), which are products of arrays, and a trace makes a number of one.
"""

from collections.abc import Mapping
from fractions import Fraction
from itertools import count
from math import floor, prod
from typing import Any

from flint import fmpz

from tailaudit.lemmas.problem import Kind, Term, is_call
from tailaudit.lemmas.prover.polynomial import (
    BINDERS,
    Atom,
    GiveUpError,
    Polynomial,
    names_in,
    total,
)
from tailaudit.lemmas.syntax import walk

# Larger powers and roots go by logarithms, and longer sums by induction.
_MOST_DEGREE, _MOST_ROOT, _MOST_TERMS, _MOST_OUTER_TERMS = 24, 4, 64, 6
ONE = Polynomial.of(1)


def put(term: Term, values: Mapping[Term, Term]) -> Term:
    """The term with these names or parts replaced. The values hold no index that a sum binds."""
    if isinstance(term, Fraction):
        return term
    if term in values:
        return values[term]
    if isinstance(term, str):
        return term
    if term[0] in BINDERS:
        inner = {key: value for key, value in values.items() if key != term[2]}
        return term[0], put(term[1], inner), term[2], *(put(end, values) for end in term[3:])
    kept = 2 if term[0] in ("at", "holds", "zero") else 1
    return *term[:kept], *(put(operand, values) for operand in term[kept:])


class Algebra:
    """Calling it gives a term's polynomial. `arrays` collects the factors of inner products."""

    def __init__(self, kinds: Mapping[str, Kind]) -> None:
        self.kinds = kinds
        self.arrays: dict[Polynomial, None] = {}
        self._known: dict[Term, Polynomial] = {}
        self._atoms: dict[Term, Atom] = {}

    def __call__(self, term: Term) -> Polynomial:
        if (found := self._known.get(term)) is None:
            found = self._known[term] = self._expanded(term)
        return found

    def at(self, polynomial: Polynomial, values: Mapping[Term, Any]) -> Polynomial:
        """The polynomial with these names or parts replaced by polynomials or numbers."""
        if all(isinstance(key, str) for key in values) and polynomial.names.isdisjoint(values):
            return polynomial
        terms = {key: Polynomial.of(value).term for key, value in values.items()}
        return self(put(polynomial.term, terms))

    def apply(self, operation: str, *operands: Any) -> Polynomial:
        """An operation of the language on polynomials or numbers."""
        return self((operation, *(Polynomial.of(operand).term for operand in operands)))

    def summand(self, series: Term, index: Polynomial) -> Polynomial:
        """The term of a sum, a product or a mean at this index."""
        return self(put(series[1], {series[2]: index.term}))

    def dot(self, left: Polynomial, right: Polynomial) -> Polynomial:
        """The inner product of two arrays of one shape."""
        return self._trace(self._matmul(self._transposed(left), right))

    def shape(self, array: Polynomial) -> tuple[bool, bool]:
        """Whether it has one row, and whether it has one column."""
        letters = next((atom.term[1:] for atom in array.atoms if atom.head == "word"), ())
        return (
            (self._ends(letters[0])[0], self._ends(letters[-1])[1]) if letters else (False, False)
        )

    def _expanded(self, term: Term) -> Polynomial:
        match term:
            case Fraction():
                return Polynomial.of(term)
            case str():
                return self._symbol(term, term)
            case ("at", name, index):
                return self._symbol(("at", name, self(index).term), name)
            case ("sum" | "prod" | "E", *_):
                return self._series(term)
            case ("holds", sign, left, right):
                room = self(left) - self(right)
                room, sign = (-room, sign.replace("<", ">")) if "<" in sign else (room, sign)
                return self._atom(("holds", sign, room.term, Fraction(0)), room)
            case ("zero", _):
                return Polynomial()
            case ("norm", ("trace", ("matmul", ("transpose", left), right))) if left == right:
                return self(("length", left))
            case ("trace", ("matmul", ("transpose", left), right)):
                self.arrays |= dict.fromkeys([self(left), self(right)])
                return self.dot(self(left), self(right))
        operation, operands = term[0], [self(operand) for operand in term[1:]]
        if operation in (
            "I",
            "word",
            "matmul",
            "transpose",
            "trace",
            "length",
            "det",
            "inv",
            "top",
        ):
            return self._of_arrays(operation, operands)
        return self._of_numbers(operation, operands)

    def _of_numbers(self, operation: str, operands: list[Polynomial]) -> Polynomial:
        call: Any = operation, *operands
        match call:
            case ("add", *_):
                return total(operands)
            case ("mul", *_):
                return prod(operands, start=ONE)
            case ("sub", x, y):
                return x - y
            case ("neg", x):
                return -x
            case ("div", x, y):
                return x * self._reciprocal(y)
            case ("sqrt", x):
                return self._root(x, 2)
            case ("pow", x, y):
                return self._power(x, y)
            case ("root", x, n):
                return self._root(x, int(n.offset))
            case ("reciprocal", x):
                return self._reciprocal(x)
            case ("min" | "max", x, y):
                gap = self.apply("abs", x - y) * (1 if operation == "max" else -1)
                return (x + y + gap) * Fraction(1, 2)
            case ("log", x, base):
                return self.apply("log", x) * self._reciprocal(self.apply("log", base))
            case ("log", x) if x == 1:
                return Polynomial()
            case ("log", x) if (
                len(x.atoms) == 1 and x.lead > 0 and is_call((x * (1 / x.lead)).term, "exp")
            ):
                return x.atoms[0].inside[0] + self.apply("log", x.lead)
            case ("exp", x) if x == 0:
                return ONE
            case ("abs" | "floor", x) if x.number is not None:
                return Polynomial.of(abs(x.offset) if operation == "abs" else floor(x.offset))
            case ("abs", x) if x.lead < 0:
                return self.apply("abs", -x)
            case ("floor", x) if x.is_whole:
                return x
        return self._atom((operation, *(operand.term for operand in operands)), *operands)

    def _reciprocal(self, x: Polynomial) -> Polynomial:
        if x.number is not None:
            return Polynomial.of(1 / x.offset if x.offset else 0)
        if len(x.parts) > 1:
            monic = x * (1 / x.lead)
            return self._atom(("reciprocal", monic.term), monic) * (1 / x.lead)
        found = Polynomial.of(1 / x.lead)
        for atom, exponent in next(iter(x.parts)):
            if atom.head == "reciprocal":
                found *= atom.inside[0] ** exponent
            else:
                found *= self._atom(("reciprocal", atom.term), Polynomial.of(atom)) ** exponent
        return found

    def _root(self, x: Polynomial, degree: int) -> Polynomial:
        if (value := x.number) is not None:
            root = Fraction(*(int(fmpz(max(n, 0)).root(degree)) for n in value.as_integer_ratio()))
            if value < 0 or root**degree == value:
                return Polynomial.of(root)
        return x if degree == 1 else self._atom(("root", x.term, Fraction(degree)), x)

    def _power(self, base: Polynomial, exponent: Polynomial) -> Polynomial:
        if base == 1:
            return ONE
        n, most = exponent.number, _MOST_DEGREE * (1 if base.number is None else 10)
        if n is None or abs(n.numerator) > most or n.denominator > _MOST_ROOT:
            return self._atom(("pow", base.term, exponent.term), base, exponent)
        if any(max(c.as_integer_ratio(), key=abs).bit_length() > 2000 for c in base.parts.values()):
            raise GiveUpError
        root = base if n.denominator == 1 else self._root(base, n.denominator)
        return (self._reciprocal(root) if n < 0 else root) ** abs(n.numerator)

    def _series(self, series: Term) -> Polynomial:
        operation, ends = series[0], [self(end) for end in series[3:]]
        size = ends[1] - ends[0] + 1 if ends else ONE
        is_nested = any(is_call(part, "sum", "prod") for part in walk(series[1]))
        most = _MOST_OUTER_TERMS if is_nested else _MOST_TERMS
        if ends and size.number is not None and size.offset <= most:
            terms = [self.summand(series, ends[0] + k) for k in range(int(size.offset))]
            return total(terms) if operation == "sum" else prod(terms, start=ONE)
        taken = names_in(series)
        index = next(name for n in count() if (name := f"#open{n}") not in taken)
        summand, size = self.summand(series, self(index)), self.apply("max", size, 0)

        def bound(term: Term) -> Term:
            # An index is named by the sums within, so that it hides none that it could be put in.
            own = max((int(p[2][1:]) + 1 for p in walk(term) if is_call(p, *BINDERS)), default=0)
            return operation, put(term, {index: f"#{own}"}), f"#{own}", *(end.term for end in ends)

        if operation == "prod":
            return self._atom(bound(summand.term))
        parts = []
        for monomial, factor in summand.split(lambda a: index in a.names or a.head == "word"):
            varying = Polynomial.of(monomial)
            if index not in varying.names:
                parts.append(factor * varying * size)
            elif any(atom.head == "word" for atom in varying.atoms):
                parts.append(factor * self._word([bound(varying.term)]))
            else:
                parts.append(factor * self._atom(bound(varying.term)))
        return total(parts)

    def _of_arrays(self, operation: str, operands: list[Polynomial]) -> Polynomial:
        if operation in ("I", "word", "matmul"):
            found = self._word([])
            for operand in operands:
                found = self._matmul(found, operand)
            return found
        (array,) = operands
        if operation in ("transpose", "trace"):
            return self._trace(array) if operation == "trace" else self._transposed(array)
        if operation == "inv":
            return self._word([("inv", array.term)])
        if operation != "length":
            return self._atom((operation, array.term))
        if array == 0:
            return array
        scale, array = abs(array.lead), array * (1 / array.lead)
        self.arrays[array] = None
        return self._atom(("length", array.term), self.dot(array, array)) * scale

    def _words(self, array: Polynomial) -> list[tuple[tuple[Term, ...], Polynomial]]:
        words = array.split(lambda atom: atom.head == "word")
        return [(word.term[1:], factor) for ((word, _),), factor in words]

    def _matmul(self, left: Polynomial, right: Polynomial) -> Polynomial:
        pairs = ((a + b, c * d) for a, c in self._words(left) for b, d in self._words(right))
        return total(self._word(letters) * factor for letters, factor in pairs)

    def _transposed(self, array: Polynomial) -> Polynomial:
        return total(self._word(self._turned(w)) * factor for w, factor in self._words(array))

    def _turned(self, letters: tuple[Term, ...]) -> tuple[Term, ...]:
        def turned(letter: Term) -> Term:
            if is_call(letter, "transpose"):
                return letter[1]
            return letter if self._kind(letter).symmetric else ("transpose", letter)

        return tuple(map(turned, reversed(letters)))

    def _trace(self, array: Polynomial) -> Polynomial:
        return total(self._trace_of(letters) * factor for letters, factor in self._words(array))

    def _trace_of(self, letters: tuple[Term, ...]) -> Polynomial:
        """A trace may be rotated and turned. Each stretch from a row to a column is a factor."""
        rows = [i for i, letter in enumerate(letters) if self._ends(letter)[0]]
        ends = zip(rows, [*rows[1:], *(len(letters) + row for row in rows[:1])], strict=True)
        forms = [[(letters * 2)[start:stop]] for start, stop in ends]
        rotations = [letters[i:] + letters[:i] for i in range(len(letters))] or [()]
        found = ONE
        for alike in forms or [rotations]:
            chosen = min([*alike, *map(self._turned, alike)], key=repr)
            found *= self._atom(("trace", ("word", *chosen)))
        return found

    def _ends(self, letter: Term) -> tuple[bool, bool]:
        if is_call(letter, "transpose"):
            return self._ends(letter[1])[::-1]
        if is_call(letter, "sum", "E"):
            return self.shape(self.summand(letter, self("#shape")))
        return self._kind(letter).shape == "row", self._kind(letter).shape == "vector"

    def _kind(self, letter: Term) -> Kind:
        name = letter[1] if is_call(letter, "at") else letter
        return self.kinds[name] if isinstance(name, str) else Kind("matrix")

    def _symbol(self, term: Term, name: str) -> Polynomial:
        is_number = self.kinds.get(name, Kind()).shape == "number"
        return self._atom(term) if is_number else self._word([term])

    def _word(self, letters: Any) -> Polynomial:
        return self._atom(("word", *letters))

    def _atom(self, term: Term, *inside: Polynomial) -> Polynomial:
        if term not in self._atoms:
            name = term[1] if is_call(term, "at") else term
            is_whole = is_call(term, "floor", "holds") or (
                isinstance(name, str) and (name[0] == "#" or self.kinds.get(name, Kind()).integer)
            )
            is_whole |= is_call(term, "abs") and inside[0].is_whole
            self._atoms[term] = Atom(term, repr(term), names_in(term), is_whole, inside)
        return Polynomial.of(self._atoms[term])
