"""Blocks as plain text."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence

from tailaudit.base.prose import spelled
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

_WIDTH = 100
_LONGEST_TERM = 24


def terminal(blocks: Iterable[Block]) -> str:
    text, is_in_list = "", False
    for block in unfolded(blocks):
        if lines := list(_lines(block)):
            is_bare = isinstance(block, Items) and not (block.lines or block.checks)
            text += "\n" * (1 if is_bare and is_in_list else 2) + "\n".join(lines)
            is_in_list = is_bare
    return text.lstrip("\n")


def columns(rows: Sequence[Sequence[str]]) -> list[str]:
    """Left-aligned columns, as lines."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def words(line: Line) -> str:
    written = ""
    for span in spans(line):
        match span.style:
            case "text" | "id":
                written += span.text
            case "mathematics":
                written += spelled(span.text)
            case "code":
                written += f"`{span.text}`"
            case "verdict":
                written += span.text + f" ({span.target})" * bool(span.target)
            case "small":
                written += f", {words(span.text)}"
            case "strong" | "emphasis" | "link" | "headline":
                written += words(span.text)
    return written


def _lines(block: Block) -> Iterator[str]:
    match block:
        case Heading():
            yield from (lines := _wrapped(block.text))
            yield "-" * max(map(len, lines), default=0)
        case Paragraph():
            yield from _wrapped(block.text)
        case Items():
            yield from _wrapped(block.lead)
            for line, holds in block.checks:
                yield from _wrapped(line, "  [ok] " if holds else "  [FAILS] ")
            for line in block.lines:
                yield from _wrapped(line, "  - ")
        case Glossary():
            width = min(_LONGEST_TERM, max(len(words(term)) for term, _ in block.entries))
            for term, meaning in block.entries:
                yield from _wrapped(meaning, f"{words(term):{width}}   ")
        case Grid():
            yield from _wrapped(block.title)
            rows = [list(map(words, row)) for row in (block.header, *block.rows)]
            yield from (f"  {line}" for line in columns(rows))


def _wrapped(line: Line, label: str = "") -> list[str]:
    indent = " " * min(len(label), _WIDTH // 2)
    return textwrap.wrap(
        words(line), _WIDTH, initial_indent=label, subsequent_indent=indent, break_on_hyphens=False
    )
