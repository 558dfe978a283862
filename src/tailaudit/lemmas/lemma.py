"""A lemma as its user states it, and what the search and the prover find out about it.

Those two are slow to import, so they are imported only when a lemma is decided.
"""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cache, cached_property
from typing import TYPE_CHECKING

from tailaudit.base.errors import InputError
from tailaudit.lemmas.given import split
from tailaudit.lemmas.problem import Problem
from tailaudit.lemmas.reading import read

if TYPE_CHECKING:
    from tailaudit.lemmas.prover.prove import Attempt
    from tailaudit.lemmas.search.hunt import Searched

MAX_STEPS = 30


@dataclass(frozen=True)
class Lemma:
    """A `statement` such as "2*a*b <= a^2 + b^2", for all values that meet what is `given`. It is
    refuted by an exact witness, or proved, or else searched. It is parsed and never run as code.

    `given` is a list of lines, or one text with semicolons. `uses` lists steps for its proof: other
    lemmas, or statements that share its `given` and may use the steps before them. A step counts
    only if it is proved. `name` names its evidence.
    """

    statement: str
    given: str | Sequence[str] = ()
    _: KW_ONLY
    uses: Sequence["Lemma | str"] = ()
    name: str = ""

    def __post_init__(self) -> None:
        if not (isinstance(self.statement, str) and isinstance(self.name, str)):
            raise InputError("a Lemma's statement and its name must each be one text in quotes")
        uses = self.uses if isinstance(self.uses, list | tuple) else [self.uses]
        if len(uses) > MAX_STEPS or not all(isinstance(step, Lemma | str) for step in uses):
            raise InputError(f"uses must list up to {MAX_STEPS} Lemmas, or statements in quotes")
        object.__setattr__(self, "statement", " ".join(self.statement.split()))
        object.__setattr__(self, "given", split(self.given))
        object.__setattr__(self, "uses", tuple(uses))
        _ = self.problem, self.steps  # A mistake is reported where the lemma is written.

    @cached_property
    def problem(self) -> Problem:
        return read(self.statement, self.given)

    @cached_property
    def steps(self) -> tuple["Lemma", ...]:
        """What it `uses`, each as a lemma."""
        return tuple(
            _step(step, tuple(self.given), tuple(self.uses[:i])) if isinstance(step, str) else step
            for i, step in enumerate(self.uses)
        )

    @cached_property
    def is_proved(self) -> bool:
        """Whether the prover alone proves it, from conditions that it cannot show to conflict."""
        used = tuple(step for step in self.steps if step.is_proved)
        return _proof(self, used).is_proved and not is_vacuous(self)


@dataclass(frozen=True)
class Inquiry:
    """What was found out about a lemma. The prover is not asked about one that has a witness."""

    searched: "Searched"
    proof: "Attempt | None" = None
    is_vacuous: bool = False

    @property
    def is_proved(self) -> bool:
        return self.proof is not None and self.proof.is_proved and self.searched.witness is None

    @property
    def is_settled(self) -> bool:
        """A proof settles nothing until some values are seen to meet the conditions."""
        is_refuted = self.searched.witness is not None
        return is_refuted or self.is_vacuous or (self.is_proved and self.searched.is_feasible)


@cache
def first_search(lemma: Lemma) -> "Searched":
    """A quick search for a witness."""
    from tailaudit.lemmas.search.hunt import search

    return search(lemma.problem, thorough=False)


@cache
def first_inquiry(lemma: Lemma) -> Inquiry:
    """A quick search, and then the prover."""
    searched = first_search(lemma)
    if searched.witness is not None:
        return Inquiry(searched)
    # Floats meet an equation only nearly, and a condition on all terms only for the first few.
    is_rough = any(c.every or c.sign == "==" for c in lemma.problem.conditions)
    if (is_rough or not searched.is_feasible) and is_vacuous(lemma):
        return Inquiry(searched, is_vacuous=True)
    used = tuple(step for step in lemma.steps if first_inquiry(step).is_proved)
    return Inquiry(searched, _proof(lemma, used))


@cache
def inquiry(lemma: Lemma) -> Inquiry:
    """The first inquiry, and a thorough search if that settles nothing."""
    from tailaudit.lemmas.search.hunt import search

    first = first_inquiry(lemma)
    if first.is_settled or first.proof is None:
        return first
    return replace(first, searched=search(lemma.problem, thorough=True, hints=first.proof.hints))


@cache
def is_easy(lemma: Lemma) -> bool:
    """Whether little work proves it. Its conditions may contradict each other."""
    from tailaudit.lemmas.prover.prove import prove

    return prove(lemma.problem, share=1 / 40).is_proved


@cache
def objection(lemma: Lemma) -> "Searched | None":
    """None if this step of a proof is proved, and otherwise a quick search.

    Most steps are easy, and a false one is refuted sooner than the prover gives up.
    """
    from tailaudit.lemmas.prover.prove import prove

    if is_easy(lemma):
        return None
    searched = first_search(lemma)
    is_proved = searched.witness is None and prove(lemma.problem, share=1 / 6).is_proved
    return None if is_proved else searched


@cache
def is_vacuous(lemma: Lemma) -> bool:
    """Whether it is proved that nothing meets its conditions."""
    from tailaudit.lemmas.prover.prove import is_contradictory

    return is_contradictory(lemma.problem)


@cache
def _step(statement: str, given: tuple[str, ...], earlier: tuple[Lemma | str, ...]) -> Lemma:
    """Kept, since every later step has this one among its own."""
    return Lemma(statement, given, uses=earlier)


@cache
def _proof(lemma: Lemma, used: tuple[Lemma, ...]) -> "Attempt":
    from tailaudit.lemmas.prover.prove import prove

    return prove(lemma.problem, [step.problem for step in used])
