"""A judged claim, as stored in results/claims/ID.json."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, JsonValue, ValidationError

from tailaudit.audit.evidence import Evidence, Record
from tailaudit.audit.paper import Paper
from tailaudit.audit.verdict import Verdict
from tailaudit.base.errors import InputError
from tailaudit.base.prose import literal, plain
from tailaudit.base.settings import Settings
from tailaudit.base.storage import read_json, write_json

Kind = Literal["theorem", "statement", "lemma", "certificate"]
_NOT_PROSE = {"claim", "check", "experiment", "latex", "marks", "paper", "parameters", "settings"}
# The end of a place that only says where to look, as in "Lemma 2, section 3.1".
_WHERE = re.compile(r"(?i),[^,]*(\b(section|appendix|chapter|supplement|page|before)\b|§).*")


class Judgement(Record):
    statement: str
    latex: str
    verdict: Verdict
    at_ordinary_delta: Verdict | None
    evidence: list[Evidence]
    tested: str = ""  # the deltas and steps of its sampled tests
    event: str = ""  # of its bound. Here "last" is the horizon alone, and "each" every step apart

    @property
    def sum_of_levels(self) -> float:
        """Of its sampled tests, any of which could refute it."""
        return sum(getattr(item, "alpha", 0) for item in self.evidence)


class FailingInstance(Record):
    """Where the printed claim fails. `step` is the first at which the runs show that it does."""

    parameters: dict[str, JsonValue]
    T: int | None
    delta: float | None
    step: int | None


class ClaimResult(Record):
    """A stored verdict. Its text is plain. `marks` keeps what marked mathematics, by the plain text
    it became.
    """

    claim: str
    group: str
    place: str
    title: str
    summary: str
    impact: str | None
    failure: str
    rests_on: list[str]
    notes: list[str]
    settings: Settings
    printed: Judgement
    repaired: Judgement | None
    kind: Kind = "lemma"
    paper: Paper | None = None
    counterexample: FailingInstance | None = None
    name: str = ""
    topic: str = ""
    background: dict[str, str] = Field(default={})
    symbols: dict[str, str] = Field(default={})
    instances: dict[str, str] = Field(default={})
    marks: dict[str, str] = Field(default={})
    headline: str = ""  # results before version 8 have none

    @property
    def label(self) -> str:
        """What to call it in a sentence, such as "Theorem 4.1"."""
        return self.name or (_WHERE.sub("", self.place) if self.cited else self.claim)

    @property
    def wording(self) -> str:
        """Only a paper's claim is "as printed"."""
        return "As printed" if self.cited else "As stated"

    def unmarked(self) -> "ClaimResult":
        """A result whose prose is marked, as it is stored."""
        marks: dict[str, str] = {}

        def unmark(text: str) -> str:
            if plain(text) != text:
                marks[plain(text)] = text
            return plain(text)

        return _reworded(self, unmark).model_copy(update={"marks": marks})

    def marked(self) -> "ClaimResult":
        """A stored result with its marks put back, for `prose.pieces` to read."""
        return _reworded(self, lambda text: self.marks.get(text) or literal(text))

    @property
    def cited(self) -> Paper | None:
        """The paper whose authors made this claim, unless it is the user's own or ours."""
        is_theirs = self.kind != "certificate" and self.settings.data is None
        return self.paper if self.paper and self.paper.authors and is_theirs else None

    @property
    def readings(self) -> dict[str, Judgement]:
        return {"printed": self.printed} | ({"repaired": self.repaired} if self.repaired else {})

    @property
    def sum_of_levels(self) -> float:
        """Of the sampled tests of all its readings."""
        return sum(reading.sum_of_levels for reading in self.readings.values())

    def write(self, path: Path) -> None:
        write_json(path, "claim", self.model_dump(mode="json"))

    @classmethod
    def read(cls, path: Path, *, check: bool = True) -> "ClaimResult":
        try:
            return cls.model_validate(read_json(path, "claim", check=check))
        except ValidationError as error:
            problem = error.errors()[0]
            place = ".".join(map(str, problem["loc"]))
            raise InputError(f"{path} is not a valid result: {place}: {problem['msg']}") from None


def _reworded(value: Any, reword: Callable[[str], str]) -> Any:
    match value:
        case str():
            return reword(value)
        case list():
            return [_reworded(item, reword) for item in value]
        case dict():
            return {_reworded(key, reword): _reworded(item, reword) for key, item in value.items()}
        case Record():
            prose = {
                name: _reworded(item, reword) for name, item in value if name not in _NOT_PROSE
            }
            return value.model_copy(update=prose)
    return value


def named_apart(results: Sequence[ClaimResult]) -> list[ClaimResult]:
    """Claims that would share a name take their whole place, or else add their id."""
    names = [result.label for result in results]
    for attempt in ("place", "id"):
        counts = Counter(names)
        for index, result in enumerate(results):
            if counts[names[index]] > 1:
                is_placed = attempt == "place" and result.place.startswith(result.label)
                names[index] = result.place if is_placed else f"{result.label} ({result.claim})"
    return [r.model_copy(update={"name": name}) for r, name in zip(results, names, strict=True)]


def claim_path(settings: Settings, claim_id: str) -> Path:
    """Where a claim's result is stored."""
    return settings.results / "claims" / f"{claim_id}.json"
