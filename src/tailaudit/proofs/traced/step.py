"""A traced step: a tree of draws and comparisons, with the next state at each of its ends."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from itertools import chain
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, model_validator

from tailaudit.base.errors import InputError
from tailaudit.proofs.process import ConditionError, Frozen
from tailaudit.proofs.traced.tape import BINARY, IN_FLOATS, TIME, Operation, Tape, Term

MOST_LINES = 5000
MOST_PATHS = 1024
Noise = Literal["sign", "uniform", "normal", "bounded", "slope"]


class UnprovableError(ConditionError):
    """The step is of a kind that no route takes. The message says why."""


class End(Frozen):
    """The next value of each state, and of the bounded quantity."""

    node: Literal["end"] = "end"
    state: dict[str, Term]
    quantity: Term


class Fork(Frozen):
    """`yes` if left > right, and otherwise `no`."""

    node: Literal["if"] = "if"
    left: Term
    right: Term
    yes: "Branch"
    no: "Branch"


class Pick(Frozen):
    """One of the options, each as likely as the others."""

    node: Literal["integers"] = "integers"
    options: list["Branch"] = Field(min_length=1)


class Drawn(Frozen):
    """A draw, which the terms in `then` know by its `name`.

    A "bounded" one lies in [-1, 1], and has mean 0 and at most this `variance` given all that came
    before. A "slope" is any number `between` mu and L: a gradient is its argument times one.
    """

    node: Literal["draw"] = "draw"
    noise: Noise
    name: str
    variance: Term = 1.0
    between: tuple[float, float] = (-1.0, 1.0)
    then: "Branch"


class Coin(Frozen):
    """`yes` with this chance. It takes the place of a draw that is only compared with something."""

    node: Literal["coin"] = "coin"
    chance: Term
    yes: "Branch"
    no: "Branch"


Branch = Annotated[End | Fork | Pick | Drawn | Coin, Field(discriminator="node")]


def children(branch: Branch) -> list[Branch]:
    """The branches directly below this one."""
    match branch:
        case Fork() | Coin():
            return [branch.yes, branch.no]
        case Pick():
            return branch.options
        case Drawn():
            return [branch.then]
    return []


def with_children(branch: Branch, change: Callable[[Branch], Branch]) -> Branch:
    """The branch with each of its children changed."""
    below = list(map(change, children(branch)))
    if isinstance(branch, Pick):
        return Pick(options=below)
    names = ["then"] if isinstance(branch, Drawn) else ["yes", "no"]
    return branch.model_copy(update=dict(zip(names, below, strict=False)))


def walk(branch: Branch) -> Iterator[Branch]:
    """This branch and all below it."""
    yield branch
    for child in children(branch):
        yield from walk(child)


def terms(branch: Branch) -> list[Term]:
    """Those that this branch reads itself."""
    if isinstance(branch, End):
        return [*branch.state.values(), branch.quantity]
    return [getattr(branch, name) for name in _TERMS if hasattr(branch, name)]


def with_terms(branch: Branch, change: Callable[[Term], Term]) -> Branch:
    """The whole tree, with each term changed."""
    if isinstance(branch, End):
        state = {name: change(term) for name, term in branch.state.items()}
        return branch.model_copy(update={"state": state, "quantity": change(branch.quantity)})
    own = {name: change(getattr(branch, name)) for name in _TERMS if hasattr(branch, name)}
    return with_children(branch.model_copy(update=own), lambda child: with_terms(child, change))


def replaced(branch: Branch, tape: Tape, name: str, value: Term) -> Branch:
    """The whole tree, with this value in place of a draw."""
    return with_terms(branch, lambda term: tape.copied(term, tape, **{name: value}))


def terms_below(branch: Branch) -> list[Term]:
    """All that the tree reads."""
    return [term for each in walk(branch) for term in terms(each)]


def inputs_below(branch: Branch, tape: Tape) -> frozenset[str]:
    """The names on which anything in the tree depends."""
    return tape.inputs(*terms_below(branch))


_TERMS = "left", "right", "variance", "chance"


class TracedStep(Frozen):
    """All of a dynamic that its `quantity` depends on. `name` and `parameters` say which it is.

    A state starts at `start`, or anywhere from there up to `start_to`. What depends on t alone is
    the double that Python computes. All other arithmetic is exact.
    """

    name: str
    parameters: dict[str, bool | int | float | str] = Field(default={})
    quantity: str
    start: dict[str, float]
    start_to: dict[str, float] = Field(default={})
    lines: dict[str, Operation] = Field(max_length=MOST_LINES)
    tree: Branch

    @cached_property
    def tape(self) -> Tape:
        return Tape(self.lines)

    @cached_property
    def clocks(self) -> frozenset[str]:
        """`TIME`, and the states that it alone determines, such as a counter."""
        clocks = frozenset({TIME, *self.start} - set(self.start_to))
        while True:
            random = {n for n in clocks - {TIME} if self._course(self.tree, n, clocks) is None}
            if not random:
                return clocks
            clocks -= random

    @property
    def states(self) -> list[str]:
        """The random states that feed back."""
        return [name for name in self.start if name not in self.clocks]

    def draws(self, *kinds: Noise) -> list[Drawn]:
        """Those of these kinds, on any path."""
        return [b for b in walk(self.tree) if isinstance(b, Drawn) and b.noise in kinds]

    @property
    def start_ranges(self) -> dict[str, tuple[float, float]]:
        """Of the states that start anywhere in a range."""
        return {name: (self.start[name], high) for name, high in self.start_to.items()}

    def starting(self, ranges: Mapping[str, tuple[float, float]]) -> "TracedStep":
        """The same step, from anywhere in these ranges of its states."""
        for name, (low, high) in ranges.items():
            if name not in self.start:
                known = ", ".join(self.start) or "none"
                raise InputError(f"{name!r} is no state that feeds back; those are: {known}")
            if not low <= high:
                raise InputError(f"the range of {name} ends before it starts")
        start = self.start | {name: low for name, (low, _) in ranges.items()}
        return self._with(start=start, start_to={name: high for name, (_, high) in ranges.items()})

    def on_function(self, left: float, right: float) -> "TracedStep":
        """With each slope at these shares of its range, left and right of 0."""
        tape = Tape(self.lines)

        def fixed(branch: Branch) -> Branch:
            branch = with_children(branch, fixed)
            if not isinstance(branch, Drawn) or branch.noise != "slope":
                return branch
            (mu, L), name = branch.between, branch.name
            lines = (line for term in terms_below(branch) for line in tape.needed(term))
            x = next(tape.lines[line][-1] for line in lines if tape.lines[line][1] == name)
            yes, no = (replaced(branch.then, tape, name, mu + s * (L - mu)) for s in (right, left))
            return yes if left == right else Fork(left=x, right=0.0, yes=yes, no=no)

        return self._with(tree=fixed(self.tree), lines=tape.lines)

    def schedule(self, horizon: int) -> dict[str, np.ndarray]:
        """What each clock shows as step t begins, at the index t - 1."""
        now, rows = {name: self.start[name] for name in self.clocks - {TIME}}, []
        with np.errstate(all="ignore"):
            for t in range(1, horizon + 1):
                rows.append(now | {TIME: float(t)})
                if now:
                    end = self._any_end(known := dict(rows[-1]))
                    now = {name: self.tape.value(end.state[name], known) for name in now}
        return {name: np.array([row[name] for row in rows], float) for name in self.clocks}

    def timed(self, horizon: int) -> dict[str, Any]:
        """The `schedule`, and the value of each line that depends on nothing else."""
        known: dict[str, Any] = self.schedule(horizon)
        with np.errstate(all="ignore"):
            for name in self.lines:
                if self.tape.inputs(name) <= self.clocks:
                    self.tape.value(name, known)
        return known

    def _with(self, **changed: Any) -> "TracedStep":
        """A `model_copy` would keep what is cached."""
        return TracedStep(
            **{name: getattr(self, name) for name in TracedStep.model_fields} | changed
        )

    def _any_end(self, known: dict[str, Any]) -> End:
        """One that the clocks allow."""
        branch, tape = self.tree, self.tape
        while not isinstance(branch, End):
            if isinstance(branch, Fork) and tape.inputs(branch.left, branch.right) <= self.clocks:
                is_above = tape.value(branch.left, known) > tape.value(branch.right, known)
                branch = branch.yes if is_above else branch.no
            else:
                branch = children(branch)[0]
        return branch

    def _course(self, branch: Branch, name: str, clocks: frozenset[str]) -> object:
        """How the clocks determine this state's next value, or None if they do not."""
        if isinstance(branch, End):
            return branch.state[name] if self.tape.inputs(branch.state[name]) <= clocks else None
        first, *others = (self._course(child, name, clocks) for child in children(branch))
        if first is None or None in others:
            return None
        if all(other == first for other in others):
            return first
        is_timed = isinstance(branch, Fork) and self.tape.inputs(*terms(branch)) <= clocks
        return (*terms(branch), first, *others) if is_timed else None

    @model_validator(mode="after")
    def _is_well_formed(self) -> "TracedStep":
        """A checker relies on this, and a file may hold anything."""
        if not all(
            re.fullmatch(r"\w+(\[[\d, ]+\])?", name) for name in (*self.start, self.quantity)
        ):
            raise ValueError("a state has a name that no dynamic gives")
        if not f"{self.name}{''.join(map(str, chain(*self.parameters.items())))}".isprintable():
            raise ValueError("its name or a parameter cannot be printed")
        if any(not self.start.get(name, np.inf) <= high for name, high in self.start_to.items()):
            raise ValueError("a range of starting values is empty")
        for index, (name, (operation, *operands)) in enumerate(self.lines.items()):
            if operation not in IN_FLOATS or len(operands) != 1 + (operation in BINARY):
                raise ValueError(f"line {index} has no known operation")
            uses = [int(x[1:]) for x in operands if isinstance(x, str) and x.startswith("#")]
            if name != f"#{index}" or not all(0 <= used < index for used in uses):
                raise ValueError(f"line {index} is out of order")
        if sum(isinstance(branch, End) for branch in walk(self.tree)) > MOST_PATHS:
            raise ValueError(f"it has more than {MOST_PATHS} paths")
        self._require_known(self.tree, {TIME, *self.start})
        return self

    def _require_known(self, branch: Branch, known: set[str]) -> None:
        if not self.tape.inputs(*terms(branch)) <= known:
            raise ValueError("it uses a name before that has a value")
        if isinstance(branch, End) and branch.state.keys() != self.start.keys():
            raise ValueError("a path does not end with every state")
        if isinstance(branch, Coin):
            raise ValueError("it holds a coin, which only a checker may derive")
        if isinstance(branch, Drawn):
            low, high = branch.between
            is_usual = low <= high if branch.noise == "slope" else (low, high) == (-1, 1)
            if branch.name in known or not (is_usual and re.fullmatch(r"@[a-z]+\d+", branch.name)):
                raise ValueError("a draw has a wrong name or range")
            known = known | {branch.name}
        for child in children(branch):
            self._require_known(child, known)
