"""Blocks as HTML. Whatever a user wrote stays text."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from markupsafe import Markup

from tailaudit.base.typeset import typeset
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
    first_word,
    opening,
    spans,
)
from tailaudit.report.page.mathml import mathml
from tailaudit.report.terminal import words
from tailaudit.report.vocabulary import IMPACTS, VERDICTS

_ID = re.compile(r"(?<![\w/.-])(\w+-[\w.-]*\w)")
# A line may break after a hyphen, a plus or a slash, as in 1e-08, -3 and 12-15/4096.
_BREAKABLE_NUMBER = re.compile(r"(?<![\w.])((?:(?:\d[\d.,]*e?)?[-+/])+\d+(?:[.,]\d+)*)")


def element(tag: str, *content: str, style: str = "", **attributes: str) -> Markup:
    """Its content is escaped unless it is `Markup`. `style` is its class."""
    named = {"class": style} | {name.replace("_", "-"): text for name, text in attributes.items()}
    written = Markup().join(Markup(' {}="{}"').format(*pair) for pair in named.items() if pair[1])
    return Markup("<{0}{1}>{2}</{0}>").format(tag, written, Markup().join(content))


def scrolling(content: str, style: str = "", tag: str = "div") -> Markup:
    cue = element("span", "Scroll sideways to see it all →", style="cue")
    return cue + element(tag, content, style=f"scroll {style}")


@dataclass(frozen=True)
class Html:
    """`names` has the name of each claim on the page by its id, which becomes a link."""

    names: Mapping[str, str] = field(default_factory=dict)
    shows_evidence: bool = False

    def blocks(self, blocks: Iterable[Block]) -> Markup:
        return Markup("\n").join(html for block in blocks for html in self._elements(block))

    def line(self, line: Line) -> Markup:
        return Markup().join(map(self._span, spans(line)))

    def _elements(self, block: Block) -> Iterator[Markup]:
        line = self.line
        match block:
            case Heading():
                yield element(f"h{block.level}", line(block.text))
            case Paragraph() if text := line(block.text):
                yield element("p", text, style="aside" * block.is_aside)
            case Items():
                yield self.blocks([Paragraph(block.lead)])
                items = [
                    element("li", line(text), style="ok" if holds else "fails")
                    for text, holds in block.checks
                ]
                if items := [*items, *(element("li", line(text)) for text in block.lines)]:
                    yield element("ul", *items)
            case Glossary():
                pairs = (element("dt", line(t)) + element("dd", line(m)) for t, m in block.entries)
                yield element("dl", *pairs)
            case Grid():
                yield from (self.blocks([Paragraph(block.title)]), self._table(block))
            case Part(kind="reading" | "refutation"):
                yield element("div", self.blocks(block.blocks), style=block.kind)
            case Part(kind="evidence"):
                inside = element("summary", "Evidence"), self.blocks(block.blocks)
                state = "open" * self.shows_evidence
                yield element("details", *inside, style="evidence", open=state)
            case Part(kind="erratum", blocks=[Heading() as name, Paragraph() as failure, *rest]):
                anchor = f"erratum-{block.claim}"
                seen = element("span", element("b", line(name.text)), " ", line(failure.text))
                link = element("a", "Link to this erratum", href=f"#{anchor}")
                folded = self.blocks(rest), element("p", link, style="aside on-screen")
                details = element("details", element("summary", seen), *folded)
                yield element("div", details, style="entry", id=anchor)

    def _table(self, table: Grid) -> Markup:
        has_outcomes = table.header[0] == "instance" or table.header[-1] == "outcome"

        def row(tag: str, cells: Iterable[Line]) -> Iterator[Markup]:
            for name, cell in zip(table.header, cells, strict=True):
                is_number = table.wraps and name in table.numbers
                is_named = is_number or (has_outcomes and name not in ("instance", "outcome"))
                label = words(name) * is_named  # It stands above the cell once the row wraps.
                style = "number" if is_number else "outcome" * (name == "outcome")
                yield element(tag, self.line(cell), style=style, data_name=label)

        head = element("thead", element("tr", *row("th", table.header)))
        body = element("tbody", *(element("tr", *row("td", cells)) for cells in table.rows))
        if table.wraps:
            return element("table", head, body, style="theorems wraps")
        return scrolling(element("table", head, body, style="tests" + " wraps" * has_outcomes))

    def _span(self, span: Span) -> Markup:
        text, target = span.text, span.target
        match span.style:
            case "text":
                return Markup().join(
                    self._span(Span("id", word))
                    if index % 2 and word in self.names
                    else _kept(word)
                    for index, word in enumerate(_ID.split(text))
                )
            case "mathematics" if formula := typeset(text):
                return mathml(formula)
            case "display":
                return scrolling(mathml(text, display=True), "formula", "span")
            case "id" if text in self.names:
                return self._span(Span("link", target or self.names[text], text))
            case "link":
                return element("a", Html().line(text), href=f"#claim-{target}")
            case "verdict":
                return _badge(words(span))
            case "headline":
                rest = element("span", self.line(text.removeprefix(opening(text))), style="scope")
                return element("span", _badge(opening(text)), rest, style="headline")
            case "strong" | "emphasis":
                return element("b" if span.style == "strong" else "i", self.line(text))
            case "small":
                return " " + element("small", self.line(text))
        return element("code", text)


def _badge(verdict: str) -> Markup:
    """Such as "refuted (misprint)"."""
    word, impacts = first_word(verdict), [impact for impact in IMPACTS if impact in verdict]
    meaning = "; ".join([VERDICTS.get(word, ""), *(IMPACTS[impact] for impact in impacts)])
    return element("span", verdict, style=" ".join(["verdict", word, *impacts]), title=meaning)


def _kept(text: str) -> Markup:
    """With each number on one line."""
    parts = enumerate(_BREAKABLE_NUMBER.split(text))
    return Markup().join(element("span", p, style="whole") if i % 2 else p for i, p in parts)
