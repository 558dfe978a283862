"""Prose and images as HTML. Whatever a user wrote stays text."""

import base64
import re
from collections.abc import Mapping
from pathlib import Path

from markupsafe import Markup

from tailaudit.base.prose import pieces, to_latex
from tailaudit.report.page.mathml import mathml

_ID = re.compile(r"(?<![\w/`.-])\w+-[\w.-]*\w")


def prose(text: str) -> Markup:
    """Its marked mathematics is typeset, and `backticks` mark code."""
    return Markup().join(
        mathml(to_latex(piece)) if is_maths else _with_code(piece)
        for piece, is_maths in pieces(text)
    )


def linked(text: str, names: Mapping[str, str]) -> Markup:
    """Prose in which the id of a claim, such as lemma-1, becomes a link with its name."""

    def link(word: str) -> Markup:
        return Markup('<a href="#claim-{}">{}</a>').format(word, prose(names[word]))

    parts, done = [], 0
    for word in _ID.finditer(text):
        if word[0] in names:
            parts += [prose(text[done : word.start()]), link(word[0])]
            done = word.end()
    return Markup().join([*parts, prose(text[done:])])


def data_url(png: Path) -> str:
    return "data:image/png;base64," + base64.b64encode(png.read_bytes()).decode()


def _with_code(text: str) -> Markup:
    parts = text.split("`") if text.count("`") % 2 == 0 else [text]
    return Markup().join(
        Markup("<code>{}</code>").format(part) if index % 2 else part
        for index, part in enumerate(parts)
    )
