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
    spans,
)
from tailaudit.report.page.mathml import mathml
from tailaudit.report.terminal import words
from tailaudit.report.text import IMPACTS, VERDICTS

_ID = re.compile(r"(?<![\w/.-])(\w+-[\w.-]*\w)")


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
            case Part(kind="reading"):
                yield element("div", self.blocks(block.blocks), style="reading")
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
        def row(tag: str, cells: Iterable[Line]) -> Iterator[Markup]:
            for name, cell in zip(table.header, cells, strict=True):
                is_number = table.wraps and name in table.numbers
                label = words(name) * is_number  # It stands above the cell once the row wraps.
                yield element(tag, self.line(cell), style="number" * is_number, data_name=label)

        head = element("thead", element("tr", *row("th", table.header)))
        body = element("tbody", *(element("tr", *row("td", cells)) for cells in table.rows))
        whole = element("table", head, body, style="theorems" if table.wraps else "tests")
        return whole if table.wraps else scrolling(whole)

    def _span(self, span: Span) -> Markup:
        text, target = span.text, span.target
        match span.style:
            case "text":
                return Markup().join(
                    self._span(Span("id", word)) if index % 2 and word in self.names else word
                    for index, word in enumerate(_ID.split(text))
                )
            case "mathematics" if formula := typeset(text):
                return mathml(formula)
            case "display":
                return scrolling(mathml(text, display=True), "formula", "span")
            case "id" if text in self.names:
                return self._span(Span("link", self.names[text], text))
            case "link":
                return element("a", Html().line(text), href=f"#claim-{target}")
            case "verdict":
                meaning = VERDICTS[text] + (f"; {IMPACTS[target]}" if target else "")
                shown = text + f" · {target}" * bool(target)
                return element("span", shown, style=f"verdict {text} {target}", title=meaning)
            case "strong" | "emphasis":
                return element("b" if span.style == "strong" else "i", self.line(text))
            case "small":
                return " " + element("small", self.line(text))
        return element("code", text)
