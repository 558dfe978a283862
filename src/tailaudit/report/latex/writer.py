"""The blocks of a LaTeX document. Each takes text that is escaped already."""

import operator
import re
from collections.abc import Iterable, Sequence

from tailaudit.report.latex import escaping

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
_HEADINGS = {2: "section", 3: "subsection", 4: "subsubsection"}
# Characters of a table's small type in one line, and those that the gap between columns takes.
_LINE, _GAP = 112, 3
# TeX stops at a line that its buffer cannot hold, so one is cut after this many tokens.
_PIECE = re.compile(r"(?:(?:\\[A-Za-z]+|\\.|.) *){1,1000}(\n?)")


class Latex:
    """Writes the blocks that `errata_markdown.Markdown` writes, and figures too."""

    prose = staticmethod(escaping.prose)
    text = staticmethod(escaping.text)
    code = staticmethod(escaping.code)

    def strong(self, words: str) -> str:
        return rf"\textbf{{{words}}}"

    def emphasis(self, words: str) -> str:
        return rf"\emph{{{words}}}"

    def formula(self, latex: str) -> str:
        return escaping.display(latex) if latex.strip() else ""

    def heading(self, level: int, words: str) -> str:
        if level == 1:
            return rf"{{\LARGE\bfseries\boldmath {words}\par}}"
        return rf"\{_HEADINGS[level]}*{{\boldmath {words}}}"

    def bullets(self, lines: Iterable[str]) -> str:
        return self.labelled(("", line) for line in lines)

    def labelled(self, items: Iterable[tuple[str, str]]) -> str:
        """A list whose items have these labels, or else a bullet."""
        lines = [rf"\item{f'[{{{label}}}]' * bool(label)} {line}" for label, line in items]
        start = r"\begin{itemize}\setlength{\itemsep}{1pt}\setlength{\parskip}{0pt}"
        return "\n".join([start, *lines, r"\end{itemize}"]) if lines else ""

    def table(self, rows: Sequence[Sequence[str]]) -> str:
        """The first row is the header. Cells wrap, and the table may run over pages."""
        columns = "".join(
            rf">{{\raggedright\arraybackslash}}p{{\dimexpr {share:.3f}\linewidth-2\tabcolsep}}"
            for share in _shares(rows)
        )
        header, *body = (" & ".join(row) + r" \\" for row in rows)
        start = rf"{{\footnotesize\begin{{longtable}}[l]{{{columns}}}"
        lines = [start, r"\hline", header, r"\hline\endhead", *body, r"\hline"]
        return "\n".join([*lines, r"\end{longtable}}"])

    def figure(self, file: str, caption: str) -> str:
        """It stays where it is, so that no figure drifts away from its claim."""
        size = r"width=\linewidth,height=0.7\textheight,keepaspectratio"
        picture = rf"\centerline{{\includegraphics[{size}]{{{file}}}}}\smallskip"
        lines = [r"\medskip\begin{minipage}{\linewidth}", picture, rf"\small {caption}"]
        return "\n".join([*lines, r"\end{minipage}"])

    def document(self, blocks: Iterable[str]) -> str:
        whole = "\n\n".join(filter(None, [_PREAMBLE, *blocks, "\\end{document}\n"]))
        return _PIECE.sub(lambda piece: piece[0] + "%\n" * (not piece[1]), whole)


def _shares(rows: Sequence[Sequence[str]]) -> list[float]:
    """Each column's share of the line: room for its longest word, and then for its longest cell."""
    shown = [[re.sub(r"\\[A-Za-z]+", "x", re.sub(r"\\[()]", "", c)) for c in row] for row in rows]
    columns = [[re.sub("[{}]", "", cell) for cell in c] for c in zip(*shown, strict=True)]
    widths = [_GAP + max(map(len, " ".join(cells).split()), default=0) for cells in columns]
    for first_row in (1, 0):  # The header wraps before any other row does.
        wanted = [_GAP + max(map(len, cells[first_row:]), default=0) for cells in columns]
        while sum(widths) < _LINE and any(map(operator.lt, widths, wanted)):
            widths = [width + (width < most) for width, most in zip(widths, wanted, strict=True)]
    return [width / max(_LINE, sum(widths)) - 5e-4 for width in widths]
