"""The exact kinds of check: a finite witness, a derivation, and figures to report."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from tailaudit.audit.claim import Check, Context
from tailaudit.audit.evidence import (
    Counterexample,
    Derivation,
    Evidence,
    Measurement,
    Replay,
    Shows,
)
from tailaudit.audit.foundations import facts_beneath, unconfirmed
from tailaudit.base.settings import Settings
from tailaudit.proofs.facts import Fact


@dataclass(frozen=True)
class Witness(Check):
    """A counterexample. `evaluate(**parameters)` checks the claim's hypotheses and conclusion,
    exactly.

    Parameters are JSON values, with non-integers as strings. They may come from a search, which
    returns None if it finds nothing. `description` may name them, as in "T = {T}". A parameter
    called `delta` places the witness at that delta. `tailaudit verify` calls `evaluate` with
    parameters from a file, so it must assume nothing about them that it does not check.
    """

    name: str
    description: str
    evaluate: Callable[..., Replay]
    parameters: dict[str, Any] | Callable[[Context], dict[str, Any] | None]

    def run(self, context: Context) -> list[Evidence]:
        found = self.parameters(context) if callable(self.parameters) else self.parameters
        return [] if found is None else [self._evidence(found)]

    def replay(self, stored: Evidence, settings: Settings) -> Evidence | None:
        return self._evidence(stored.parameters) if isinstance(stored, Counterexample) else None

    def _evidence(self, parameters: dict[str, Any]) -> Counterexample:
        description = self.description
        for name, value in parameters.items():
            description = description.replace(f"{{{name}}}", str(value))
        return Counterexample(
            check=self.name,
            description=description,
            replay=self.evaluate(**parameters),
            delta=float(Fraction(parameters["delta"])) if "delta" in parameters else None,
            parameters=parameters,
        )


@dataclass(frozen=True)
class Exact(Check):
    """A derivation in Python, for what neither a `Lemma` nor a `Proof` can state. `steps()` maps
    each step, in words, to whether it was decided true without sampling. Its result says that this
    code vouches for the claim.

    `assumes` names the textbook facts that join the steps and that no code decides. `uses` names
    the claims, repaired if need be, that the steps take as given. They replace the claim's
    `rests_on` as this proof's ground, and it counts only if every one of them is proved.
    """

    name: str
    description: str
    steps: Callable[[], dict[str, bool]]
    shows: Shows = "statement"
    assumes: Sequence[Fact] = ()
    uses: Sequence[str] = ()

    def run(self, context: Context) -> list[Evidence]:
        steps = {step: bool(holds) for step, holds in self.steps().items()}
        facts = [fact.value for fact in self.assumes] + facts_beneath(self.uses, context.beneath)
        return [
            Derivation(
                check=self.name,
                description=self.description,
                shows=self.shows,
                steps=steps,
                assumes=list(dict.fromkeys(facts)),
                uses={claim: not unconfirmed([claim], context.beneath) for claim in self.uses},
                is_vouched=True,
            )
        ]

    def replay(self, stored: Evidence, settings: Settings) -> Evidence | None:
        return self.run(Context(settings, {}))[0]


@dataclass(frozen=True)
class Measure(Check):
    """Figures for the reader, such as the smallest constant that mends a step."""

    name: str
    description: str
    values: Callable[[Context], dict[str, Any]]

    def run(self, context: Context) -> list[Evidence]:
        values = self.values(context)
        return [Measurement(check=self.name, description=self.description, values=values)]
