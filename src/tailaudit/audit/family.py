"""All the instances that a theorem speaks of."""

import inspect
import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from tailaudit.audit.scope import parameters_in_words
from tailaudit.base.conditions import Conditions
from tailaudit.base.errors import InputError
from tailaudit.base.formula import Formula, expanded
from tailaudit.simulation.dynamic import Dynamic
from tailaudit.simulation.functions import FUNCTIONS
from tailaudit.simulation.limits import LONGEST_HORIZON
from tailaudit.simulation.one_run import CompiledDynamic

Value = float | int | bool | str


@dataclass(frozen=True)
class Whole:
    """The whole numbers from `low` to `high`, as a range for a `Family` to search."""

    low: int
    high: int


@dataclass(frozen=True)
class Member:
    """One instance of a family, with the horizon and the delta that it is built for."""

    parameters: Mapping[str, Value]
    T: int
    delta: float

    @property
    def values(self) -> dict[str, Any]:
        return {**self.parameters, "T": self.T, "delta": self.delta}


class Family:
    """The instances `make(**parameters)`, where `make` returns a dynamic. A class will do.

    A number or a word is fixed, each value of a list is tried, and a tuple (low, high) is searched,
    its ends and its small decades included. `Whole(low, high)` is searched in whole numbers. `make`
    also gets T and delta if it names them.
    `assume` keeps the instances that meet the theorem's hypotheses. It is comparisons joined by
    "and", as in "p > 0 and k <= T", or a function of the parameters that it names.
    """

    def __init__(
        self,
        make: Callable[..., Dynamic],
        assume: str | Callable[..., bool] | None = None,
        **parameters: Any,
    ) -> None:
        if not callable(make) or isinstance(make, Dynamic):
            raise InputError("a Family starts with a class or a function that makes a dynamic")
        self.make, self.assume, self.names = make, assume, list(parameters)
        self.fixed: dict[str, Value] = {}
        self.listed: dict[str, list[Value]] = {}
        self.ranges: dict[str, tuple[float, float]] = {}
        #: The listed parameter that picks the function behind `draw.gradient`, if there is one.
        self.function_parameter: str | None = None
        #: The formulas that give an instance its "horizon" and its "first_step", where any do.
        self.steps: dict[str, Formula] = {}
        for name, given in parameters.items():
            self._add(name, given)
        self.tuned_to = {"T", "delta"} & named_by(make)
        try:
            inspect.signature(make).bind(**dict.fromkeys([*self.names, *self.tuned_to]))
        except TypeError as error:
            raise InputError(f"the family's parameters do not fit its function: {error}") from None
        self._conditions = Conditions("" if callable(assume) else assume or "", None)
        if callable(assume) and (unknown := named_by(assume) - {*self.names, "T", "delta"}):
            raise InputError(f"assume names '{min(unknown)}', which is no parameter")

    @classmethod
    def of(cls, given: "Dynamic | Family") -> "Family":
        """A single dynamic is a family of one."""
        return given if isinstance(given, Family) else cls(lambda: given)

    def with_definitions(self, definitions: Mapping[str, str], given: str = "") -> "Family":
        """As a study with these definitions reads it, and with further conditions if `given`."""
        if twice := set(definitions) & set(self.names):
            raise InputError(f"{min(twice)} is both a definition and a parameter; rename one")
        texts = ["" if callable(self.assume) else self.assume, given]
        text = expanded(" and ".join(filter(None, texts)), definitions)
        family = copy(self)
        family._conditions = Conditions(text, [*self.numbers, "T", "delta"])
        return family

    def with_step(self, name: str, text: str) -> "Family":
        """With a formula for each instance's "horizon" or "first_step", which is rounded up."""
        formula = Formula(text, [*self.numbers, "delta", *["T"] * (name != "horizon")])
        family = copy(self)
        family.steps = self.steps | {name: formula.with_tree(("ceil", formula.tree))}
        return family

    def with_functions(self, taken: Iterable[str] = ()) -> "Family":
        """Each instance on each of `FUNCTIONS`, by a parameter whose name is not `taken`."""
        family, name, taken = copy(self), "function", {*taken, *self.names}
        while name in taken:
            name = f"gradient_{name}"
        family.function_parameter, family.names = name, [*self.names, name]
        family.listed = self.listed | {name: list(FUNCTIONS)}
        return family

    def without_functions(self) -> "Family":
        """With only the parameters that the user gave."""
        family, added = copy(self), self.function_parameter
        family.function_parameter, family.names = None, [n for n in self.names if n != added]
        family.listed = {name: values for name, values in self.listed.items() if name != added}
        return family

    def function_of(self, member: Member) -> str:
        """The name of the function on which this instance takes its gradients."""
        return str(member.parameters.get(self.function_parameter or "", "flat"))

    @property
    def assumed_names(self) -> set[str]:
        """The names on which it depends whether an instance is admitted."""
        return self._conditions.names | (named_by(self.assume) if callable(self.assume) else set())

    @property
    def differs_by_delta(self) -> bool:
        """Whether two deltas need instances of their own."""
        timed_by = (name for formula in self.steps.values() for name in formula.names)
        return "delta" in {*self.tuned_to, *self.assumed_names, *timed_by}

    @property
    def numbers(self) -> list[str]:
        """The parameters that a formula may name."""
        values = {name: [value] for name, value in self.fixed.items()} | self.listed
        words = {name for name in values if any(isinstance(value, str) for value in values[name])}
        return [name for name in self.names if name not in words]

    @property
    def whole(self) -> list[str]:
        """The ranges of whole numbers. Only their ends are ints."""
        return [name for name, (low, _) in self.ranges.items() if isinstance(low, int)]

    def cells(self) -> Iterator[dict[str, Value]]:
        """Every combination of the listed values."""
        for values in itertools.product(*self.listed.values()):
            yield dict(zip(self.listed, values, strict=True))

    def member(self, chosen: Mapping[str, Value], T: int, delta: float) -> Member:
        """`chosen` holds the listed and the searched parameters. A formula's horizon replaces T."""
        values = {**self.fixed, **chosen}
        parameters = {name: values[name] for name in self.names}
        if horizon := self.steps.get("horizon"):
            found = np.nan_to_num(horizon(**parameters, delta=delta), nan=np.inf)
            T = int(np.clip(found, 1, LONGEST_HORIZON + 1))
        return Member(parameters, T, delta)

    def first_step(self, member: Member) -> int:
        """By its formula, or else 1."""
        if (formula := self.steps.get("first_step")) is None:
            return 1
        if np.isnan(step := formula(**member.values)):
            raise InputError("first_step is no number here; leave the instance out with assume")
        return int(np.clip(step, 1, member.T + 1))

    def admits(self, member: Member) -> bool:
        """Whether it meets the assumption, and its first step comes by its horizon."""
        values = member.values
        if not self._conditions.hold(values):
            return False
        if callable(assume := self.assume) and not assume(
            **{n: values[n] for n in named_by(assume)}
        ):
            return False
        if "horizon" in self.steps and member.T > LONGEST_HORIZON:
            where = parameters_in_words({**member.parameters, "delta": member.delta})
            raise InputError(
                f"at {where} the horizon is no number up to {LONGEST_HORIZON:.0e}; leave the "
                "instance out with assume"
            )
        return self.first_step(member) <= member.T

    def holds(self, member: Member) -> bool:
        """Whether it belongs to the family, wherever it came from."""
        given: Mapping[str, Any] = member.parameters
        return (
            set(given) == set(self.names)
            and all(given[name] == value for name, value in self.fixed.items())
            and all(given[name] in values for name, values in self.listed.items())
            and all(low <= given[name] <= high for name, (low, high) in self.ranges.items())
            and all(float(given[name]).is_integer() for name in self.whole)
            and member == self.member(given, member.T, member.delta)
            and self.admits(member)
        )

    def name_of(self, member: Member) -> str:
        """What the instance is built from, in words; empty for a single dynamic."""
        names = [*self.names, *sorted(self.tuned_to)]
        return parameters_in_words({name: member.values[name] for name in names})

    def build(self, member: Member) -> Dynamic:
        tuning = {name: member.values[name] for name in self.tuned_to}
        # A stored result may spell a whole number as 3.0.
        whole = {name: int(member.parameters[name]) for name in self.whole}
        own = {n: value for n, value in member.parameters.items() if n != self.function_parameter}
        dynamic = self.make(**own | whole, **tuning)
        if not isinstance(dynamic, Dynamic):
            kind = type(dynamic).__name__
            raise InputError(f"the family's function must return a dynamic, and returns a {kind}")
        if self.function_parameter and isinstance(dynamic, CompiledDynamic):
            return CompiledDynamic.on_function(dynamic, self.function_of(member))
        return dynamic

    def _add(self, name: str, given: Any) -> None:
        if name in ("t", "T", "delta"):
            raise InputError(
                f"{name} cannot be a parameter; the study's horizon and deltas give T and delta "
                "to a function that names them"
            )
        if isinstance(given, tuple | Whole):
            ends = _ends(name, given)
            if ends[0] > ends[1]:
                raise InputError(f"the family is empty: the range of {name} ends before it starts")
            if ends[0] == ends[1]:
                self.fixed[name] = ends[0]
            else:
                self.ranges[name] = ends[0], ends[1]
        elif isinstance(given, list | range | np.ndarray):
            if not len(given):
                raise InputError(f"the family is empty: {name} lists no value")
            self.listed[name] = list(dict.fromkeys(_value(name, value) for value in given))
        else:
            self.fixed[name] = _value(name, given)


def _ends(name: str, given: tuple | Whole) -> list[float]:
    typed = (given.low, given.high) if isinstance(given, Whole) else given
    ends = [float(end) for end in typed if isinstance(end, Real) and math.isfinite(end)]
    if len(ends) != 2 or len(typed) != 2:
        raise InputError(
            f"{name}={given!r} is no range; write two finite numbers (low, high), or a "
            "list [...] of values to try"
        )
    if not isinstance(given, Whole):
        return ends
    if not all(end.is_integer() and abs(end) <= 1e12 for end in ends):
        raise InputError(f"the ends of {name}={given!r} must be whole numbers of up to 1e12")
    return list(map(int, ends))


def named_by(function: Callable[..., Any]) -> set[str]:
    """The arguments that a function takes by name."""
    arguments = inspect.signature(function).parameters.values()
    return {a.name for a in arguments if a.kind in (a.POSITIONAL_OR_KEYWORD, a.KEYWORD_ONLY)}


def _value(name: str, given: Any) -> Value:
    """As a result can store it."""
    if isinstance(given, str | bool):
        return given
    if isinstance(given, Real) and math.isfinite(given):
        return int(given) if isinstance(given, Integral) else float(given)
    raise InputError(
        f"a value of {name} is {' '.join(repr(given).split())[:40]}; it must be a finite number "
        "or a word, from which the family's function can build the rest"
    )
