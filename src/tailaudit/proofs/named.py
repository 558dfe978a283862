"""An algorithm's recursion and profile for any values of its parameters."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from tailaudit.base.errors import InputError
from tailaudit.proofs.certificate import Certificate, Event
from tailaudit.proofs.optimiser import certify
from tailaudit.proofs.process import INTERVAL_FIELDS, Process

Parameters = dict[str, float]


@dataclass(frozen=True)
class NamedProcess:
    """`build(parameters)` gives the `Process` called `name`, whose X_t is `quantity` in words.

    Parameters are positive. A default may be a function of the other parameters and of delta.
    """

    name: str
    quantity: str
    build: Callable[[Parameters], Process]
    defaults: Mapping[str, float | Callable[[Parameters, float], float]] = field(
        default_factory=dict
    )

    def at(self, parameters: Mapping[str, float] | None = None, delta: float = 0.05) -> Process:
        given = dict(parameters or {})
        for name, value in given.items():
            if name not in self.defaults:
                known = ", ".join(self.defaults) or "none"
                raise InputError(
                    f"{self.name} has no parameter {name!r}; its parameters are {known}"
                )
            if not 1e-30 <= value <= 1e30:
                raise InputError(f"{name} must be positive, from 1e-30 to 1e30, not {value}")
        values: Parameters = {}
        for name, default in (dict(self.defaults) | given).items():
            values[name] = default(values, delta) if callable(default) else default
        return self.build(values)

    def certify(
        self,
        horizon: int,
        delta: float,
        event: Event = "last",
        parameters: Mapping[str, float] | None = None,
    ) -> Certificate:
        """The checked bound, by the best route."""
        return certify(self.at(parameters, delta), horizon, delta, event)

    def departure(self, process: Process) -> str | None:
        """What sets `process` apart from this one, or None if nothing does."""
        try:
            expected = self.at(process.parameters).model_dump()
        except InputError as error:
            return str(error)
        found = process.model_dump()
        expected, found = expected | expected.pop("profile"), found | found.pop("profile")
        # A profile that leaves the interval out, as those of format version 1 do, only says less.
        if all(found.get(key) is None for key in INTERVAL_FIELDS):
            expected |= dict.fromkeys(INTERVAL_FIELDS)
        changed = [key for key in expected if key != "profile" and found.get(key) != expected[key]]
        return f"it differs in: {', '.join(changed)}" if changed else None
