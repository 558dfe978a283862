"""A claim: what a paper says, a repair, and the checks that judge each. It holds no verdict."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np

from tailaudit.audit.analysis import Analysis
from tailaudit.audit.bound import Bound, require_text
from tailaudit.audit.evidence import Evidence
from tailaudit.audit.paper import Paper
from tailaudit.audit.result import ClaimResult, Kind
from tailaudit.base.errors import InputError
from tailaudit.base.settings import Settings
from tailaudit.lemmas.lemma import Lemma
from tailaudit.proofs.facts import Fact
from tailaudit.simulation.experiment import Experiment
from tailaudit.simulation.streams import seed_sequence

if TYPE_CHECKING:
    from tailaudit.audit.study import Study

Impact = Literal["misprint", "corner", "substantive"]
# Equally long numeric columns.
Arrays = dict[str, np.ndarray]
#: What a claim can say. All the lemmas of a list must hold.
Said = Bound | Lemma | Sequence[Lemma]


@dataclass(frozen=True)
class Context:
    """What a check may use: the settings, its claim's stored bounds, and the results beneath."""

    settings: Settings
    bounds: dict[str, Arrays]
    beneath: Mapping[str, ClaimResult] = field(default_factory=dict)
    memo: dict[object, Any] = field(default_factory=dict, repr=False)  # What its checks share.

    def rng(self, name: str) -> np.random.Generator:
        """A generator that depends on the configured seed and on `name` alone."""
        return np.random.default_rng(seed_sequence(self.settings.seed, name))


class Check(ABC):
    """One way to gather evidence. `name` is unique within its claim."""

    name: str
    uses: Sequence[str] = ()  # the claims whose results `run` finds in its context

    def about(self, bound: Any) -> "Check":
        """This check as a proof of that bound of a study, if it needs to know which."""
        return self

    def experiments(self, settings: Settings) -> Sequence[Experiment]:
        """The simulations that the workflow must finish before `run`."""
        return []

    def inputs(self, settings: Settings) -> Sequence[Path]:
        """Other jobs' outputs that `run` reads."""
        return []

    def analyses(self, settings: Settings) -> Sequence[Analysis]:
        """Those of its `inputs` that nothing else offers."""
        return []

    def try_out(self, settings: Settings) -> None:  # noqa: B027
        """Take a few steps of the user's code, to find mistakes before any job starts."""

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
    `says` is the bound or the lemmas that it states, if any, and `event` what a bound comes to.
    """

    statement: str
    checks: Sequence[Check]
    latex: str = ""
    worded: Callable[[Sequence[Evidence]], tuple[str, str]] | None = None
    says: Said | None = None
    event: str = ""


@dataclass(frozen=True, kw_only=True)
class Repair:
    """What to change in a claim if it fails, and `why` it does, in a fair sentence.

    It `says` another bound or lemma, or the same one `given` further conditions. A bound may start
    at a later `first_step`. It is tested on the claim's study, unless it is `about` another. Its
    `hypotheses` take the place of the claim's. `impact` is "misprint", "corner" or "substantive".
    `proof` and `also` are as in a `Claim`.
    """

    says: Said | None = None
    given: str = ""
    first_step: int | str | None = None
    about: "Study | None" = None
    hypotheses: str = ""
    impact: Impact = "substantive"
    why: str | Callable[[Sequence[Evidence]], str] = ""
    proof: Check | Sequence[Check] | None = None
    also: Check | Sequence[Check] = ()

    def __post_init__(self) -> None:
        require_said("what a Repair says", self.says)
        if not (self.says or self.given or self.first_step or self.about):
            raise InputError("a Repair needs says=, given=, first_step= or about=")
        require_text(self, "given", "hypotheses")
        _require_checks(self, "proof", "also")
        if self.impact not in get_args(Impact):
            raise InputError(f"impact must be one of {', '.join(get_args(Impact))}")

    def applied_to(self, printed: Bound) -> Bound:
        """The repaired bound."""
        bound = self.says if isinstance(self.says, Bound) else printed
        given = " and ".join(filter(None, [bound.given, self.given]))
        return replace(bound, given=given, first_step=self.first_step or bound.first_step)


_UNREAD = Reading("", ())


@dataclass(frozen=True)
class Claim:
    """One statement of a paper, at its `place` there.

    A theorem `says` a `Bound`, `about` a `Study`. Its sentence, tests and figure follow from those.
    It may add a `witness` against it, a `proof` of it, and a `Repair` in case it fails. `also`
    holds further checks, which apply to the repair too unless that `says` another bound.
    `hypotheses` are those that the formula cannot show, in a sentence. Among a study's own claims
    it takes no `id` and no `about`.

    A step `says` a `Lemma`, or a list of them that must all hold, and is about no study. `assumes`
    names the textbook facts that join it to the paper's setting. If it is refuted and has no
    `Repair`, a simple one is looked for.

    Any other claim gives its `printed` and `repaired` readings itself. Its `impact` and `failure`
    (a fair sentence), like a lemma's, are reported only if the printed one fails. A `failure` that
    quotes a figure is a function of that reading's evidence.

    `kind` is "theorem" for a bound on an algorithm, "statement" for any other headline claim,
    "lemma" for a step on the way to one, and "certificate" for a claim of the auditor's own.
    `paper` and `topic` are filled in from the folder.

    The rest is for readers who do not have the paper. `name` is what to call the claim, where the
    start of `place` will not do. `background` maps headings such as "Assumptions" to paragraphs,
    and `symbols` and `instances` explain each symbol and each word in a test's label. All prose
    may mark mathematics with dollar signs: see docs/another-paper.md.
    """

    id: str = ""
    group: str = ""
    place: str = ""
    title: str = ""
    printed: Reading = _UNREAD
    repaired: Reading | None = None
    impact: Impact = "substantive"
    failure: str | Callable[[Sequence[Evidence]], str] = ""
    rests_on: Sequence[str] = ()
    notes: Sequence[str] = ()
    kind: Kind | None = None
    paper: Paper | None = None
    name: str = ""
    topic: str = ""
    background: Mapping[str, str] = field(default_factory=dict)
    symbols: Mapping[str, str] = field(default_factory=dict)
    instances: Mapping[str, str] = field(default_factory=dict)
    _: KW_ONLY
    says: Said | None = None
    about: "Study | None" = None
    hypotheses: str = ""
    witness: Check | Sequence[Check] | None = None
    proof: Check | Sequence[Check] | None = None
    repair: Repair | None = None
    also: Check | Sequence[Check] = ()
    assumes: Sequence[Fact] = ()

    def __post_init__(self) -> None:
        require_said("what a Claim says", self.says)
        if not isinstance(self.repair, Repair | None):
            raise InputError("repair must be a Repair(...)")
        if self.says is None and self.printed is _UNREAD:
            raise InputError(
                "a Claim needs says=Bound(...) or Lemma(...), or else printed=Reading(...)"
            )
        if self.says is None and any(
            [self.about, self.witness, self.proof, self.repair, self.also]
        ):
            raise InputError(
                "about, witness, proof, repair and also need says=Bound(...) or a Lemma"
            )
        self._check_lemmas()
        require_text(self, "hypotheses")
        _require_checks(self, "witness", "proof", "also")
        given = [r for r in (self.printed, self.repaired) if r and r is not _UNREAD]
        kind = "theorem" if isinstance(self.says, Bound) else "lemma"
        if self.says and any(reading.says is None for reading in given):
            said = "a Bound" if kind == "theorem" else "a Lemma"
            raise InputError(f"a Claim that says {said} takes no Reading; give it also= or repair=")
        object.__setattr__(self, "kind", self.kind or kind)

    def _check_lemmas(self) -> None:
        is_lemma, repair = bool(lemmas_of(self.says)), self.repair
        if repair and repair.says and bool(lemmas_of(repair.says)) != is_lemma:
            raise InputError("a Bound is repaired by a Bound, and a Lemma by a Lemma")
        if is_lemma and (self.about or (repair and (repair.about or repair.first_step))):
            raise InputError("a Lemma takes no about= or first_step=; state that in its given")
        facts = self.assumes
        if not isinstance(facts, list | tuple) or not all(isinstance(f, Fact) for f in facts):
            raise InputError("assumes must be a list of facts, such as [Fact.JENSEN]")
        if facts and not is_lemma:
            raise InputError("assumes= goes with says=Lemma(...); an Exact has its own")
        if self.impact not in get_args(Impact):
            raise InputError(f"impact must be one of {', '.join(get_args(Impact))}")

    @property
    def proofs(self) -> tuple[list[Check], list[Check]]:
        """Those of the printed statement, and those of its repair."""
        proofs, of_repair = each(self.proof), each(self.repair.proof if self.repair else None)
        if self.witness and self.repair and not of_repair:
            # What a witness refutes cannot be proved, so a proof of the statement is of its repair.
            of_repair = [k for k in proofs if getattr(k, "shows", None) == "statement"]
            proofs = [k for k in proofs if k not in of_repair]
        return proofs, of_repair

    @property
    def checks(self) -> list[Check]:
        """Every check once, though both readings may share it."""
        checks = [*self.printed.checks, *(self.repaired.checks if self.repaired else ())]
        unique = list({id(check): check for check in checks}.values())
        if len({check.name for check in unique}) < len(unique):
            raise InputError(f"two checks of {self.id} have the same name; rename one")
        return unique

    @property
    def needs(self) -> list[str]:
        """The claims to judge first: those that the printed proof or a check uses."""
        return [*self.rests_on, *(used for check in self.checks for used in check.uses)]

    def experiments(self, settings: Settings) -> dict[str, Experiment]:
        return {e.name: e for check in self.checks for e in check.experiments(settings)}

    def bounds(self, settings: Settings) -> dict[str, Arrays]:
        """The tables that the workflow's `bound` rule stores for its checks."""
        checks = [check for check in self.checks if check.has_bounds]
        return {key: table for check in checks for key, table in check.bounds(settings).items()}


def lemmas_of(said: object) -> tuple[Lemma, ...]:
    """The lemmas that a claim says, if that is what it says."""
    parts: Sequence[Any] = said if isinstance(said, list | tuple) else [said]
    return tuple(parts) if all(isinstance(part, Lemma) for part in parts) else ()


def require_said(what: str, said: object) -> None:
    if not (isinstance(said, Bound | None) or lemmas_of(said)):
        raise InputError(
            f"{what} must be a Bound(formula, event=...), a Lemma(statement) or a list of Lemmas"
        )


def each(given: Check | Sequence[Check] | None) -> list[Check]:
    return [given] if isinstance(given, Check) else list(given or ())


def _require_checks(owner: object, *fields: str) -> None:
    for name in fields:
        given = getattr(owner, name) or ()
        if not all(
            isinstance(k, Check) for k in (given if isinstance(given, list | tuple) else [given])
        ):
            raise InputError(
                f"{name} must be a check, such as a Witness or an Exact, or a list of them"
            )
