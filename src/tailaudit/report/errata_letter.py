"""The errata as a document that could be sent to the authors, in Markdown or in LaTeX."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from tailaudit.audit.foundations import stands
from tailaudit.audit.result import ClaimResult, Judgement
from tailaudit.audit.verdict import ORDINARY_DELTA
from tailaudit.base.settings import Settings
from tailaudit.report.errata import IMPACTS, Errata, Erratum, citation
from tailaudit.report.errata_markdown import Markdown
from tailaudit.report.latex.writer import Latex

_FAIRNESS = """\
Each statement was read with every quantifier and edge case, so many entries are slips that a reader
would correct in passing. Where a sign, a logarithm's base or a hypothesis stated nearby allows two
readings, the one that favours the paper was judged. A gap in a proof does not count against its
theorem."""
_CAUTION = """\
Where a paper's text was extracted from PDF, please compare each entry with the original: a
symbol may have been lost, and another version may already correct it. Statements are
paraphrased, and logarithms are natural unless an entry says otherwise."""
_AT_ORDINARY_DELTA = {
    "supported": f" As printed it is supported at the tested deltas of {ORDINARY_DELTA} and below.",
    "confirmed": f" As printed it is confirmed for every delta of {ORDINARY_DELTA} and below.",
}


@dataclass(frozen=True)
class Letter:
    """Writes errata that were gathered from marked results."""

    out: Markdown | Latex

    def write(self, papers: Sequence[Errata], settings: Settings) -> str:
        out = self.out
        verify = out.code(f"tailaudit verify {settings.results.as_posix()}/claims/ID.json")
        key = (
            f"{out.emphasis('Confirmed')} means decided exactly. {out.emphasis('Supported')} means "
            "that a test which could have failed did not;\nit is not a proof. "
            f"{verify} replays an entry's witness.\nThis page was generated from the results at "
            f"scale {out.code(settings.scale)}, seed {settings.seed}."
        )
        preface = [_FAIRNESS, _CAUTION] * any(errata.paper.authors for errata in papers)
        blocks = [out.heading(1, "Errata"), self._overview(papers), *preface, key]
        return out.document([*blocks, *(b for errata in papers for b in self._paper(errata))])

    def _name(self, result: ClaimResult) -> str:
        return f"{self.out.prose(result.place)} ({self.out.code(result.claim)})"

    def _summary(self, result: ClaimResult) -> str:
        prose = self.out.prose
        return f"{self._name(result)}: {prose(result.title)}. {prose(result.summary)}"

    def _ids(self, claims: Iterable[str]) -> str:
        return ", ".join(map(self.out.code, claims))

    def _overview(self, papers: Sequence[Errata]) -> str:
        columns = [_counts(errata) for errata in papers]
        names = [self.out.text(errata.paper.authors or errata.paper.title) for errata in papers]
        rows = [[label, *(str(column[label]) for column in columns)] for label in columns[0]]
        return self.out.table([["Statements and proof steps", *names], *rows])

    def _paper(self, errata: Errata) -> Iterator[str]:
        out, paper = self.out, errata.paper
        yield out.heading(2, out.text(paper.title))
        yield out.text(citation(paper))
        lists = {
            "What stands as printed": [self._summary(result) for result in errata.standing],
            f"What stands as printed at the tested deltas of {ORDINARY_DELTA} and below": [
                self._name(result) for result in errata.standing_at_ordinary_delta
            ],
            "Theorems whose printed proof has a gap": [
                f"{out.code(claim)} rests on {self._ids(gaps)}."
                for claim, gaps in errata.gaps.items()
            ],
            "Undecided": [self._summary(result) for result in errata.undecided],
        }
        for heading, lines in lists.items():
            if lines:
                yield from (out.heading(3, heading), out.bullets(lines))
        for impact, meaning in IMPACTS.items():
            if entries := [entry for entry in errata.entries if entry.result.impact == impact]:
                yield out.heading(3, f"{impact.capitalize()}: {meaning}")
                for entry in entries:
                    yield from self._entry(entry)

    def _entry(self, entry: Erratum) -> Iterator[str]:
        out, result = self.out, entry.result
        yield out.heading(4, self._name(result))
        yield f"{out.prose(result.title)}. {out.prose(result.failure)}".strip()
        impact = f"{result.impact}."
        impact += _AT_ORDINARY_DELTA.get(result.printed.at_ordinary_delta or "", "")
        if entry.used_by:
            impact += f" Used by {self._ids(other.claim for other in entry.used_by)}."
        yield out.bullets(
            [
                self._reading("Printed", result.printed),
                *(f"{out.strong('Witness:')} {out.prose(found)}" for found in entry.witnesses),
                self._reading("Repair", result.repaired)
                if result.repaired
                else f"{out.strong('Repair:')} none is proposed.",
                f"{out.strong('Impact:')} {impact}",
                *(f"{out.strong('Note:')} {out.prose(note)}" for note in result.notes),
            ]
        )

    def _reading(self, label: str, reading: Judgement) -> str:
        out = self.out
        words = f"{out.strong(label)} ({reading.verdict}): {out.prose(reading.statement)}"
        return f"{words}\n{out.formula(reading.latex)}".strip()


def _counts(errata: Errata) -> dict[str, int]:
    failed = [entry.result for entry in errata.entries]
    mended = [result.impact for result in failed if stands(result.repaired)]
    return {
        "Stand as printed": len(errata.standing),
        **{f"Stand once repaired: {impact}": mended.count(impact) for impact in reversed(IMPACTS)},
        "Fail, and no repair was shown to stand": len(failed) - len(mended),
        "Undecided": len(errata.undecided),
    }
