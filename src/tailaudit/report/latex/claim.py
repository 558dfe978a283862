"""One claim as a document that a reader can follow without the paper or this program."""

import re
from collections.abc import Iterator, Mapping, Sequence

from tailaudit.audit.evidence import Derivation, Evidence
from tailaudit.audit.result import ClaimResult, Judgement
from tailaudit.audit.scope import joined
from tailaudit.report import text
from tailaudit.report.brief import verdicts
from tailaudit.report.errata import IMPACTS, citation
from tailaudit.report.latex.writer import Latex
from tailaudit.report.needed_tables import needed_tables
from tailaudit.tails.limits import ALPHA

_OUT = Latex()
_MEANINGS = {
    "confirmed": "code decided each step of a proof exactly, given the facts that it names",
    "supported": "a test that could have failed did not, which is not a proof",
    "refuted": f"an exact witness breaks it, or sampled runs do in a test at level {ALPHA:g}",
    "vacuous": "nothing meets its hypotheses, or it says no more than what holds surely",
    "inconclusive": "the evidence decides neither way",
}
_MARKS = {"[ok] ": r"$\checkmark$", "[FAILS] ": r"\textbf{fails}"}
_ASSUMED = "[assumed] "


def claim_document(
    result: ClaimResult,
    *,
    beneath: Mapping[str, ClaimResult],
    figures: Mapping[str, str],
    script: str | None,
) -> str:
    """`beneath` holds the claims that its proofs use, and `figures` maps files to captions."""
    result = result.marked()
    blocks = [*_opening(result), *_setting(result)]
    shown: list[Evidence] = []
    for name, judgement in result.readings.items():
        heading = "As printed" if name == "printed" else "Repaired"
        blocks.append(_OUT.heading(2, f"{heading}: {judgement.verdict}"))
        blocks += _reading(judgement, shown)
    if figures:
        blocks.append(_OUT.heading(2, "Figures" if len(figures) > 1 else "Figure"))
    for number, (file, caption) in enumerate(figures.items(), 1):
        blocks.append(_OUT.figure(file, f"Figure {number}. {_OUT.prose(caption)}"))
    if result.notes and result.cited:
        blocks += [_OUT.heading(2, "Notes"), *_notes(result)]
    if beneath:
        blocks.append(_OUT.heading(2, "The results that the proof uses"))
    for other in beneath.values():
        blocks += _used(other.marked())
    has_ticks = any(_MARKS["[ok] "] in block for block in blocks)
    tick = f"A {_MARKS['[ok] ']} marks a hypothesis or a step that code checked." * has_ticks
    return _OUT.document(
        [*blocks, _OUT.heading(2, "About this note"), tick, *_closing(result, script)]
    )


def _opening(result: ClaimResult) -> Iterator[str]:
    yield _OUT.heading(1, _OUT.prose(result.label))
    yield rf"{{\large {_OUT.prose(result.title)}\par}}"
    paper = result.cited
    source = f" of {_OUT.emphasis(_OUT.text(paper.title))}. " if paper else "."
    yield f"{_OUT.prose(result.place)}{source}{_OUT.text(citation(paper)) if paper else ''}"
    yield _OUT.strong(r"\boldmath " + _OUT.prose(verdicts(result)))
    yield _OUT.prose(result.summary)


def _setting(result: ClaimResult) -> Iterator[str]:
    described = [] if result.cited else _notes(result)  # A study's note says what it is about.
    if described or result.background or result.symbols or result.instances:
        yield _OUT.heading(2, "Setting")
    yield from described
    for heading, paragraph in result.background.items():
        yield f"{_OUT.strong(_OUT.prose(heading) + '.')} {_OUT.prose(paragraph)}"
    for header, meanings in (("symbol", result.symbols), ("instance", result.instances)):
        if meanings:
            yield _table([header, "meaning"], list(meanings.items()))


def _notes(result: ClaimResult) -> list[str]:
    """A paragraph starts after an empty line, and at a line such as "Algorithm: ..."."""
    parts = (part for note in result.notes for part in re.split(r"\n\n|\n(?=[A-Z]\w+: )", note))
    return list(map(_OUT.prose, parts))


def _reading(judgement: Judgement, shown: list[Evidence]) -> Iterator[str]:
    """Evidence that is in `shown` already is left out. The rest is added to it."""
    yield from (_OUT.prose(judgement.statement), _OUT.formula(judgement.latex))
    yield _OUT.prose(judgement.tested)
    others = [item for item in judgement.evidence if not isinstance(item, text.TABULATED)]
    if repeated := [item for item in others if item in shown]:
        checks = joined(list(dict.fromkeys(_OUT.code(item.check) for item in repeated)))
        yield f"The evidence above from {checks} counts here too."
    for item in others:
        if item not in shown:
            shown.append(item)
            yield _evidence(item)
    if rows := text.tail_rows(judgement):
        yield f"{_OUT.strong('Sampled runs.')} {_OUT.prose(text.TAIL_KEY)}"
        yield _table(text.TAIL_HEADER, rows)
    for table in needed_tables(judgement.evidence):
        if table.rows:
            yield from (_OUT.prose(table.title), _table(table.header, table.rows))


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Without its empty columns."""
    columns = [column for column in zip(header, *rows, strict=True) if any(column[1:])]
    cells = [list(map(_OUT.prose, row)) for row in zip(*columns, strict=True)]
    return _OUT.table(cells) if cells else ""


def _evidence(item: Evidence) -> str:
    first, *lines = text.evidence_lines(item)
    kind, colon, about = first.partition(": ")
    facts = [line.removeprefix(_ASSUMED) for line in lines if line.startswith(_ASSUMED)]
    parts = [
        f"{_OUT.strong(_OUT.prose(kind) + colon.strip())} {_OUT.prose(about)}",
        _OUT.labelled(_detail(line) for line in lines if not line.startswith(_ASSUMED)),
        f"It assumes {_OUT.prose(joined(facts))}." if facts else "",
    ]
    return "\n".join(filter(None, parts))


def _detail(line: str) -> tuple[str, str]:
    """A line's mark and its words."""
    start = next((start for start in _MARKS if line.startswith(start)), "")
    return _MARKS.get(start, ""), _OUT.prose(line.removeprefix(start))


def _used(result: ClaimResult) -> Iterator[str]:
    """A claim that a proof takes as given, with its own proof and without its tests."""
    judgement = result.repaired or result.printed
    state = judgement.verdict + (", as repaired" if result.repaired else "")
    yield _OUT.heading(3, f"{_OUT.code(result.claim)}: {_OUT.prose(result.title)} ({state})")
    proofs: Sequence[Evidence] = [e for e in judgement.evidence if isinstance(e, Derivation)]
    yield from _reading(judgement.model_copy(update={"evidence": proofs, "tested": ""}), [])


def _closing(result: ClaimResult, script: str | None) -> Iterator[str]:
    words = {r.verdict for r in result.readings.values()} | {result.printed.at_ordinary_delta}
    key: dict[str, str] = {word: meaning for word, meaning in _MEANINGS.items() if word in words}
    key |= {impact: meaning for impact, meaning in IMPACTS.items() if impact == result.impact}
    yield " ".join(f"{_OUT.emphasis(w.capitalize())} means that {m}." for w, m in key.items())
    if result.cited and result.cited.caveat:
        yield _OUT.prose(result.cited.caveat)
    if script:
        yield f"{_OUT.code(f'python {script}')} reproduces the counterexample with NumPy alone."
    settings = result.settings
    yield (
        f"The program tailaudit wrote this from its result {_OUT.code(result.claim)}, at scale "
        f"{_OUT.code(settings.scale)} and seed {settings.seed}."
    )
