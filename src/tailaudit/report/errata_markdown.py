"""The blocks of a Markdown page. Each takes text that is escaped already."""

import re
from collections.abc import Iterable, Sequence

from tailaudit.base.prose import plain

# Only what could start markup is escaped, so that formulas stay readable in the source too.
_MARKUP = re.compile(r"[\\`*$~&]|(?<![^\W_])_|<(?=[A-Za-z/!?])|(?<=\])\(|^[#>+-]")


def escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


class Markdown:
    text = staticmethod(escape)

    def prose(self, marked: str) -> str:
        return escape(plain(marked))

    def code(self, text: str) -> str:
        return f"`{text}`"

    def strong(self, words: str) -> str:
        return f"**{words}**"

    def emphasis(self, words: str) -> str:
        return f"*{words}*"

    def formula(self, latex: str) -> str:
        """Nothing, since not every reader of Markdown typesets. The statement says the same."""
        return ""

    def heading(self, level: int, words: str) -> str:
        return f"{'#' * level} {words}"

    def bullets(self, lines: Iterable[str]) -> str:
        return "\n".join(f"- {line}" for line in lines)

    def table(self, rows: Sequence[Sequence[str]]) -> str:
        """The first row is the header, and all columns but the first hold numbers."""
        header, *body = ([cell.replace("|", r"\|") for cell in row] for row in rows)
        rule = ["---", *("---:" for _ in header[1:])]
        return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *body))

    def document(self, blocks: Iterable[str]) -> str:
        return "\n\n".join(filter(None, blocks)) + "\n"
