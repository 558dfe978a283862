"""A proof as a claim's check: its argument is run, matched with the claim, and tied to the runs."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, Literal, get_args

from tailaudit.audit.claim import Check, Context
from tailaudit.audit.evidence import Derivation, Evidence, LemmaStanding
from tailaudit.audit.foundations import facts_beneath, proofs_beneath, unconfirmed
from tailaudit.audit.result import ClaimResult
from tailaudit.audit.scope import joined
from tailaudit.audit.study import Study
from tailaudit.audit.verdict import ORDINARY_DELTA
from tailaudit.base.blame import blaming
from tailaudit.base.errors import InputError
from tailaudit.base.settings import Settings
from tailaudit.checks.bounds.study_bound import StudyBound
from tailaudit.checks.lemmas.wording import marked
from tailaudit.checks.proved import printing
from tailaudit.checks.proved.comparison import compare
from tailaudit.checks.proved.goal import Goal, goal_of, parameter_ranges
from tailaudit.checks.proved.kernel import NotProvedError, Rules, Theorem
from tailaudit.checks.proved.model import Model
from tailaudit.checks.proved.vocabulary import as_typed, flat, stem
from tailaudit.lemmas.lemma import Lemma, first_search, is_easy, objection
from tailaudit.proofs.by_hand import BY_HAND

Argument = Callable[[Rules], Theorem | Sequence[Theorem]]
_PROCESSES = "every process that takes the step which the proof states"


class Proof(Check):
    """A proof of a claim's `Bound`. `argument(p)` applies the `Rules` p to the `model`, and returns
    the theorems from which the bound follows. The claim's runs must take the model's step.

    With `shows="ordinary"` it proves the bound for delta <= 0.1. `uses` lists the ids of the claims
    whose theorems it cites. If the bound holds `for_some` choice, `on` is a study of the one that
    the model makes. `note` is a sentence for the summary, on what is proved.
    """

    def __init__(
        self,
        model: Model,
        argument: Argument,
        *,
        shows: Literal["statement", "ordinary"] = "statement",
        uses: Sequence[str] = (),
        on: Study | None = None,
        name: str = "",
        note: str = "",
    ) -> None:
        if not (isinstance(model, Model) and callable(argument)) or isinstance(uses, str):
            raise InputError("a Proof takes a Model and a function, and a list of ids as uses=")
        if shows not in ("statement", "ordinary"):
            raise InputError('a Proof shows the "statement", or that for "ordinary" delta')
        self.model, self.argument, self.shows, self.on = model, argument, shows, on
        self.name = name or "proof" + ", ordinary delta" * (shows == "ordinary")
        self.uses, self.note = list(uses), note
        self._bound: StudyBound | None = None

    def about(self, bound: StudyBound) -> "Proof":
        if self.on and not bound.bound.for_some:
            raise InputError("on= is for a bound with for_some; any other is about its own study")
        own = copy(self)
        own._bound = bound
        return own

    def try_out(self, settings: Settings) -> None:
        _ = self._goal

    def seconds(self, settings: Settings) -> float:
        return 3

    def run(self, context: Context) -> list[Evidence]:
        goal, bound = self._goal, self._bound
        assert bound is not None
        if self.on:
            bound = StudyBound(replace(bound.file, study=self.on), bound.name, bound.bound)
        with blaming(bound.file.path):
            for lemma in filter(objection, parameter_ranges(bound, self.model, goal.given)):
                needed = printing.shown(lemma.statement)
                why = f"the proof needs {needed}, which the family does not ensure"
                return [self._failed(why, goal.given)]
            found = compare(self.model, bound, context)
            outcome = (
                f"the simulation takes that step in all {found.steps:,} cases compared, on "
                f"{found.instances} instance{'s' * (found.instances > 1)} and up to "
                f"$t$ = {found.last_step:,}"
            )
            if found.mismatch:
                outcome = f"the simulation takes another step than the proof: {found.mismatch}"
                return [self._failed(printing.worded(outcome), goal.given)]
            proof = self.derived(goal.given, context.beneath)
        if not proof.holds:
            return [proof]
        said = bound.bound
        ranges = [printing.shown(flat(said.given))] if said.given else []
        ranges += [f"$t >= {said.first_step}$"] * (said.first_step != 1)
        description = f"for {joined([*ranges, _PROCESSES])}; {outcome}. {self.note}".rstrip(". ")
        update = {"description": description, "proves": goal.fingerprint(self.model)}
        return [proof.model_copy(update=update)]

    def replay(self, stored: Evidence, settings: Settings) -> Evidence | None:
        return self.run(Context(settings, {}))[0]

    def derived(self, given: Sequence[str], beneath: Mapping[str, ClaimResult]) -> Derivation:
        """Run the argument under these conditions, and record what it rests on."""
        try:
            with as_typed():
                rules = Rules(self.model, given)
                ends = self.concluded(rules)
            used = printing.rested_on(ends)
            cited = [each.about["lemma"] for each in used if each.rule == "lemma"]
            standings = list(map(_standing, [*self.model.lemmas, *cited]))
        except NotProvedError as error:
            return self._failed(f"the proof stops: {printing.failure(error)}", given)
        below = proofs_beneath(self.uses, beneath)
        uses = {claim: not unconfirmed([claim], beneath) for claim in self.uses}
        for claim, fingerprint in (each.about.values() for each in used if each.rule == "theorem"):
            if claim not in uses:
                raise InputError(f"the proof cites {claim}, so list that in its uses=")
            uses[claim] &= (claim, fingerprint) in [(own, proof.proves) for own, proof in below]
        standings += [each for _, proof in below for each in proof.lemmas.items()]
        # Of two lemmas that share a name, the weaker counts.
        lemmas = dict(sorted(standings, key=lambda each: get_args(LemmaStanding).index(each[1])))
        facts = [*self.model.assumes, *filter(None, (each.about.get("fact") for each in used))]
        facts += facts_beneath(self.uses, beneath)
        return Derivation(
            check=self.name,
            description=f"for {_PROCESSES}",
            shows=self.shows,
            steps=dict.fromkeys(printing.steps(rules, ends, lemmas), True),
            setting=printing.setting(self.model, given),
            assumes=list(dict.fromkeys(map(str, facts))),
            uses=uses,
            lemmas=lemmas,
        )

    def concluded(self, rules: Rules) -> list[Theorem]:
        """The last steps, in which the claim itself follows from what the argument returns."""
        goal, premises = self._goal, returned(self.argument(rules))
        # If the premises bound the quantity by name, its definition is of no use.
        quantity = goal.line.split()[0]
        is_named = any(f"{quantity} <" in line for each in premises for line in each.lines)
        return [rules.conclude(goal, *premises, keeping=stem(quantity) * is_named)]

    @property
    def _goal(self) -> Goal:
        if (bound := self._bound) is None:
            raise InputError("a Proof is the proof= of a Claim or a Repair that says a Bound")
        with blaming(bound.file.path), as_typed():
            goal = goal_of(bound, self.model)
        ordinary = [f"delta <= {ORDINARY_DELTA}"] * (self.shows == "ordinary")
        return replace(goal, given=(*goal.given, *ordinary))

    def _failed(self, why: str, given: Sequence[str]) -> Derivation:
        return Derivation(
            check=self.name,
            description=why,
            shows=self.shows,
            steps={f"Not proved: {why}.": False},
            setting=printing.setting(self.model, given),
        )


def returned(theorems: object) -> Sequence[Theorem]:
    """What an argument returned, as a list."""
    listed: Any = theorems if isinstance(theorems, list | tuple) else [theorems]
    if not all(isinstance(theorem, Theorem) for theorem in listed):
        raise InputError("a proof's function must return its last theorem, or a list of theorems")
    return listed


def _standing(lemma: Lemma) -> tuple[str, LemmaStanding]:
    """Only the manual's own lemmas count without the prover, and only if a search spares them."""
    name, is_by_hand = printing.name_of(lemma), lemma in BY_HAND.values()
    if not is_by_hand and is_easy(lemma):
        return name, "proved"
    if first_search(lemma).witness is not None:
        raise NotProvedError(f"its lemma {marked(lemma.statement)} is false")
    if is_by_hand:
        return name, "proved by hand in the manual"
    return name, "proved" if lemma.is_proved else "not proved"
