r"""Mathematics in prose. It is marked with dollar signs, as in "for $delta <= 0.1$".

Between them stands LaTeX, or the shorthand of docs/another-paper.md, which a terminal shows well.
Anything else is text: a lone dollar sign, an escaped one (\$), and a span with a command that is
not listed here, so that no one's prose can read a file or write markup.
"""

import re
from collections.abc import Iterator

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta kappa lambda mu nu xi pi rho sigma tau phi chi "
    "psi omega ell Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
_FUNCTIONS = "log ln exp sin cos tan max min sup inf lim det sum prod Pr exists forall in int"
_OTHER_COMMANDS = (
    "frac tfrac binom sqrt hat bar tilde mathbb mathbf mathcal mathrm operatorname text left right "
    "le leq ge geq ne neq approx sim preceq succeq notin subset subseteq cup cap to Rightarrow "
    "pm cdot times ldots cdots dots infty partial nabla top perp mid wedge vee varepsilon "
    "langle rangle lceil rceil lfloor rfloor quad qquad"
)
_BARE = {*_GREEK.split(), *_FUNCTIONS.split()}
COMMANDS = {*_BARE, *_OTHER_COMMANDS.split(), *"{}|,; "}
_SIGNS = {"<=": "le", ">=": "ge", "!=": "ne", "+-": "pm", "->": "to", "...": "dots", "..": "ldots"}
_WORDS = {"eps": r"\epsilon", "log2": r"\log_2", "tr": r"\operatorname{tr}"}
_AROUND = {
    "sqrt": (r"\sqrt{", "}"),
    "ceil": (r"\lceil ", r"\rceil "),
    "floor": (r"\lfloor ", r"\rfloor "),
}
_PLAIN = {command: sign for sign, command in _SIGNS.items()} | {
    **{"leq": "<=", "geq": ">=", "neq": "!=", "cdots": "...", "ldots": "...", "cdot": "*"},
    **{"langle": "<", "rangle": ">", "mid": "|", "top": "T", "Rightarrow": "=>", "|": "|"},
    **{"lceil": "ceil(", "rceil": ")", "lfloor": "floor(", "rfloor": ")", "left": "", "right": ""},
    **dict.fromkeys((",", ";", "quad", "qquad"), " "),
}

# Pandoc's rule, made stricter: "$5 and $6" and "$HOME/$USER" hold no mathematics.
_SPAN = re.compile(r"(?<![\w\\$])\$(?=\S)([^$]+)(?<=[^\s\\])\$(?![\w$])")
_COMMAND = re.compile(r"\\([A-Za-z]+|.?)", re.S)
_UNSAFE = re.compile(r'[^ -~\n]|[#%&~`"@]|\^\^')
_TOKEN = re.compile(
    r"\\(?:text|mathrm|mathbb|operatorname)\{[^{}]*\}|\\[A-Za-z]+|\\.|log2\b|[A-Za-z]+(?:_hat\b)?"
    r"|\d+(?:,\d{3}\b)*(?:\.\d+)?(?:e[+-]?\d{1,9})?|[<>!]=|\+-|->|\.{2,3}|_\*|\*\^?| \| |.",
    re.S,
)
_RUNS_INTO_NAME = re.compile(r"(?<=[^\W_])(?=\\(?!left|right)[A-Za-z])")
_BRACKET = re.compile(r"\\(langle|lceil|lfloor) *| *\\(rangle|rceil|rfloor)")
_INNER_PRODUCT = re.compile(r"<([^\s=<>][^<>]*,[^<>]*[^\s<>])>")
_ADJACENT_NUMBERS = re.compile(r"(?<=\d)(?<![_^g]\d) (?=\d)")
_ARGUMENT = r"\s*(?:\{((?:[^{}]|\{[^{}]*\})*)\}|(\\?\w+))"


def pieces(text: str) -> Iterator[tuple[str, bool]]:
    """The text in order, each piece with whether it is mathematics."""
    done = 0
    for span in _SPAN.finditer(text):
        if _is_mathematics(span[1]):
            yield text[done : span.start()].replace(r"\$", "$"), False
            yield span[1], True
            done = span.end()
    yield text[done:].replace(r"\$", "$"), False


def plain(text: str) -> str:
    """For a terminal or a table: no marks, and no backslashes in the mathematics."""
    return "".join(_spelled(piece) if is_maths else piece for piece, is_maths in pieces(text))


def literal(text: str) -> str:
    """Prose that shows just this text, whatever dollar signs it has."""
    return text.replace("$", r"\$")


def to_latex(mathematics: str) -> str:
    """A marked piece with its shorthand written out."""
    mathematics = _INNER_PRODUCT.sub(r"\\langle \1\\rangle ", mathematics)
    tokens = _TOKEN.findall(_ADJACENT_NUMBERS.sub(" * ", mathematics))
    written: list[str] = []
    closers: list[str] = []
    while tokens:
        token = tokens.pop(0)
        following = tokens[0] if tokens else ""
        if token in _AROUND and following == "(":
            tokens.pop(0)
            written.append(_AROUND[token][0])
            closers.append(_AROUND[token][1])
        elif token in ("_", "^", "*^") and following == "(":
            tokens.pop(0)
            written.append(f"{_written(token)}{{")
            closers.append("}")
        elif token in ("_", "^", "*^") and following not in ("", "{") and following[0] != "\\":
            script = [tokens.pop(0) for _ in range(min(len(tokens), 1 + (following == "-")))]
            inner = "".join("*" if part == "*" else _written(part) for part in script)
            written.append(f"{_written(token)}{{{inner}}}")
        elif token in ("max", "min", "1") and following == "{":
            tokens.pop(0)
            written.append((r"\mathbf{1}" if token == "1" else _written(token)) + r"\{")
            closers.append(r"\}")
        elif token in ("(", "{"):
            written.append(token)
            closers.append(")" if token == "(" else "}")
        elif token in (")", "}") and closers and (token == "}" or closers[-1] != r"\}"):
            written.append(closers.pop())
        elif token == "]" and closers[-1:] == [")"] and _ends_interval(written):
            written.append(token)
            closers.pop()
        else:
            written.append(_written(token, before=written[-1] if written else ""))
    return "".join([*written, *(closer for closer in reversed(closers) if closer != ")")])


def _ends_interval(written: list[str]) -> bool:
    """Whether a square bracket closes a round one, as in (0, 1]."""
    return written.count("[") == written.count("]")


def _written(token: str, before: str = "") -> str:
    if token in _SIGNS:
        return rf"\{_SIGNS[token]} "
    if token in _BARE:
        return rf"\{token} "
    if token in _WORDS:
        return f"{_WORDS[token]} "
    if token.endswith("_hat"):
        return rf"\hat{{{_written(token.removesuffix('_hat'))}}}"
    if token.isalpha() and len(token) > 2 and not token.isupper():
        return rf"\operatorname{{{token}}}"
    if token[0].isdigit():
        digits, _, power = token.replace(",", "{,}").partition("e")
        factor = "" if digits == "1" else rf"{digits} \cdot "
        return f"{factor}10^{{{int(power)}}}" if power else digits
    if token == "*" and before not in ("{", "_", "^"):
        return r"\cdot " if before == " " else "^{*}"
    return {"*^": "_{*}^", "_*": "_{*}", " | ": r"\mid ", ".": r"\cdot "}.get(token, token)


def _is_mathematics(span: str) -> bool:
    depth = 0
    for brace in re.findall(r"[{}]", _COMMAND.sub("", span)):
        depth += 1 if brace == "{" else -1
        if depth < 0:
            return False
    known = all(command in COMMANDS for command in _COMMAND.findall(span))
    return depth == 0 and known and not _UNSAFE.search(span)


def _spelled(mathematics: str) -> str:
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
