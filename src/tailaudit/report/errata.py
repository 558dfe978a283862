"""The errata: what stands and what fails, as a letter to the authors and as part of the page."""

from collections.abc import Iterator, Sequence

from tailaudit.audit.foundations import gaps_beneath, stands, stands_at_ordinary_delta
from tailaudit.audit.paper import Paper
from tailaudit.audit.result import ClaimResult, Judgement, named_apart
from tailaudit.audit.verdict import ORDINARY_DELTA
from tailaudit.base.prose import literal
from tailaudit.base.settings import Settings
from tailaudit.report.blocks import (
    Block,
    Glossary,
    Grid,
    Heading,
    Items,
    Line,
    Paragraph,
    Part,
    Span,
    ids,
)
from tailaudit.report.refutation import witnesses
from tailaudit.report.text import section
from tailaudit.report.vocabulary import IMPACTS, key

FAIRNESS = """\
Each statement was read with every quantifier and edge case, so many entries are slips that a reader
would correct in passing. Where a sign, a logarithm's base or a hypothesis stated nearby allows two
readings, the one that favours the paper was judged. A gap in a proof does not count against its
theorem."""
CAUTION = """\
Where a paper's text was extracted from PDF, please compare each entry with the original: a
symbol may have been lost, and another version may already correct it. Statements are
paraphrased, and logarithms are natural unless an entry says otherwise."""


def letter(results: Sequence[ClaimResult], settings: Settings) -> Iterator[Block]:
    """For marked results."""
    papers = by_paper(named_apart(results))
    counts = [_counts(own) for own in papers.values()]
    names = [literal(paper.authors or paper.title) for paper in papers]
    rows = [[label, *(str(count[label]) for count in counts)] for label in counts[0]]
    yield Heading(1, "Errata")
    yield Grid(["Statements and proof steps", *names], rows, numbers=names)
    if any(paper.authors for paper in papers):
        yield from map(Paragraph, (FAIRNESS, CAUTION))
    verdicts = (judgement.verdict for result in results for judgement in result.readings.values())
    yield key([*verdicts, *(word for r in results if r.impact for word in r.headline.split())])
    yield Paragraph(
        f"`tailaudit verify {literal(settings.results.as_posix())}/claims/ID.json` replays an "
        "entry's witness. This page was generated from the results at scale "
        f"`{settings.scale}`, seed {settings.seed}."
    )
    for paper, own in papers.items():
        yield from (Heading(2, literal(paper.title)), Paragraph(citation(paper)))
        for heading, lines in _overview(own).items():
            yield from section(3, heading, [Items(lines)] * bool(lines))
        yield from failures(own, level=3)


def by_paper(results: Sequence[ClaimResult]) -> dict[Paper, list[ClaimResult]]:
    papers: dict[Paper, list[ClaimResult]] = {}
    for result in results:
        if result.paper:
            papers.setdefault(result.paper, []).append(result)
    return papers


def citation(paper: Paper) -> str:
    """What follows a paper's title."""
    parts = {"By": paper.authors, "DOI": paper.doi, "Version read:": paper.version}
    cited = (f"{lead} {part.rstrip('.')}." for lead, part in parts.items() if part)
    return literal(" ".join(cited))


def failures(results: Sequence[ClaimResult], level: int) -> Iterator[Block]:
    """An erratum for each of a paper's claims that fails, from those that matter most."""
    for impact, meaning in IMPACTS.items():
        errata = [_erratum(r, results, level + 1) for r in results if r.impact == impact]
        yield from section(level, f"{impact.capitalize()}: {meaning}", errata)


def _counts(results: Sequence[ClaimResult]) -> dict[str, int]:
    standing = sum(stands(result.printed) for result in results)
    failed = [result for result in results if result.impact]
    mended = [result.impact for result in failed if stands(result.repaired)]
    return {
        "Stand as printed": standing,
        **{f"Stand once repaired: {impact}": mended.count(impact) for impact in reversed(IMPACTS)},
        "Fail, and no repair was shown to stand": len(failed) - len(mended),
        "Undecided": len(results) - standing - len(failed),
    }


def _overview(results: Sequence[ClaimResult]) -> dict[str, list[Line]]:
    def summary(result: ClaimResult) -> Line:
        return [_place(result), f": {result.title}. {result.summary}"]

    gaps = gaps_beneath(results)
    return {
        "What stands as printed": [summary(r) for r in results if stands(r.printed)],
        f"What stands as printed at the tested deltas of {ORDINARY_DELTA} and below": [
            _place(r) for r in results if r.impact and stands_at_ordinary_delta(r.printed)
        ],
        "Theorems whose printed proof has a gap": [
            [Span("id", r.claim), " rests on ", ids(gaps[r.claim]), "."]
            for r in results
            if r.kind == "theorem" and gaps[r.claim]
        ],
        "Undecided": [summary(r) for r in results if not r.impact and not stands(r.printed)],
    }


def _place(result: ClaimResult) -> Line:
    return [result.place, " (", Span("id", result.claim, result.claim), ")"]


def _erratum(result: ClaimResult, others: Sequence[ClaimResult], level: int) -> Part:
    def stated(reading: Judgement, impact: str = "") -> Line:
        verdict = Span("verdict", reading.verdict, impact)
        return [verdict, f". {reading.statement}", Span("display", reading.latex.strip())]

    used_by = ids(other.claim for other in others if result.claim in other.rests_on)
    terms: list[tuple[Line, Line]] = [
        ("Where", [_place(result), f": {result.title}."]),
        ("Verdict", [Span("headline", result.headline), "."]),
        ("Printed", stated(result.printed, result.impact or "")),
        *(("Witness", found) for found in witnesses(result.printed.evidence)),
        *([("Repair", stated(result.repaired))] if result.repaired else []),
        *[("Used by", [used_by, "."])] * bool(used_by),
        *(("Note", note) for note in result.notes),
    ]
    opening = Heading(level, result.label), Paragraph(result.failure)
    return Part("erratum", [*opening, Glossary(terms)], result.claim)
