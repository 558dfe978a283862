"""A claim: what a paper says, a repair, and the checks that judge each. It holds no verdict."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np

from tailaudit.audit.evidence import Evidence
from tailaudit.audit.paper import Paper
from tailaudit.audit.result import ClaimResult, Kind
from tailaudit.base.settings import Settings
from tailaudit.simulation.experiment import Experiment
from tailaudit.simulation.streams import seed_sequence

Impact = Literal["misprint", "corner", "substantive"]
# Equally long numeric columns.
Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class Context:
    """What a check may use: the settings, its claim's stored bounds, and the results beneath."""

    settings: Settings
    bounds: dict[str, Arrays]
    beneath: Mapping[str, ClaimResult] = field(default_factory=dict)

    def rng(self, name: str) -> np.random.Generator:
        """A generator that depends on the configured seed and on `name` alone."""
        return np.random.default_rng(seed_sequence(self.settings.seed, name))


class Check(ABC):
    """One way to gather evidence. `name` is unique within its claim."""

    name: str
    uses: Sequence[str] = ()  # the claims whose results `run` finds in its context

    def experiments(self, settings: Settings) -> Sequence[Experiment]:
        """The simulations that the workflow must finish before `run`."""
        return []

    def inputs(self, settings: Settings) -> Sequence[Path]:
        """Other jobs' outputs that `run` reads."""
        return []

    def seconds(self, settings: Settings) -> float:
        """Roughly how long `run` takes, if that is more than a moment."""
        return 0

    @property
    def has_bounds(self) -> bool:
        return type(self).bounds is not Check.bounds

    def bounds(self, settings: Settings) -> dict[str, Arrays]:
        """Tables that the workflow's `bound` rule stores, and `run` finds in its context."""
        return {}

    @abstractmethod
    def run(self, context: Context) -> Sequence[Evidence]: ...

    def replay(self, stored: Evidence, settings: Settings) -> Evidence | None:
        """Compute one stored piece of evidence again from what it records, if that can be done."""
        return None


@dataclass(frozen=True)
class Reading:
    """A statement in plain text, its checks, and optionally its formula in LaTeX.

    Where they should name just what the evidence decided, `worded(evidence)` gives both anew.
    """

    statement: str
    checks: Sequence[Check]
    latex: str = ""
    worded: Callable[[Sequence[Evidence]], tuple[str, str]] | None = None


@dataclass(frozen=True)
class Claim:
    """`impact` and `failure` (a fair sentence) are reported only if the printed reading fails.

    A `failure` that quotes a figure is a function of that reading's evidence.

    `kind` is "theorem" for a bound on an algorithm, "statement" for any other headline claim,
    "lemma" for a step on the way to one, and "certificate" for a claim of the auditor's own.
    `paper` and `topic` are filled in from the folder.

    The rest is for readers who do not have the paper. `name` is what to call the claim, where the
    start of `place` will not do. `background` maps headings such as "Assumptions" to paragraphs,
    and `symbols` and `instances` explain each symbol and each word in a test's label. All prose
    may mark mathematics with dollar signs: see docs/another-paper.md.
    """

    id: str
    group: str
    place: str
    title: str
    printed: Reading
    repaired: Reading | None = None
    impact: Impact = "substantive"
    failure: str | Callable[[Sequence[Evidence]], str] = ""
    rests_on: Sequence[str] = ()
    notes: Sequence[str] = ()
    kind: Kind = "lemma"
    paper: Paper | None = None
    name: str = ""
    topic: str = ""
    background: Mapping[str, str] = field(default_factory=dict)
    symbols: Mapping[str, str] = field(default_factory=dict)
    instances: Mapping[str, str] = field(default_factory=dict)

    @property
    def checks(self) -> list[Check]:
        """Every check once, though both readings may share it."""
        checks = [*self.printed.checks, *(self.repaired.checks if self.repaired else ())]
        unique = list({id(check): check for check in checks}.values())
        if len({check.name for check in unique}) < len(unique):
            raise ValueError(f"two checks of {self.id} have the same name")
        return unique

    @property
    def needs(self) -> list[str]:
        """The claims to judge first: those that the printed proof or a check uses."""
        return [*self.rests_on, *(used for check in self.checks for used in check.uses)]

    def experiments(self, settings: Settings) -> dict[str, Experiment]:
        return {e.name: e for check in self.checks for e in check.experiments(settings)}
