"""Blocks as ASCII LaTeX that pdflatex compiles with the packages of any distribution.

Whatever a user wrote stays text, and nothing stops TeX.
"""

import operator
import re
import unicodedata
from collections.abc import Iterable, Iterator

from tailaudit.base.typeset import GREEK, rewritten, typeset
from tailaudit.report.blocks import (
    Block,
    Glossary,
    Grid,
    Heading,
    Image,
    Items,
    Line,
    Paragraph,
    Span,
    spans,
    unfolded,
)
from tailaudit.report.terminal import words

_PREAMBLE = r"""\documentclass[a4paper]{article}
\usepackage[margin=24mm]{geometry}
\usepackage{amsmath,amssymb,array,graphicx,longtable}
% A displayed formula, shrunk if it is wider than the line.
\newcommand{\fitted}[1]{\sbox0{$\displaystyle #1$}%
  \ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi}
% These signs from the typewriter font, which has them all, so that they can be copied.
\renewcommand{\_}{\texttt{\symbol{95}}}
\renewcommand{\$}{\texttt{\symbol{36}}}
\renewcommand{\labelitemi}{$\bullet$}
\setcounter{secnumdepth}{0}
\setlength{\parindent}{0pt}
\setlength{\parskip}{5pt}
\setlength{\tabcolsep}{4pt}
\setlength{\extrarowheight}{2pt}
\raggedright
\begin{document}"""
_HEADINGS = {2: "section", 3: "subsection"}
_CHECKS = {True: r"$\checkmark$", False: r"\textbf{fails}"}
# Characters of a table's small type in one line, and those that the gap between columns takes.
_LINE, _GAP = 112, 3
# TeX stops at a line that its buffer cannot hold, so one is cut after this many tokens.
_PIECE = re.compile(r"(?:(?:\\[A-Za-z]+|\\.|.) *){1,1000}(\n?)")
_TEXT = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},  # After \item or \\ they would be read as options.
    **{"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"},
    **{'"': r"\texttt{\symbol{34}}", "`": r"\texttt{\symbol{18}}"},
    **{"ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}", "æ": r"\ae{}", "ł": r"\l{}", "Ł": r"\L{}"},
    **{"\u2013": "--", "\u2014": "---", "\u2018": "`", "\u2019": "'", "“": "``", "”": "''"},
}
_SIGNS = {
    **{"≤": r"\le", "≥": r"\ge", "≠": r"\ne", "≈": r"\approx", "±": r"\pm", "\u00d7": r"\times"},
    **{"·": r"\cdot", "\u2212": "-", "→": r"\to", "∞": r"\infty", "∈": r"\in", "√": r"\surd"},
    **{"∑": r"\sum", "∇": r"\nabla", "∂": r"\partial", "‖": r"\|", "⟨": r"\langle"},
    **{"⟩": r"\rangle", "∀": r"\forall", "∃": r"\exists", "\u2113": r"\ell", "°": r"{}^\circ"},
}
_ACCENTS = {
    **{"\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0304": "=", "\u0306": "u"},
    **{"\u0307": ".", "\u0308": '"', "\u030a": "r", "\u030b": "H", "\u030c": "v", "\u0327": "c"},
}
_STYLES = {"<super>": "${{}}^{{{}}}$", "<sub>": "${{}}_{{{}}}$"}
_LIGATURE = re.compile(r"(?<=-)(?=-)|(?<=')(?=')")


def latex_document(blocks: Iterable[Block]) -> str:
    paragraphs = (text for block in unfolded(blocks) for text in _paragraphs(block))
    whole = "\n\n".join(filter(None, [_PREAMBLE, *paragraphs, "\\end{document}\n"]))
    return _PIECE.sub(lambda piece: piece[0] + "%\n" * (not piece[1]), whole)


def _paragraphs(block: Block) -> Iterator[str]:
    match block:
        case Heading(level=1):
            yield rf"{{\LARGE\bfseries\boldmath {_line(block.text)}\par}}"
        case Heading():
            command = _HEADINGS.get(block.level, "subsubsection")
            yield rf"\{command}*{{\boldmath {_line(block.text)}}}"
        case Paragraph():
            yield _line(block.text)
        case Items():
            checks = [rf"\item[{{{_CHECKS[holds]}}}] {_line(line)}" for line, holds in block.checks]
            lines = [rf"\item {_line(line)}" for line in block.lines]
            yield _line(block.lead) + _list("itemize", [*checks, *lines])
        case Glossary():
            items = [rf"\item\textbf{{\boldmath {_line(t)}:}} {_line(m)}" for t, m in block.entries]
            yield _list("description", items)
        case Grid():
            yield from (_line(block.title), _table(block))
        case Image():  # It stays where it is, so that no figure drifts away from its claim.
            size = r"width=\linewidth,height=0.7\textheight,keepaspectratio"
            picture = rf"\centerline{{\includegraphics[{size}]{{{block.file}}}}}\smallskip"
            lines = [r"\medskip\begin{minipage}{\linewidth}", picture, r"\small"]
            yield "\n".join([*lines, _line(block.caption), r"\end{minipage}"])


def _list(environment: str, items: list[str]) -> str:
    start = rf"\begin{{{environment}}}\setlength{{\itemsep}}{{1pt}}\setlength{{\parskip}}{{0pt}}"
    return "\n".join(["", start, *items, rf"\end{{{environment}}}"]) if items else ""


def _table(table: Grid) -> str:
    """Cells wrap, and the table may run over pages."""
    rows = [table.header, *table.rows]
    columns = "".join(
        rf">{{\raggedright\arraybackslash}}p{{\dimexpr {share:.3f}\linewidth-2\tabcolsep}}"
        for share in _shares([list(map(words, column)) for column in zip(*rows, strict=True)])
    )
    header, *body = (" & ".join(map(_line, row)) + r" \\" for row in rows)
    start = rf"{{\footnotesize\begin{{longtable}}[l]{{{columns}}}"
    lines = [start, r"\hline", header, r"\hline\endhead", *body, r"\hline"]
    return "\n".join([*lines, r"\end{longtable}}"])


def _shares(columns: list[list[str]]) -> list[float]:
    """Each column's share of the line: room for its longest word, and then for its longest cell."""
    widths = [_GAP + max(map(len, " ".join(cells).split()), default=0) for cells in columns]
    for first_row in (1, 0):  # The header wraps before any other row does.
        wanted = [_GAP + max(map(len, cells[first_row:]), default=0) for cells in columns]
        while sum(widths) < _LINE and any(map(operator.lt, widths, wanted)):
            widths = [width + (width < most) for width, most in zip(widths, wanted, strict=True)]
    return [width / max(_LINE, sum(widths)) - 5e-4 for width in widths]


def _line(line: Line) -> str:
    return "".join(map(_span, spans(line))).strip()


def _span(span: Span) -> str:
    match span.style:
        case "text":
            return _text(span.text)
        case "verdict" | "small":
            return _text(words(span))
        case "strong" | "link" | "headline":
            return rf"\textbf{{\boldmath {_line(span.text)}}}"
        case "emphasis":
            return rf"\emph{{{_line(span.text)}}}"
        case "display":
            return _display(span.text)
        case "mathematics" if formula := typeset(span.text):
            return rf"\({formula}\)"
    return rf"\texttt{{{_text(span.text)}}}"


def _display(formula: str) -> str:
    """A formula's parts side by side, so that a line can break between them."""
    if not (whole := rewritten(formula)):
        return rf"\begin{{quote}}\texttt{{{_text(formula)}}}\end{{quote}}"
    parts = [rewritten(part) for part in re.split(r"\\q?quad\b", formula) if part.strip()]
    fitted = " \\quad\n".join(rf"\fitted{{{part}}}" for part in (parts if all(parts) else [whole]))
    return f"\n\\begin{{center}}\\lineskip=6pt\\lineskiplimit=6pt\n{fitted}\n\\end{{center}}"


def _text(typed: str) -> str:
    """Just these characters. One that the standard fonts lack shows as its code, as in [U+4E2D]."""
    letters = unicodedata.normalize("NFC", re.sub(r"\s+", " ", typed))
    return "{}".join("".join(map(_character, part)) for part in _LIGATURE.split(letters))


def _character(character: str) -> str:
    if character in _TEXT:
        return _TEXT[character]
    if " " <= character <= "~":
        return character
    if command := _SIGNS.get(character) or _greek(character):
        return f"${command}$"
    letter, *accents = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and accents and set(accents) <= _ACCENTS.keys():
        for accent in accents:
            letter = f"\\{_ACCENTS[accent]}{{{letter}}}"
        return letter
    if (simpler := unicodedata.normalize("NFKC", character)) != character:
        style = _STYLES.get(unicodedata.decomposition(character).partition(" ")[0])
        return style.format(rf"\text{{{_text(simpler)}}}") if style else _text(simpler)
    return f"{{[}}U+{ord(character):04X}{{]}}"


def _greek(character: str) -> str:
    found = re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(character, ""))
    name = found[2].lower().replace("lamda", "lambda") if found else ""
    name = name.capitalize() if found and found[1] == "CAPITAL" else name
    return f"\\{name}" if f"\\{name}" in GREEK else ""
