"""One claim as a document that a reader can follow without the paper or this program."""

from collections.abc import Iterator, Mapping

from tailaudit.audit.evidence import Derivation
from tailaudit.audit.result import ClaimResult
from tailaudit.base.prose import literal
from tailaudit.report.blocks import Block, Heading, Image, Line, Paragraph, Span, first_word, strong
from tailaudit.report.errata import citation
from tailaudit.report.text import entry, reading, section
from tailaudit.report.vocabulary import key


def note(
    stored: ClaimResult,
    *,
    beneath: Mapping[str, ClaimResult],
    figures: Mapping[str, str],
    script: str | None,
) -> Iterator[Block]:
    """`beneath` holds the claims that its proofs use, and `figures` maps files to captions."""
    result, paper = stored.marked(), stored.cited
    source: Line = "."
    if paper:
        source = [" of ", Span("emphasis", literal(paper.title)), ". ", citation(paper)]
    yield from (Heading(1, result.label), Heading(3, result.title))
    yield from (
        Paragraph([result.place, source]),
        Paragraph(strong(f"Verdict: {result.headline}.")),
    )
    yield from entry(result, level=2)
    images = [Image(file, f"Figure {n}. {figures[file]}") for n, file in enumerate(figures, 1)]
    yield from section(2, "Figures" if len(images) > 1 else "Figure", images)
    used = [block for other in beneath.values() for block in _used(other.marked())]
    yield from section(2, "The results that the proof uses", used)

    yield Heading(2, "About this note")
    words = [judgement.verdict for judgement in result.readings.values()]
    yield key(
        [first_word(result.headline), *words, result.printed.at_ordinary_delta, result.impact]
    )
    yield Paragraph("A tick marks a hypothesis or a step that code checked.")
    if paper:
        yield Paragraph(literal(paper.caveat))
    if script:
        yield Paragraph(f"`python {script}` reproduces the counterexample without tailaudit.")
    yield Paragraph(
        f"The program tailaudit wrote this from its result `{result.claim}`, at scale "
        f"`{result.settings.scale}` and seed {result.settings.seed}."
    )


def _used(result: ClaimResult) -> Iterator[Block]:
    """A claim that a proof takes as given, with its own proof and without its tests."""
    judgement = result.repaired or result.printed
    state = judgement.verdict + (", as repaired" if result.repaired else "")
    yield Heading(3, f"`{result.claim}`: {result.title} ({state})")
    proofs = [item for item in judgement.evidence if isinstance(item, Derivation)]
    yield from reading(judgement.model_copy(update={"evidence": proofs, "tested": ""}), [], 4)
