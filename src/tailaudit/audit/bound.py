"""A bound: a formula, and the event in which a quantity is held against it."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from fractions import Fraction
from numbers import Real
from typing import Any, Literal, get_args

import numpy as np

from tailaudit.base.conditions import Conditions
from tailaudit.base.errors import InputError
from tailaudit.base.formula import Formula
from tailaudit.tails.tally import Claimed
from tailaudit.tails.terms import Terms

_EVENTS = get_args(Claimed)
# The limits proper are in simulation/limits.py, which also says what a request would cost.
_LARGEST_COUNT = 1e30


@dataclass(frozen=True)
class Bound:
    """The claim Pr[quantity > formula] < delta, at the steps from `first_step` on.

    `formula` is arithmetic in t, delta, the horizon T, the `constants`, the study's parameters and
    definitions, and whatever its dynamic observes; or else a function of an array t and delta.

    The `event` "each" makes a separate claim for each step, with T read as t. "last" is the same,
    except that a formula which names T is judged at t = T alone. "uniform" is that the bound is
    crossed at any step. "always" says that no run ever crosses it. "mean" says that
    E quantity <= formula, at the steps that "last" would judge.

    On the `side` "lower" the quantity is at least the formula, and crosses by falling below it.
    With `stop`, each run is judged once, at the first step at which the observed quantity of that
    name is positive; the quantity "t" is then that step itself. `first_step` may be a formula in T,
    delta and the parameters, which is rounded up.

    Results speak of the first of the `constants`. None for its value means "for some constant".
    `given` holds conditions on delta and the parameters, as in "delta <= 1/e". Without `strict`
    the chance may equal delta.

    Runs can support but not refute a bound that holds `eventually`, which is for every large enough
    t; or `for_some` choice that the study fixes, such as "learning rate"; or that is `stronger`
    than the paper's in the way that this sentence says.
    """

    formula: str | Callable[..., np.ndarray]
    _: KW_ONLY
    event: Claimed = None  # type: ignore[assignment]
    side: Literal["upper", "lower"] = "upper"
    stop: str = ""
    title: str = ""
    first_step: int | str = 1
    quantity: str = "X"
    constants: Mapping[str, float | None] = field(default_factory=dict)
    given: str = ""
    strict: bool = True
    eventually: bool = False
    for_some: str = ""
    stronger: str = ""

    def __post_init__(self) -> None:
        if not callable(self.formula):
            Formula(str(self.formula), None)
        elif self.constants:
            raise InputError("a bound that is a function takes no constants")
        if self.event is None:
            if not self.stop:
                raise InputError(f'a Bound needs event="last" or another of {", ".join(_EVENTS)}')
            object.__setattr__(self, "event", "last")
        if self.side not in ("upper", "lower"):
            raise InputError(f'side must be "upper" or "lower", not {self.side!r}')
        if self.event not in _EVENTS:
            raise InputError(f"event must be one of {', '.join(_EVENTS)}, not {self.event!r}")
        object.__setattr__(self, "first_step", read_step("first_step", self.first_step))
        if self.stop and self.first_step != 1:
            raise InputError("a Bound with stop= judges a run where it stops, so has no first_step")
        if not isinstance(self.quantity, str):
            raise InputError("quantity must be the name of something that the dynamic observes")
        if not isinstance(self.constants, Mapping):
            raise InputError('constants must map names to numbers, as in {"c": 624} or {"C": None}')
        for name, value in self.constants.items():
            if value is not None and not (isinstance(value, Real) and 0 < float(value) < 1e50):
                raise InputError(f"the constant {name} must be a positive number or None")
        if list(self.constants.values()).count(None) > 1:
            raise InputError("only one constant can be None; give the same name to all of them")
        numbers = {name: value and float(value) for name, value in self.constants.items()}
        object.__setattr__(self, "constants", numbers)
        require_text(self, "stop", "given", "for_some", "stronger")
        if "t" in Conditions(self.given, None).names:
            raise InputError("given cannot name t; start the bound later with first_step")

    @property
    def can_refute(self) -> bool:
        """Whether runs that break the formula show the statement to be false."""
        return not (self.eventually or self.for_some or self.stronger)

    @property
    def judged_event(self) -> Claimed:
        """At a stop there is one step to judge, so the events of a tail are all "last"."""
        return "last" if self.stop and self.event not in ("mean", "always") else self.event

    def plain_first_step(self, user: str) -> int:
        """Its first step, for a `user` that takes only upper bounds from a fixed step on."""
        if self.side == "lower" or self.stop or isinstance(self.first_step, str):
            raise InputError(
                f'{user} takes no bound with side="lower", stop= or a formula for first_step'
            )
        return self.first_step

    def at(self, **values: object) -> np.ndarray:
        """The formula's value, with its constants, for these values of its other names."""
        return self._parsed(**self.constants, **values)  # type: ignore[arg-type]

    def enclose(self, **values: Any) -> Any:
        """A flint interval around that value, for a witness."""
        return self._parsed.enclose(**{n: str(c) for n, c in self.constants.items()}, **values)

    def symbolic(self, **values: Any) -> Any:
        """That value in SymPy, for a proof."""
        exact = {name: Fraction(str(value)) for name, value in self.constants.items()}
        return self._parsed.symbolic(**exact, **values)

    @property
    def constant(self) -> float:
        """The first of its `constants`, or else the number in front of its formula, or else 1."""
        return Terms.of(self._parsed, self.constants).constant or 1.0

    @property
    def _parsed(self) -> Formula:
        if callable(self.formula):
            raise InputError("a Bound that is a function can only be sampled; type its formula")
        return Formula(str(self.formula), None)


def require_text(owner: object, *fields: str) -> None:
    """Refuses any of these fields that is not a string."""
    for name in fields:
        if not isinstance(getattr(owner, name), str):
            raise InputError(f"a {type(owner).__name__}'s {name} must be one text in quotes")


def read_step(name: str, value: object) -> int | str:
    """A number of steps, or a formula for one. A formula that names nothing is worked out."""
    if not isinstance(value, str):
        return whole_count(name, value)
    if "t" in (names := Formula(value, None).names):
        raise InputError(f"the formula for {name} cannot name t")
    return value if names else whole_count(name, float(Formula(f"ceil({value})", None)()))


def whole_count(name: str, value: object) -> int:
    """Accepts 1e4 for 10000."""
    if not isinstance(value, Real) or not 1 <= float(value) <= _LARGEST_COUNT or float(value) % 1:
        raise InputError(f"{name} must be a whole number from 1 to 1e30, not {value!r}")
    return int(float(value))
