"""Read a traced step as exact linear forms. The quadratic route's checker relies on this.

The coordinates of a step are the number 1 if `has_constant`, the random states as the step begins,
and then its draws in order. In more dimensions each is a vector, and a product is an inner product.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat

from tailaudit.proofs.traced.step import Drawn, End, Fork, Pick, TracedStep, UnprovableError, walk
from tailaudit.proofs.traced.tape import IN_FLOATS, TIME, Term

#: Variances of the noises that get the Gaussian formula. The others have norm at most 1.
SUB_GAUSSIAN = {"normal": fmpq(1), "uniform": fmpq(1, 12)}
_NO_SQUARES = "the quantity is neither a sum of squares of linear terms nor the root of one"


@dataclass(frozen=True)
class LinearStep:
    """One step, in terms of the row z of its coordinates.

    The next state is `update` z'. The quantity is z `squares` z', or its root if `is_root`.
    A draw is the name of a noise, whose mean is 0, or else a row y over the coordinates before it.
    Then it is the w in a gradient (L + mu)/2 y + (L - mu)/2 w, and |w| <= |y|.
    """

    update: fmpq_mat
    draws: list[str | fmpq_mat]
    squares: fmpq_mat
    is_root: bool


def linear_steps(step: TracedStep, last: int) -> list[LinearStep]:
    """Steps 1 to `last`. The cause in an `UnprovableError` can follow "it is not linear: "."""
    if step.start_to:
        raise UnprovableError("it starts anywhere in a range")
    steps = _read_so_far(step.model_dump_json())
    if len(steps) < last:
        schedule, is_affine = step.schedule(last), has_constant(step)
        with np.errstate(all="ignore"):
            for index in range(len(steps), last):
                clocks = {name: float(values[index]) for name, values in schedule.items()}
                steps.append(_StepReader(step, clocks, is_affine).read())
    return steps[:last]


def first_state(step: TracedStep) -> list[float]:
    """The coordinates at t = 0."""
    return [1.0] * has_constant(step) + [step.start[name] for name in step.states]


def has_constant(step: TracedStep) -> bool:
    """Whether something that is not random stands where a linear form does."""

    def is_random(term: Term) -> bool:
        return not step.tape.inputs(term) <= step.clocks

    slopes = {draw.name for draw in step.draws("slope")}
    forms: list[Term] = []
    for name, (operation, *operands) in step.lines.items():
        if (operation in ("add", "sub") and is_random(name)) or slopes.intersection(operands):
            forms += operands
    for end in walk(step.tree):
        if isinstance(end, End):
            forms += [end.quantity, *(end.state[name] for name in step.states)]
    is_written = any(term != 0 and not is_random(term) for term in forms)
    return is_written or bool(step.draws("uniform")) or not step.states


def is_dimension_free(step: TracedStep) -> bool:
    """Whether a bound holds for vectors too, with the start and constants along one unit vector."""
    has_picks = any(isinstance(branch, Pick) for branch in walk(step.tree))
    return not (has_picks or step.draws("sign", *SUB_GAUSSIAN))  # type: ignore[arg-type]


def as_rational(number: float) -> fmpq:
    """The exact value of a double."""
    return fmpq(*float(number).as_integer_ratio())


def is_semidefinite(symmetric: fmpq_mat) -> bool:
    """No eigenvalue is negative just when det(x + M) has no negative coefficient."""
    return all(coefficient >= 0 for coefficient in (-symmetric).charpoly().numer().coeffs())


@lru_cache(maxsize=4)
def _read_so_far(step_as_json: str) -> list[LinearStep]:
    return []


@dataclass(frozen=True)
class _Random:
    """A "form" is a row. For "squares" and their "root" it is a symmetric matrix."""

    kind: str
    matrix: fmpq_mat


class _StepReader:
    """Takes one step. A value is a float if only the clocks decide it, and a slope is its draw."""

    def __init__(self, step: TracedStep, clocks: dict[str, float], is_affine: bool) -> None:
        self._step, self._is_affine, self._t = step, is_affine, int(clocks[TIME])
        self._known: dict[str, Any] = dict(clocks)
        self._draws: list[Drawn] = []
        self._end = self._follow_clocks()
        names = [*step.states, *(draw.name for draw in self._draws)]
        self._places = {name: place for place, name in enumerate(names, int(is_affine))}
        self._size = len(names) + is_affine
        self._points: dict[str, fmpq_mat] = {}

    def read(self) -> LinearStep:
        for name, place in self._places.items():
            self._known[name] = _Random("form", self._unit(place))
        for draw in self._draws:
            if draw.noise == "slope":
                self._known[draw.name] = draw
            elif draw.noise == "uniform":
                self._known[draw.name] = self._sum(self._known[draw.name], 0.5)
        rows = [self._unit(0)] * self._is_affine
        rows += [self._form(self._value(self._end.state[name])) for name in self._step.states]
        quantity = self._value(self._end.quantity)
        is_root = isinstance(quantity, _Random) and quantity.kind == "root"
        squares = quantity.matrix if is_root else self._squares(quantity)
        if not is_semidefinite(squares):
            raise UnprovableError(_NO_SQUARES)
        draws = [
            self._points.get(draw.name, fmpq_mat(1, self._places[draw.name]))
            if draw.noise == "slope"
            else draw.noise
            for draw in self._draws
        ]
        return LinearStep(fmpq_mat([row.entries() for row in rows]), draws, squares, is_root)

    def _follow_clocks(self) -> End:
        branch, step = self._step.tree, self._step
        while not isinstance(branch, End):
            if isinstance(branch, Drawn):
                self._draws.append(branch)
                branch = branch.then
            elif not isinstance(branch, Fork):
                raise UnprovableError("it draws an integer")
            elif step.tape.inputs(branch.left, branch.right) <= step.clocks:
                left, right = (self._exact(self._value(x)) for x in (branch.left, branch.right))
                branch = branch.yes if left > right else branch.no
            else:
                raise UnprovableError("it compares a random number")
        return branch

    def _value(self, term: Term) -> Any:
        return self._step.tape.value(term, self._known, self._apply)

    def _apply(self, operation: str, *operands: Any) -> Any:
        if all(isinstance(operand, float) for operand in operands):
            return IN_FLOATS[operation](*operands)
        match operation, *operands:
            case ("mul", Drawn() as slope, y) | ("mul", y, Drawn() as slope):
                return self._gradient(slope, self._form(y))
            case (_, Drawn(), *_) | (_, _, Drawn()):
                raise UnprovableError("it uses a slope outside a gradient")
            case "add", x, y:
                return self._sum(x, y)
            case "sub", x, y:
                return self._sum(x, self._apply("neg", y))
            case "neg", x:
                return self._scaled(x, fmpq(-1))
            case ("mul", x, float(factor)) | ("mul", float(factor), x):
                return self._scaled(x, self._exact(factor))
            case "div", x, float(divisor):
                if divisor == 0:
                    raise UnprovableError(f"step {self._t} divides by 0")
                return self._scaled(x, 1 / self._exact(divisor))
            case "mul", x, y:
                return _Random("squares", self._product(self._form(x), self._form(y)))
            case "pow", _Random("root", squares), 2.0:
                return _Random("squares", squares)
            case "pow", x, 2.0:
                return self._apply("mul", x, x)
            case "abs", _Random("form", row):
                return _Random("root", self._product(row, row))
            case ("sqrt", _Random("squares", squares)) | ("pow", _Random("squares", squares), 0.5):
                if not is_semidefinite(squares):
                    raise UnprovableError(_NO_SQUARES)
                return _Random("root", squares)
        raise UnprovableError(f"it applies `{operation}` to a random number")

    def _gradient(self, slope: Drawn, y: fmpq_mat) -> _Random:
        place, entries = self._places[slope.name], y.entries()
        if slope.name in self._points or any(entries[place:]):
            raise UnprovableError("it uses a slope outside a gradient")
        self._points[slope.name] = fmpq_mat([entries[:place]])
        mu, L = map(self._exact, slope.between)
        return _Random("form", y * ((L + mu) / 2) + self._unit(place) * ((L - mu) / 2))

    def _sum(self, x: Any, y: Any) -> _Random:
        if any(isinstance(each, _Random) and each.kind == "squares" for each in (x, y)):
            return _Random("squares", self._squares(x) + self._squares(y))
        return _Random("form", self._form(x) + self._form(y))

    def _scaled(self, x: Any, factor: fmpq) -> _Random:
        if x.kind == "root" and factor < 0:
            raise UnprovableError("it takes the negative of a root or of an absolute value")
        return _Random(x.kind, x.matrix * (factor**2 if x.kind == "root" else factor))

    def _form(self, x: Any) -> fmpq_mat:
        if isinstance(x, float) and (self._is_affine or x == 0):
            return self._unit(0) * self._exact(x)
        if isinstance(x, _Random) and x.kind == "form":
            return x.matrix
        raise UnprovableError("it goes on from a product, a root or a size of random numbers")

    def _squares(self, x: Any) -> fmpq_mat:
        if isinstance(x, float):
            return self._product(self._form(x), self._unit(0))
        if isinstance(x, _Random) and x.kind == "squares":
            return x.matrix
        raise UnprovableError(_NO_SQUARES)

    def _product(self, x: fmpq_mat, y: fmpq_mat) -> fmpq_mat:
        return (x.transpose() * y + y.transpose() * x) / 2

    def _unit(self, place: int) -> fmpq_mat:
        row = fmpq_mat(1, self._size)
        row[0, place] = 1
        return row

    def _exact(self, number: float) -> fmpq:
        if not math.isfinite(number):
            raise UnprovableError(f"step {self._t} computes with an infinite number or a NaN")
        return as_rational(number)
