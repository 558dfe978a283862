r"""Mathematics in prose. It is marked with dollar signs, as in "for $delta <= 0.1$".

Between them stands LaTeX, or the shorthand of docs/another-paper.md, which a terminal shows well.
Anything else is text: a lone dollar sign, an escaped one (\$), and a span with a command that is
not known, so that no one's prose can read a file or write markup. Double dollar signs in a
statement mark the formula that is also displayed below it.
"""

import re
from collections.abc import Iterator

from tailaudit.base.typeset import COMMANDS, SIGNS, TYPED, typeset

_PLAIN = {command: sign for sign, command in SIGNS.items()} | {
    **{"leq": "<=", "geq": ">=", "neq": "!=", "cdots": "...", "ldots": "...", "cdot": "*"},
    **{"langle": "<", "rangle": ">", "mid": "|", "top": "T", "Rightarrow": "=>", "|": "|"},
    **{"lceil": "ceil(", "rceil": ")", "lfloor": "floor(", "rfloor": ")", "left": "", "right": ""},
    **dict.fromkeys((",", ";", "quad", "qquad"), " "),
}

# Pandoc's rule, made stricter: "$5 and $6" and "$HOME/$USER" hold no mathematics.
_SPAN = re.compile(r"(?<![\w\\$])(\$\$?)(?=\S)([^$]+)(?<=[^\s\\])\1(?![\w$])")
_COMMAND = re.compile(r"\\([A-Za-z]+|.?)", re.S)
# The signs beyond ASCII are those that a `Formula` may be typed with.
_UNSAFE = re.compile(r'[^ -~\n²³\u2212\u00d7·πδληΛ]|[#%&~`"@]|\^\^')
_RUNS_INTO_NAME = re.compile(r"(?<=[^\W_])(?=\\(?!left|right)[A-Za-z])")
_BRACKET = re.compile(r"\\(langle|lceil|lfloor) *| *\\(rangle|rceil|rfloor)")
_ARGUMENT = r"\s*(?:\{((?:[^{}]|\{[^{}]*\})*)\}|(\\?\w+))"


def pieces(text: str) -> Iterator[tuple[str, bool]]:
    """The text in order, each piece with whether it is mathematics."""
    done = 0
    for span in _SPAN.finditer(text):
        if _is_mathematics(span[2]):
            yield text[done : span.start()].replace(r"\$", "$"), False
            yield span[2], True
            done = span.end()
    yield text[done:].replace(r"\$", "$"), False


def plain(text: str) -> str:
    """For a terminal or a table: no marks, and no backslashes in the mathematics."""
    return "".join(spelled(piece) if is_maths else piece for piece, is_maths in pieces(text))


def literal(text: str) -> str:
    """Prose that shows just this text, whatever dollar signs it has."""
    return text.replace("$", r"\$")


def displayed(text: str) -> str:
    """As LaTeX, the mathematics that the text marks with double dollar signs."""
    spans = [span[2] for span in _SPAN.finditer(text) if span[1] == "$$"]
    return r",\quad ".join(typeset(span, display=True) or span for span in spans)


def _is_mathematics(span: str) -> bool:
    depth = 0
    for brace in re.findall(r"[{}]", _COMMAND.sub("", span)):
        depth += 1 if brace == "{" else -1
        if depth < 0:
            return False
    known = all(f"\\{command}" in COMMANDS for command in _COMMAND.findall(span))
    return depth == 0 and known and not _UNSAFE.search(span)


def spelled(mathematics: str) -> str:
    """A marked piece without its backslashes."""
    if typed := TYPED.match(mathematics):
        return typed[1]

    def group(match: re.Match[str], number: int) -> str:
        return match[2 * number - 1] or match[2 * number] or ""

    def factor(text: str) -> str:
        return text if re.fullmatch(r"[\\\w.^]+", text) else f"({text})"

    rules = {
        rf"\\t?frac{_ARGUMENT * 2}": lambda m: f"{factor(group(m, 1))}/{factor(group(m, 2))}",
        rf"\\sqrt{_ARGUMENT}": lambda m: f"sqrt({group(m, 1)})",
        rf"\\(?:text|math[a-z]+|operatorname){_ARGUMENT}": lambda m: group(m, 1),
        rf"\\hat{_ARGUMENT}": lambda m: f"{group(m, 1)}_hat",
    }
    before = None
    while mathematics != before:  # An argument may hold another command.
        before = mathematics
        for pattern, spell in rules.items():
            mathematics = re.sub(pattern, spell, mathematics)
    mathematics = _RUNS_INTO_NAME.sub(" ", mathematics)
    mathematics = _BRACKET.sub(lambda bracket: _PLAIN[bracket[1] or bracket[2]], mathematics)
    return _COMMAND.sub(lambda command: _PLAIN.get(command[1], command[1]), mathematics)
