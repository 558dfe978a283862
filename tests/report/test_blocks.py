"""Each printer shows all that the blocks hold, in order."""

import re

import pytest

from tailaudit.report.blocks import (
    Glossary,
    Grid,
    Heading,
    Items,
    Paragraph,
    Part,
    Span,
    ids,
    strong,
)
from tailaudit.report.latex import latex_document
from tailaudit.report.markdown import markdown
from tailaudit.report.page.html import Html
from tailaudit.report.terminal import terminal

CHECKS = Items(["w7"], "w4", [("w5", True), ("w6", False)])
BLOCKS = [
    Heading(2, "w1"),
    Part("reading", [Paragraph([strong("w2"), " `w3`"]), Part("evidence", [CHECKS])]),
    Glossary([("w8", [Span("link", "w9", "a"), Span("small", "w10"), " ", ids(["w11", "w12"])])]),
    Grid(["w14", "w15"], [["w16", Span("emphasis", "w17")]], "w13"),
]


@pytest.mark.parametrize(
    ("printer", "holds", "fails"),
    [
        (terminal, "[ok] w5", "[FAILS] w6"),
        (markdown, "[x] w5", "[ ] w6"),
        (latex_document, r"\checkmark$}] w5", "{fails}}] w6"),
        (Html().blocks, '"ok">w5', '"fails">w6'),
    ],
)
def test_nothing_is_lost_and_a_failed_check_is_marked(printer, holds, fails):
    text = printer(BLOCKS)
    assert re.findall(r"\bw(\d+)", text) == [str(number) for number in range(1, 18)]
    assert holds in text and fails in text


def test_a_page_links_only_the_claims_that_it_has():
    line = Html({"lemma-1": "Lemma 1"}).line("lemma-1, lemma-12 and `lemma-1`")
    assert line == '<a href="#claim-lemma-1">Lemma 1</a>, lemma-12 and <code>lemma-1</code>'
