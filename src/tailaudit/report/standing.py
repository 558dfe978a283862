"""As much of each result as the findings need. docs/findings.json stores these."""

from collections.abc import Iterator, Sequence

from pydantic import Field

from tailaudit.audit.constant import rounded_down, rounded_up
from tailaudit.audit.evidence import Record
from tailaudit.audit.foundations import gaps_beneath, ground, is_gap, proof_of, unconfirmed
from tailaudit.audit.result import ClaimResult, named_apart
from tailaudit.audit.verdict import ORDINARY_DELTA
from tailaudit.checks.tightness.results import Row, Tightness
from tailaudit.report.blocks import Span, first_word
from tailaudit.report.refutation import counterexample
from tailaudit.report.table import audit_row

STANDING = ("confirmed", "supported")
ORDINARY = f"δ ≤ {ORDINARY_DELTA}"


class Brief(Record):
    claim: str
    group: str
    kind: str
    cited: str | None  # the title and authors of the paper that makes the claim
    title: str
    printed: str
    at_ordinary_delta: str | None
    repaired: str | None
    impact: str | None
    failure: str
    constant: float | None
    smallest_constant: float | None
    summary: str = Field(default="", exclude=True)  # quoted for a user's own claim
    counterexample: str = Field(default="", exclude=True)  # likewise
    name: str = ""
    headline: str = ""
    repair: str = ""  # its statement
    is_gap: bool = False
    gaps: list[str] = Field(default=[])  # beneath it
    given: list[str] = Field(default=[])  # the unproved claims that its proof takes as given
    proved_by: list[str] = Field(default=[])  # the claims that a proof of the audit's own uses
    proved: float | None = None  # the constant for every horizon, instance and ordinary delta
    proved_given: str = ""
    forced: float | None = None  # these two at the largest ordinary delta, and in `setting` alone
    certified: float | None = None
    setting: str = ""
    remark: str = ""  # what is forced in other settings

    @classmethod
    def of(cls, result: ClaimResult) -> "Brief":
        """With what the result tells by itself."""
        row = audit_row(result) | {"title": result.title, "failure": result.failure}
        row["cited"] = result.cited and f"{result.cited.title} ({result.cited.authors})"
        # The constant says how much room a bound had. A paper's bound that fails had none.
        if not row["smallest_constant"] or (result.cited and row["at_ordinary_delta"] == "refuted"):
            row["constant"] = row["smallest_constant"] = None
        row |= {"name": result.label, "headline": result.headline, "is_gap": is_gap(result)}
        row["counterexample"] = counterexample(result)
        row["repair"] = result.repaired.statement if result.repaired else ""
        return cls.model_validate({name: row[name] for name in cls.model_fields if name in row})

    @property
    def label(self) -> str:
        return self.name or self.claim

    @property
    def passes(self) -> float | None:
        """The least constant that the tests accept, unless a proved one is there to be quoted."""
        return None if self.proved else self.smallest_constant

    @property
    def is_sound(self) -> bool:
        """Whether it stands as printed, or does so but for deltas that no one uses."""
        return self.printed in STANDING or (
            self.impact == "corner" and self.at_ordinary_delta in STANDING
        )

    @property
    def word(self) -> str:
        return first_word(self.headline)

    @property
    def verdict(self) -> Span:
        return Span("headline", self.headline)


def briefs_of(results: Sequence[ClaimResult], tables: Sequence[Tightness] = ()) -> list[Brief]:
    by_id = {result.claim: result for result in results}
    gaps = gaps_beneath(results)
    rows = {t.claim: (t, row) for t in tables for row in t.rows if row.delta == ORDINARY_DELTA}
    # A constant for every horizon counts only if these results confirm its sharper bound.
    confirmed = {result.claim for result in results if result.printed.verdict == "confirmed"}
    proved = {item.claim: item for t in tables for item in t.proved if item.source in confirmed}
    briefs = []
    for result in named_apart(results):
        more: dict[str, object] = {"gaps": gaps[result.claim]}
        if proof := proof_of(result.printed) or proof_of(result.printed, "ordinary"):
            more["given"] = unconfirmed(ground(proof, result), by_id)
            more["proved_by"] = list(proof.uses)
        if item := proved.get(result.claim):
            more |= {"proved": rounded_up(item.constant), "proved_given": item.given}
        if result.claim in rows:
            table, row = rows[result.claim]
            more |= {"setting": row.setting or table.title, "remark": " ".join(_remarks(row))}
            more["forced"] = rounded_down(row.hardest.lower)
            more["certified"] = rounded_up(row.certified)
        briefs.append(Brief.of(result).model_copy(update=more))
    return briefs


def _remarks(row: Row) -> Iterator[str]:
    if given := row.hardest.given:
        yield f"The {rounded_down(row.hardest.lower):g} needs {given}."
        if plain := [forced.lower for forced in row.forced if not forced.given]:
            yield f"Without that, {rounded_down(max(plain)):g} is forced."
    for forced in row.forced:
        if not forced.is_certified and forced.lower > row.hardest.lower:
            elsewhere = forced.given or forced.instance
            yield f"With {elsewhere}, {rounded_down(forced.lower):g} is forced."
