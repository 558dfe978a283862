"""Blocks as Markdown. Nothing is typeset, since not every reader of Markdown can."""

import re
from collections.abc import Iterable, Iterator

from tailaudit.report.blocks import (
    Block,
    Glossary,
    Grid,
    Heading,
    Items,
    Line,
    Paragraph,
    spans,
    unfolded,
)
from tailaudit.report.terminal import words

# Only what could start markup is escaped, so that formulas stay readable in the source too.
_MARKUP = re.compile(r"[\\`*$~&]|(?<![^\W_])_|<(?=[A-Za-z/!?])|(?<=\])\(")
_MARKS = {"strong": "**", "link": "**", "emphasis": "*"}


def markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(filter(None, (text for b in unfolded(blocks) for text in _paragraphs(b))))


def _paragraphs(block: Block) -> Iterator[str]:
    match block:
        case Heading():
            yield f"{'#' * block.level} {_line(block.text)}"
        case Paragraph():
            yield _line(block.text)
        case Items():
            yield _line(block.lead)
            checks = [f"- [{'x' if holds else ' '}] {_line(line)}" for line, holds in block.checks]
            yield "\n".join([*checks, *(f"- {_line(line)}" for line in block.lines)])
        case Glossary():
            yield "\n".join(f"- **{_line(term)}:** {_line(text)}" for term, text in block.entries)
        case Grid():
            yield _line(block.title)
            rule = ["---:" if name in block.numbers else "---" for name in block.header]
            header, *rows = (
                [_line(cell).replace("|", r"\|") for cell in row]
                for row in (block.header, *block.rows)
            )
            yield "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def _line(line: Line) -> str:
    """Text and mathematics are escaped together, since markup could start where they meet."""
    written, text = "", ""
    for span in spans(line):
        if span.style in ("code", "id"):
            written, text = f"{written}{_escaped(text)}`{span.text}`", ""
        elif mark := _MARKS.get(span.style):
            written, text = f"{written}{_escaped(text)}{mark}{_line(span.text)}{mark}", ""
        else:
            text += words(span)
    return re.sub(r"^[#>+-]", r"\\\g<0>", " ".join((written + _escaped(text)).split()))


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)
