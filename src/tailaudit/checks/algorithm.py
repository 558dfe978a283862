"""An algorithm as the commands `tail`, `check --dynamic` and `certify` know it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from tailaudit.base.errors import InputError
from tailaudit.simulation.dynamic import Dynamic
from tailaudit.tails.curves import Curve

if TYPE_CHECKING:
    from tailaudit.checks.certified.record import Certified

T = TypeVar("T")


@dataclass(frozen=True)
class Instance:
    """A dynamic, the same sabotaged as a `control`, and what holds surely at each step.

    A typed bound may name its `parameters`. One that leaves out a parameter in `needs` is taken
    to be for the value 1, which this instance does not meet. `forces(shape, first_step, horizon,
    delta)` is a multiple of `shape` that the instance is known to cross with probability delta.
    """

    dynamic: Dynamic
    control: Dynamic | None = None
    sure: Curve = lambda t: np.full(t.shape, np.inf)
    parameters: Mapping[str, float] = field(default_factory=dict)
    needs: Sequence[str] = ()
    forces: Callable[[Curve, int, int, float], float] | None = None


@dataclass(frozen=True, kw_only=True)
class Algorithm:
    """An algorithm as the commands know it. The `ALGORITHM` of a module called algorithm.py.

    Each of `instances` is a function of the horizon and delta that gives an `Instance`, and
    `on_rows` makes one from a data file's rows, which come first. With `schedules` they also take
    `schedule=NAME`. `check` tries the `hardest`, or all, up to `horizon`; if the algorithm is
    `tuned_to_horizon`, it judges a last iterate only there. Without `certified`, `certify` proves
    a bound on the `quantity` from an instance's step.
    """

    name: str
    instances: Mapping[str, Callable[..., Instance]]
    on_rows: Callable[..., Instance] | None = None
    schedules: Sequence[str] = ()
    hardest: Sequence[str] = ()
    horizon: int = 10_000
    tuned_to_horizon: bool = False
    certified: "Certified | None" = None
    quantity: str = "X"

    def member(
        self, given: Mapping[str, Any], horizon: int, delta: float
    ) -> tuple[Dynamic, Mapping[str, Any]]:
        """The dynamic that these parameters choose, and all the parameters that say which it is."""
        if other := set(given) - {"instance"}:
            raise InputError(f"{self.name} has no parameter {min(other)!r}; give --instance")
        return self.instance(given.get("instance"), horizon, delta).dynamic, given

    def instance(
        self, name: str | None, horizon: int, delta: float, schedule: str | None = None
    ) -> Instance:
        """The instance of this name or data file. The name of an only one may be left out."""
        if schedule and not self.schedules:
            raise InputError(f"{self.name} has no choice of schedule")
        if name is None and len(self.instances) > 1:
            raise InputError(f"give --instance: {self.name} has {', '.join(self.instances)}")
        name = name or next(iter(self.instances))
        if self.on_rows and name.lower() not in self.instances and Path(name).is_file():
            from tailaudit.base.data_options import Layout, Preparation
            from tailaudit.data.prepare import load_dataset

            rows = load_dataset(Path(name), Layout(), Preparation()).matrix
            build: Callable[..., Instance] = partial(self.on_rows, rows)
        else:
            build = choose(f"{self.name} instance", name, self.instances)
        if not self.schedules:
            return build(horizon, delta)
        names = {known: known for known in self.schedules}
        return build(
            horizon, delta, schedule=choose("schedule", schedule or self.schedules[0], names)
        )


def choose(what: str, name: str, choices: Mapping[str, T]) -> T:
    """The choice that a user typed, in any case."""
    for known, choice in sorted(choices.items(), key=lambda pair: pair[0] != name):
        if known.lower() == name.lower():
            return choice
    raise InputError(f"there is no {what} '{name}'; choose from {', '.join(choices)}")
