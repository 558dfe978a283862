"""What an algorithm certifies: its process, and the certificates that the workflow stores."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from tailaudit.audit.bound import Bound
from tailaudit.audit.claim import Check
from tailaudit.base.settings import Settings
from tailaudit.proofs.certificate import Certificate, Event
from tailaudit.proofs.named import NamedProcess
from tailaudit.proofs.optimiser import Route, certify
from tailaudit.proofs.process import Process
from tailaudit.simulation.experiment import Experiment

#: The delta of the stored certificates.
DELTA = 0.05
#: Where a certificate claims nothing, counting its crossings needs a finite number for that.
NO_BOUND = 1e300


@dataclass(frozen=True)
class Target:
    """A certificate to store, which covers every instance that has these `parameters()`.

    `runs(settings)` lists experiments that it covers, and after them one that `is_control`.
    Targets with the same `panel` title are drawn together.
    """

    name: str
    event: Event
    runs: Callable[[Settings], Sequence[Experiment]]
    parameters: Callable[[], Mapping[str, float]] = dict
    route: Route = "best"
    panel: str = ""
    at_quick_scale: bool = True

    def trials(self, settings: Settings) -> list[tuple[Experiment, Experiment | None]]:
        """Each experiment that it covers, with the control if there is one."""
        runs = self.runs(settings)
        control = next((experiment for experiment in runs if experiment.is_control), None)
        return [(experiment, control) for experiment in runs if not experiment.is_control]

    def path(self, settings: Settings) -> Path:
        return settings.results / "certificates" / f"{self.name}.json"

    def read(self, settings: Settings) -> Certificate:
        return Certificate.read(self.path(settings))


@dataclass(frozen=True, kw_only=True)
class Certified:
    """What an algorithm certifies. `profile_checks(process)` audit the profile, and `exact_checks`
    the bounds.

    `paper_bounds` holds the paper's `Bound` to compare with, for "last", "uniform" or both. It is
    taken at the certificate's horizon, delta and parameters, and at `paper_values` for its other
    names. `caveat` is a sentence on how the two compare. `falls` says that the bound falls like
    1/t. `summary(settings)` adds keys to the table of certificates, from the runs of
    `summary_runs(settings)`.

    `is_audited` is for the shipped profiles, whose proofs the project's own tests hold against
    runs. Any other proof is held against them whenever a certificate is made or verified.
    """

    process: NamedProcess
    horizon: int = 10_000
    targets: Sequence[Target] = ()
    profile_checks: Callable[[Process], Sequence[Check]] | None = None
    is_audited: bool = False
    exact_checks: Sequence[Check] = ()
    paper_bounds: Mapping[Event, Bound] = field(default_factory=dict)
    paper_values: Mapping[str, float] = field(default_factory=dict)
    caveat: str = ""
    falls: bool = True
    summary: Callable[[Settings], dict[str, Any]] = lambda settings: {}
    summary_runs: Callable[[Settings], Sequence[Experiment]] = lambda settings: ()

    def targets_at(self, settings: Settings) -> list[Target]:
        return [t for t in self.targets if t.at_quick_scale or settings.scale != "quick"]

    def certify(self, target: Target, horizon: int | None = None) -> Certificate:
        process = self.process.at(target.parameters(), DELTA)
        return certify(process, horizon or self.horizon, DELTA, target.event, route=target.route)

    def printed(self, certificate: Certificate, t: np.ndarray | float) -> np.ndarray:
        """The paper's bound at these steps, or NaN if it has none for the event."""
        t = np.asarray(t, float)
        if (bound := self.paper_bounds.get(certificate.event)) is None:
            return t * np.nan
        given = {**certificate.process.parameters, **self.paper_values}
        level = bound.at(t=t, T=certificate.horizon, delta=certificate.delta, **given)
        return np.where(t >= bound.plain_first_step("Certified"), level, np.inf)


def table_path(settings: Settings, name: str) -> Path:
    """Where a table that is made from certificates goes."""
    return settings.results / "certificates" / "tables" / f"{name}.json"
