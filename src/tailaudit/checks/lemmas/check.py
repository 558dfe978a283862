"""What was found out about a lemma, as evidence, and how stored evidence is replayed."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from tailaudit.audit.claim import Check, Context
from tailaudit.audit.evidence import (
    STEPS,
    Counterexample,
    Derivation,
    Evidence,
    InequalityTest,
    Measurement,
    Shows,
)
from tailaudit.audit.scope import joined
from tailaudit.base.prose import literal
from tailaudit.base.settings import Settings
from tailaudit.checks.lemmas.wording import marked, replay_in_words, values_in_words
from tailaudit.lemmas.exact import Values, replay
from tailaudit.lemmas.lemma import Inquiry, Lemma, inquiry, is_vacuous
from tailaudit.lemmas.problem import CHANCES
from tailaudit.proofs.facts import Fact

# How the descriptions start. They tell this check's records from those of a check that it replaced.
FOUND = "Values that the search found, replayed in exact or interval arithmetic"
_PROVED = "proved for all values that meet the conditions"
_VACUOUS = "no values meet the conditions"


@dataclass(frozen=True)
class Decided(Check):
    """One `lemma` of those that together are the `whole` statement."""

    name: str
    lemma: Lemma
    whole: Sequence[Lemma]
    assumes: Sequence[Fact] = ()

    def seconds(self, settings: Settings) -> float:
        return 2 * (1 + len(self.lemma.steps))

    def run(self, context: Context) -> list[Evidence]:
        steps = {marked(step.statement): _standing(step) for step in self.lemma.steps}
        listed = [Measurement(check=self.name, description=STEPS, values={**steps})]
        return [*self.evidence(), *listed * bool(steps)]

    def evidence(self) -> Iterator[Evidence]:
        found = inquiry(self.lemma)
        if found.searched.witness is not None:
            yield self.counterexample(found.searched.witness)
        elif found.is_vacuous:
            yield self._derivation("unsatisfiable", {"the conditions contradict each other": True})
        elif found.proof and found.is_settled:
            is_whole = all(inquiry(part).is_proved for part in self.whole)
            steps = dict.fromkeys(map(self._marked, found.proof.steps or [_PROVED]), True)
            yield self._derivation("statement" if is_whole else "part", steps)
        else:
            yield self._test(found)

    def replay(self, stored: Evidence, settings: Settings) -> Evidence | None:
        if isinstance(stored, Counterexample):
            return self.counterexample(stored.parameters)
        if isinstance(stored, Derivation):
            return self._derivation(stored.shows, {"derived again": self.derives(stored.shows)})
        return None

    def derives(self, shows: Shows) -> bool:
        """Whether the prover alone shows this."""
        if shows == "unsatisfiable":
            return is_vacuous(self.lemma)
        is_whole = self.lemma.is_proved and all(part.is_proved for part in self.whole)
        return is_whole if shows == "statement" else self.lemma.is_proved and len(self.whole) > 1

    def counterexample(self, witness: Values) -> Counterexample:
        problem, delta = self.lemma.problem, witness.get("delta")
        outcome = replay_in_words(problem, witness, replay(problem, witness))
        is_level = isinstance(delta, str) and 0 < Fraction(delta) < 1
        return Counterexample(
            check=self.name,
            description=FOUND + self._part,
            parameters=dict(witness),
            replay=outcome,
            delta=float(Fraction(witness["delta"])) if is_level else None,
        )

    @property
    def _part(self) -> str:
        """Which of several lemmas this is."""
        label = literal(self.lemma.name) or marked(self.lemma.statement)
        return f" ({label})" * (len(self.whole) > 1)

    @property
    def _range(self) -> str:
        """What the statement leaves unsaid about its values."""
        problem = self.lemma.problem
        words = [*map(marked, problem.running), *["finite means"] * problem.is_random]
        return f", with {joined(words)}" * bool(words)

    def _marked(self, step: str) -> str:
        """A step of the proof may start with the comparison that it shows."""
        for goal in self.lemma.problem.goals:
            if step.startswith(f"{goal.text}, "):
                return marked(goal.text) + literal(step.removeprefix(goal.text))
        return literal(step)

    def _derivation(self, shows: Shows, steps: dict[str, bool]) -> Derivation:
        part = self._part * (shows != "statement")  # A summary quotes the first for the whole.
        return Derivation(
            check=self.name,
            description=(_VACUOUS if shows == "unsatisfiable" else _PROVED + self._range) + part,
            shows=shows,
            steps=steps,
            assumes=[fact.value for fact in self.assumes],
        )

    def _test(self, found: Inquiry) -> InequalityTest:
        searched = found.searched
        description = ". ".join(map(literal, _left_open(found)))
        return InequalityTest(
            check=self.name,
            description=f"it{self._part} {description}",
            cases=searched.cases,
            tolerance=0,
            violations=int(bool(searched.doubt)),
            least_slack=searched.least_slack,
            tightest_case=literal(searched.tightest),
            control_refuted=searched.is_feasible and bool(searched.control),
            control=literal(searched.control),
        )


def _left_open(found: Inquiry) -> Iterator[str]:
    """Sentences on a lemma that nothing has settled. The first lacks its subject."""
    searched = found.searched
    if not searched.is_feasible:
        lead = "follows from its conditions, but" if found.is_proved else "is not proved, and"
        yield f"{lead} no values were found that meet the conditions, so it may be vacuous"
    elif searched.doubt:
        yield f"is not proved, and the search leaves a doubt: {searched.doubt.rstrip('.')}"
    elif not searched.control:
        yield "is not proved, and the search broke no false variant, so it could not have failed"
    else:
        yield f"is not proved. The same search breaks a false variant: {searched.control}"
    if searched.sizes:
        yield f"The search covered {searched.sizes}"
    if found.proof and found.proof.was_timed_out:
        yield "The solver was stopped for taking too long, so a faster machine might prove it"
    if searched.undefined:
        yield f"Note that {searched.undefined}; such values were left out, so add a condition"
    elif found.proof and found.proof.unsure:
        yield f"It was not shown that {found.proof.unsure} is defined; a condition may help"


def _standing(step: Lemma) -> str:
    found = inquiry(step)
    if (witness := found.searched.witness) is not None:
        return "false" + f" at {values_in_words(step.problem, witness)}" * bool(witness)
    return "proved" if found.is_proved else "vacuous" if found.is_vacuous else "not proved"


def is_from_other_code(stored: Evidence) -> bool:
    """Whether a check of the claim's own made this record, before the claim said a lemma."""
    return not stored.description.startswith((FOUND, _PROVED, _VACUOUS))


def borne_out(stored: Evidence, checks: Iterable[Check]) -> str:
    """How a lemma among these checks bears out what other code recorded, or "" if none does."""
    lemmas = [check for check in checks if isinstance(check, Decided)]
    for check in [check for check in lemmas if check.name == stored.check] or lemmas:
        if isinstance(stored, Derivation) and stored.holds:
            is_about_it = stored.shows != "part" or stored.check == check.name
            if is_about_it and stored.shows != "ordinary" and check.derives(stored.shows):
                return "today's lemma gives the same by a proof of its own"
        elif isinstance(stored, Counterexample) and stored.replay.refutes:
            problem = check.lemma.problem
            with suppress(ArithmeticError, KeyError, TypeError, ValueError):
                names = [*problem.unknowns, *[CHANCES] * problem.is_random]
                fresh = check.counterexample({n: _as_text(stored.parameters[n]) for n in names})
                if (found := fresh.replay).refutes:
                    return f"it refutes today's lemma: {found.observed}, against {found.claimed}"
    return ""


def _as_text(value: Any) -> Any:
    return list(map(_as_text, value)) if isinstance(value, list) else str(value)
