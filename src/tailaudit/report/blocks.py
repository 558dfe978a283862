"""The parts that all text about results is made of.

A result is worded once, as blocks. The modules `terminal`, `markdown`, `latex` and `page.html`
only print them, and each sees to it that a user's text stays text.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from tailaudit.base.prose import pieces


@dataclass(frozen=True)
class Span:
    """Words of one style.

    A `link` leads to the claim `target`. An `id` is a claim's, which a page replaces by a link with
    its name, or with its `target`. `small` words qualify what comes before them. The target of a
    `verdict` is its impact, if it has one. A `headline` is a claim's, whole. A `display` holds
    LaTeX, and is left out where nothing is typeset, since the words beside it say the same.
    """

    style: Literal[
        "text", "mathematics", "code", "strong", "emphasis", "small", "link", "id", "verdict",
        "headline", "display",
    ]  # fmt: skip
    text: str
    target: str = ""


#: A string is prose, with $marked mathematics$ and `code`.
Line: TypeAlias = "str | Span | Sequence[Line]"


@dataclass(frozen=True)
class Heading:
    level: int
    text: Line


@dataclass(frozen=True)
class Paragraph:
    text: Line
    is_aside: bool = False


@dataclass(frozen=True)
class Items:
    """A list, after a line that leads into it. `checks` has those that code found true or false."""

    lines: Sequence[Line]
    lead: Line = ""
    checks: Sequence[tuple[Line, bool]] = ()


@dataclass(frozen=True)
class Glossary:
    """Terms and their meanings."""

    entries: Sequence[tuple[Line, Line]]


@dataclass(frozen=True)
class Grid:
    """`numbers` names the columns of numbers. A narrow page scrolls a table unless it `wraps`."""

    header: Sequence[str]
    rows: Sequence[Sequence[Line]]
    title: str = ""
    numbers: Sequence[str] = ()
    wraps: bool = False

    def without_empty_columns(self) -> "Grid":
        kept = [i for i in range(len(self.header)) if any(row[i] for row in self.rows)]
        header = [self.header[i] for i in kept]
        return replace(self, header=header, rows=[[row[i] for i in kept] for row in self.rows])


@dataclass(frozen=True)
class Image:
    file: str
    caption: str


@dataclass(frozen=True)
class Part:
    """Blocks that a page sets apart, or folds away. Elsewhere they simply follow each other.

    An erratum is about `claim`, and its first two blocks are seen while it is folded.
    """

    kind: Literal["reading", "refutation", "evidence", "erratum"]
    blocks: Sequence["Block"]
    claim: str = ""


Block: TypeAlias = Heading | Paragraph | Items | Glossary | Grid | Image | Part


def strong(text: str) -> Span:
    return Span("strong", text)


def opening(headline: str) -> str:
    """A headline's first word, with any impact or doubt, such as "refuted (misprint)"."""
    return "".join(re.findall(r"^\w+(?: \([^)]*\))?", headline))


def first_word(headline: str) -> str:
    """Claims are coloured and filtered by this."""
    return opening(headline).partition(" ")[0]


def ids(claims: Iterable[str]) -> list[Line]:
    """These claims, with commas between them."""
    return [[", " * (index > 0), Span("id", claim)] for index, claim in enumerate(claims)]


def spans(line: Line) -> Iterator[Span]:
    """A line in order, with its prose taken apart."""
    if isinstance(line, Span):
        yield from [line] * bool(line.text)
    elif not isinstance(line, str):
        yield from (span for part in line for span in spans(part))
    else:
        for piece, is_mathematics in pieces(line):
            if is_mathematics:
                yield Span("mathematics", piece)
                continue
            for index, part in enumerate(re.split(r"`([^`]+)`", piece)):
                yield from spans(Span("code" if index % 2 else "text", part))


def unfolded(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        yield from unfolded(block.blocks) if isinstance(block, Part) else [block]
