"""From a typed line to the terms of a `Problem`, with the shape of each part checked."""

import operator
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import reduce
from itertools import count
from typing import Any

from tailaudit.lemmas.problem import Kind, Relation, Shape, Term, is_call, is_whole
from tailaudit.lemmas.syntax import Line, free_names

MAX_PARTS, MAX_DEPTH, MAX_SUMS = 20_000, 120, 4
ZERO, ONE, TWO = Fraction(0), Fraction(1), Fraction(2)
Shaped = tuple[Term, Shape]

_SUMS = {operator.add: "add", operator.sub: "sub"}
_PRODUCTS: dict[tuple[Shape, Shape], Shape] = {
    ("matrix", "matrix"): "matrix",
    ("matrix", "vector"): "vector",
    ("row", "matrix"): "row",
    ("vector", "row"): "matrix",
    ("row", "vector"): "number",
}
_TRANSPOSED: dict[Shape, Shape] = {"vector": "row", "row": "vector", "matrix": "matrix"}


class ShapeNotKnownError(Exception):
    """A sequence is used whose shape is still being inferred."""


@dataclass(frozen=True)
class Scope:
    """The names of a lemma, as one line sees them. `indices` renames those that are bound.

    A name that `kinds` lacks is entered there as a real number. Sequences in `pending` have no
    shape yet, and a sum then takes the shape of its other terms.
    """

    line: Line
    kinds: dict[str, Kind]
    definitions: Mapping[str, Line]
    has_matrices: bool
    typed: dict[Term, str] = field(default_factory=dict)
    pending: frozenset[str] = frozenset()
    indices: Mapping[str, Term] = field(default_factory=dict)
    sums: int = 0
    depth: int = 0
    parts: "count[int]" = field(default_factory=count)

    def comparisons(self, tree: Any) -> list[Relation]:
        """Matrices compare in the Loewner order, and arrays are equal at distance 0."""
        found = []
        for link in self.line.comparisons(tree):
            sign, *sides = link
            (left, right), shape = self._alike(link, *map(self.shaped, sides))
            a, b = words = self.line.typed(sides[0]), self.line.typed(sides[1])
            if shape != "number" and sign in ("==", "!="):
                left, right = _dot(*[("sub", left, right)] * 2), ZERO
                words = f"the squared distance from {a} to {b}", "0"
            elif shape == "matrix":
                low, high = (right, left) if ">" in sign else (left, right)
                a, b = (b, a) if ">" in sign else (a, b)
                sign, left, right = sign.replace(">", "<"), ("top", ("sub", low, high)), ZERO
                words = f"the largest eigenvalue of {a} - ({b})", "0"
            elif shape != "number":
                raise self.line.mistake(link, "compares vectors; compare norms or dot products")
            found.append(Relation(sign, left, right, self.line.typed(link), words))
        return found

    def of_shape(self, tree: Any, shape: Shape) -> Term:
        """The term, which must have this shape."""
        term, found = self.shaped(tree)
        if found != shape and term != ZERO:
            raise self.line.mistake(tree, f"is a {found}, where a {shape} is needed")
        return term if found == shape else ("zero", shape)

    def shaped(self, tree: Any) -> Shaped:
        """The term and its shape."""
        if next(self.parts) > MAX_PARTS or self.depth > MAX_DEPTH:
            limits = f"more than {MAX_PARTS:,} parts, or more than {MAX_DEPTH} levels"
            raise self.line.mistake(self.line.tree, f"gives the lemma {limits}, once written out")
        term, shape = replace(self, depth=self.depth + 1)._shaped(tree)
        if is_call(term, "div", "log", "sqrt", "pow", "inv", "at", "prod"):
            self.typed.setdefault(term, self.line.typed(tree))
        return term, shape

    def _shaped(self, tree: Any) -> Shaped:
        match tree:
            case Fraction():
                return tree, "number"
            case str():
                return self._named(tree)
            case ("at", name, index):
                if name in ("E", "Var", "Pr") and name not in self.kinds:
                    raise self.line.mistake(tree, f"needs round brackets, as in {name}(X)")
                if not self.kinds.get(name, Kind()).sequence:
                    advice = f"which must be declared, as in '{name} sequence'"
                    raise self.line.mistake(tree, f"is a term of a sequence, {advice}")
                if name in self.pending:
                    raise ShapeNotKnownError
                return ("at", name, self._whole(index)), self.kinds[name].shape
            case (operator.pos, operand):
                return self.shaped(operand)
            case (operator.neg, operand):
                term, shape = self.shaped(operand)
                return -term if isinstance(term, Fraction) else ("neg", term), shape
            case (operator.add | operator.sub, left, right):
                return self._added(tree, left, right)
            case (operator.mul, left, right):
                return self._multiplied(tree, self.shaped(left), self.shaped(right))
            case (operator.truediv, left, right):
                (above, shape), below = self.shaped(left), self.of_shape(right, "number")
                if isinstance(above, Fraction) and isinstance(below, Fraction) and below:
                    return above / below, shape
                return ("div", above, below), shape
            case ("pow", base, exponent):
                return self._raised(tree, self.shaped(base), self.of_shape(exponent, "number"))
            case ("sum" | "prod", *_):
                return self._series(*tree)
            case ("and", *_):
                raise self.line.mistake(tree, "is a comparison, where a value is needed")
            case ("E" | "Var" | "Pr", operand):
                return self._mean(tree, operand)
            case ("dot" | "outer" | "norm" | "transpose" | "trace" | "det" | "inv", *_):
                return self._of_arrays(tree)
        operands = [self.of_shape(operand, "number") for operand in tree[1:]]
        if tree[0] == "factorial":
            return self._factorial(tree), "number"
        return _of_numbers(tree[0], *operands), "number"

    def _named(self, name: str) -> Shaped:
        if name in self.indices:
            return self.indices[name], "number"
        if name in self.definitions:
            line = self.definitions[name]
            if caught := [other for other in free_names(line.tree) if other in self.indices]:
                advice = f"so it cannot change with that index; define {name}[{caught[0]}] instead"
                raise self.line.mistake(name, f"is defined in terms of {caught[0]}, {advice}")
            inner = replace(self, line=line)
            if name not in self.kinds:
                return inner.shaped(line.tree)
            return inner.of_shape(line.tree, self.kinds[name].shape), self.kinds[name].shape
        if name in ("e", "pi"):
            return ("exp", ONE) if name == "e" else ("pi",), "number"
        if name == "I" and self.has_matrices and name not in self.kinds:
            return ("I",), "matrix"
        if (kind := self.kinds.setdefault(name, Kind())).sequence:
            raise self.line.mistake(name, f"is a sequence, so it needs a subscript: {name}[t]")
        return name, kind.shape

    def _factorial(self, tree: Any) -> Term:
        """Adding 0*sqrt(n) leaves it without a value below 0, where the product would be 1."""
        index, n = f"#{self.sums}", self._whole(tree[1])
        self.typed.setdefault(("sqrt", n), self.line.typed(tree))
        product = "prod", index, index, ONE, n
        is_defined = isinstance(n, Fraction) and n >= 0
        return product if is_defined else ("add", product, ("mul", ZERO, ("sqrt", n)))

    def _whole(self, tree: Any) -> Term:
        if is_whole(term := self.of_shape(tree, "number"), self.kinds):
            return term
        reals = [name for name in free_names(term) if not is_whole(name, self.kinds)]
        advice = f"add '{reals[0]} integer' to what is given" if reals else "use floor or ceil"
        raise self.line.mistake(tree, f"must be an integer; {advice}")

    def _added(self, tree: Any, *operands: Any) -> Shaped:
        known = []
        for operand in operands:
            try:
                known.append(self.shaped(operand))
            except ShapeNotKnownError:
                if known == [] and operand is operands[-1]:
                    raise
        (left, right), shape = self._alike(tree, known[0], known[-1])
        return (_SUMS[tree[0]], left, right), shape

    def _alike(self, tree: Any, left: Shaped, right: Shaped) -> tuple[list[Term], Shape]:
        """A 0 takes the shape of the other side."""
        shape = right[1] if left[0] == ZERO else left[1]
        if any(own != shape and term != ZERO for term, own in (left, right)):
            raise self.line.mistake(tree, f"mixes a {left[1]} and a {right[1]}")
        return [term if own == shape else ("zero", shape) for term, own in (left, right)], shape

    def _multiplied(self, tree: Any, left: Shaped, right: Shaped) -> Shaped:
        if left[1] == "number":
            return ("mul", left[0], right[0]), right[1]
        if right[1] == "number":
            return ("mul", right[0], left[0]), left[1]
        if (shape := _PRODUCTS.get((left[1], right[1]))) is None:
            advice = "use dot, outer or transpose"
            raise self.line.mistake(tree, f"multiplies a {left[1]} by a {right[1]}; {advice}")
        product = "matmul", left[0], right[0]
        return ("trace", product) if shape == "number" else product, shape

    def _raised(self, tree: Any, shaped: Shaped, exponent: Term) -> Shaped:
        base, shape = shaped
        if shape == "matrix" and exponent in (-2, -1, 1, 2, 3, 4):
            factors = [("inv", base) if exponent < 0 else base] * abs(int(exponent))
            return reduce(lambda a, b: ("matmul", a, b), factors), shape
        if shape != "number":
            raise self.line.mistake(tree, f"is a power of a {shape}; use transpose, norm or inv")
        if base == ("exp", ONE):
            return ("exp", exponent), shape
        return base[1] if is_call(base, "norm") and exponent == 2 else (
            "pow",
            base,
            exponent,
        ), shape

    def _series(self, operation: str, summand: Any, index: Any, *limits: Any) -> Shaped:
        if not isinstance(index, str) or index in ("e", "pi"):
            raise self.line.mistake(
                index, f"is no name for the index, in {operation}(term, s, 1, T)"
            )
        if self.sums >= MAX_SUMS:
            raise self.line.mistake(summand, f"lies more than {MAX_SUMS} sums deep")
        own = f"#{self.sums}"
        inner = replace(self, indices={**self.indices, index: own}, sums=self.sums + 1)
        first, last = map(self._whole, limits)
        if operation == "prod":
            return ("prod", inner.of_shape(summand, "number"), own, first, last), "number"
        term, shape = inner.shaped(summand)
        total = "sum", term, own, first, last
        # The zero keeps the shape of a sum that is empty.
        return total if shape == "number" else ("add", ("zero", shape), total), shape

    def _mean(self, tree: Any, operand: Any) -> Shaped:
        if not any(kind.random for kind in self.kinds.values()):
            raise self.line.mistake(tree, "needs a random name, declared as in 'X random'")
        if tree[0] == "Pr":
            events: list[Term] = [
                ("holds", c.sign, c.left, c.right) for c in self.comparisons(operand)
            ]
            return ("E", reduce(lambda a, b: ("mul", a, b), events)), "number"
        if tree[0] == "Var":
            term = self.of_shape(operand, "number")
            return ("E", ("pow", ("sub", term, ("E", term)), TWO)), "number"
        term, shape = self.shaped(operand)
        return ("E", term), shape

    def _of_arrays(self, tree: Any) -> Shaped:
        name, first, last = tree[0], tree[1], tree[-1]
        if name in ("trace", "det", "inv"):
            return (name, self.of_shape(first, "matrix")), "matrix" if name == "inv" else "number"
        if name == "outer":
            left, right = (self.of_shape(operand, "vector") for operand in (first, last))
            return ("matmul", left, ("transpose", right)), "matrix"
        term, shape = self.shaped(first)
        if shape == "number":
            advice = "declare its names, as in 'x, y vector'" + ", or use abs" * (name == "norm")
            raise self.line.mistake(first, f"is a number, which {name} does not take; {advice}")
        if name == "transpose":
            return (name, term), _TRANSPOSED[shape]
        if name == "norm" and shape == "matrix":
            return ("norm", ("top", ("matmul", ("transpose", term), term))), "number"
        product = _dot(term, self.of_shape(last, shape))
        return ("norm", product) if name == "norm" else product, "number"


def _dot(left: Term, right: Term) -> Term:
    return "trace", ("matmul", ("transpose", left), right)


def _of_numbers(name: str, x: Term, *others: Term) -> Term:
    up, down = ("exp", x), ("exp", ("neg", x))
    spelled_out = {
        "ln": ("log", x),
        "log2": ("log", x, TWO),
        "log10": ("log", x, Fraction(10)),
        "log1p": ("log", ("add", ONE, x)),
        "ceil": ("neg", ("floor", ("neg", x))),
        "cosh": ("div", ("add", up, down), TWO),
        "sinh": ("div", ("sub", up, down), TWO),
        "tanh": ("div", ("sub", up, down), ("add", up, down)),
    }
    if others:
        return reduce(lambda a, b: (name, a, b), others, x)
    return spelled_out.get(name, (name, x))
