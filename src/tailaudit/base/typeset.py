"""Mathematics as LaTeX that compiles: a `Formula`, the shorthand of marked prose, or LaTeX itself.

TeX never sees mathematics as it was typed. It sees only what `_Printer` writes, in which every
argument and script is a group, and every delimiter and column is one that TeX allows.
"""

import operator
import re
from decimal import Context
from fractions import Fraction
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tailaudit.base.formula import Formula


def _commands(names: str) -> set[str]:
    return {f"\\{name}" for name in names.split()}


GREEK = _commands(
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega ell Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
# Shorthand writes these without their backslash.
_BARE = GREEK | _commands(
    "log ln exp sin cos tan max min sup inf lim det sum prod Pr exists forall in int"
)
_ACCENTS = _commands("hat bar tilde widehat widetilde")
_FRACTIONS = _commands("frac tfrac dfrac binom")
_CAPITALS_ONLY = _commands("mathbb mathcal")  # Their fonts would drop or change other signs.
_WRAPPERS = {*_ACCENTS, *_CAPITALS_ONLY} | _commands(
    "sqrt overline underbrace operatorname operatorname* boldsymbol mathbf mathrm mathsf"
)
_SIZES = _commands("big Big bigg Bigg bigl bigr Bigl Bigr")
_DELIMITERS = set("()[]|./<>") | _commands(
    "{ } | langle rangle lceil rceil lfloor rfloor lVert rVert lvert rvert"
)
SYMBOLS = {*_BARE, *_DELIMITERS, "\\ "} | _commands(
    "le leq ge geq ne neq approx sim preceq succeq notin subset subseteq cup cap to Rightarrow pm "
    "cdot times ldots cdots dots infty partial nabla top perp mid wedge vee varepsilon quad qquad "
    "propto equiv ll gg lesssim gtrsim implies iff rightarrow leftarrow varphi vartheta limsup "
    "liminf arg tanh cosh sinh otimes circ setminus prec succ star ast mapsto colon dim "
    "arcsin arccos arctan displaystyle textstyle , ; ! : _ %"
)
#: The commands that may stand in a sentence.
COMMANDS = SYMBOLS | _FRACTIONS | _WRAPPERS | _SIZES | _commands("text left right typed")
#: Mathematics may open with \typed{TEXT}. That text stands for it wherever nothing is typeset.
TYPED = re.compile(r"\\typed\{([^{}]*)\}")
_SCRIPTS = ("^", "_", "'")
_COLUMNS = {"gathered": 1, "cases": 2, "aligned": 10, "matrix": 10, "pmatrix": 10, "bmatrix": 10}
_LATEX = (
    r"\\(?:begin|end|text) ?\{[^{}]*\}|\\(?:mathrm|operatorname)\{(?:[A-Za-z0-9]|\\_)+\}"
    r"|\\operatorname\*|\\[A-Za-z]+|\\.?|\S"
)
_PLAIN = re.compile(
    r"[A-Za-z0-9+\-*=,;:!?~]|\\text ?\{[A-Za-z0-9 +\-*/=,.;:!?'()\[\]]*\}"
    r"|\\(?:mathrm|operatorname)\{.*"
)
# Beyond these a formula may pass TeX's largest dimension, or fill its memory.
_LONGEST, _DEEPEST = 1000, 20
# TeX sets the argument of a bold symbol or an n-th root several times over.
_REPEATED_DEPTH = 5

SIGNS = {"<=": "le", ">=": "ge", "!=": "ne", "+-": "pm", "->": "to", "...": "dots", "..": "ldots"}
# What a token of shorthand stands for.
_MEANS = {sign: f"\\{name}" for sign, name in SIGNS.items()} | {
    **{" | ": r"\mid", ".": r"\cdot", " *": r"\cdot", "*": "^ *", "*^": "_ * ^"},
    **{"_*": "_ *", "_star": "_ *", "^*": "^ *", "{*": "{ *", "**": "^", "==": "="},
    "log1p": r"\operatorname{log1p}",
    **{"eps": r"\epsilon", "tr": r"\operatorname{tr}"},
}
# A token that opens a bracket: what is written before it, and its two delimiters.
_BRACKETS = {
    **{"(": ("", "(", ")"), "[": ("", "[", "]"), "abs(": ("", "|", "|")},
    **{"ceil(": ("", r"\lceil ", r"\rceil "), "floor(": ("", r"\lfloor ", r"\rfloor ")},
    **{f"{name}{{": (f"\\{name}", r"\{", r"\}") for name in ("max", "min")},
    "1{": (r"\mathbf{1}", r"\{", r"\}"),
}
_NUMBER = r"(?:\d+(?:,\d{3}\b)*(?:\.\d+)?|(?<![A-Za-z\d.)\]}|])\.\d+)(?:[eE][+-]?\d{1,9})?"
# As in a `Formula`, a star between two factors is a product. The star of w* has no factor after it.
_TIMES = "\0"  # Its token, which no prose can hold.
_PRODUCT_STAR = re.compile(r"(?<=[\w)])(?<!_)\*(?=[\w(-]|\.\d)|(?<=[\d)])(?<![_^]\d)\*(?= )")
_SHORTHAND = "|".join(
    [
        r"(?:sqrt|ceil|floor|abs)\(|(?:max|min|(?<![_^])1)\{|log1p|_star\b",
        r"[A-Za-z]+(?:_hat\b|\d+\b)?",
        _NUMBER,
        r"[<>!=]=|\+-|->|\.{2,3}|[ _^{*]\*|\*\^| \| |\\(?:left|right|[Bb]igg?[lr]?)\.",
        _LATEX,
    ]
)
_INNER_PRODUCT = re.compile(r"<([^\s=<>][^<>]*,[^<>]*[^\s<>])>")
_ADJACENT_NUMBERS = re.compile(r"(?<=\d)(?<![_^g]\d) (?=\d)")
# A slash becomes a fraction only in a term that is made of factors and lies between separators.
_FACTOR = re.compile(
    r"[\w(\[]|\\(?:left[(\[]|sqrt|hat|mathrm|operatorname|log|exp|"
    + "|".join(name[1:] for name in GREEK)
    + ")"
)
_SEPARATOR = re.compile(r"[-+=<>,:]|\\(?:le|ge|leq|geq|mid|sum|prod|Rightarrow) ")

_SUM, _PRODUCT, _ATOM = range(3)
_FUNCTIONS = {
    **{"log10": "log_10({})", "log1p": "log(1 + {})", "trace": "tr({})", "Pr": "Pr[{}]"},
    **{"dot": r"\left\langle {} \right\rangle", "norm": r"\left\| {} \right\|"},
    "E": r"\mathbb{{E}}[{}]",
    **{name: f"\\{name}({{}})" for name in ("cos", "sin", "tan", "cosh", "sinh", "tanh")},
    **{f"a{name}": f"\\arc{name}({{}})" for name in ("cos", "sin", "tan")},
}
_SUFFIXES = {"transpose": r"^\top", "inv": "^{-1}", "factorial": "!"}


def typeset(shorthand: str, *, display: bool = False) -> str | None:
    """Marked mathematics as LaTeX, or None if it is to be shown as typed.

    A `display` stacks its fractions, and its brackets grow with what they hold.
    """
    shorthand = TYPED.sub("", shorthand)
    text = _INNER_PRODUCT.sub(r"\\langle \1\\rangle ", " ".join(shorthand.split()))
    text = _PRODUCT_STAR.sub(_TIMES, text.replace(" ** ", "**"))
    typed = re.findall(_SHORTHAND, _ADJACENT_NUMBERS.sub(" * ", text))
    tokens = [part for token in typed for part in _meaning(token)]
    return _Printer(tokens, display).whole() if len(shorthand) <= _LONGEST else None


def rewritten(latex: str) -> str | None:
    """The same for LaTeX, in which each letter and digit stands by itself."""
    tokens = re.findall(_LATEX, " ".join(latex.split()))
    return _Printer(tokens).whole() if len(latex) <= _LONGEST else None


def latex(formula: "Formula") -> str:
    """One that is too large to display is referred to, since a statement quotes its text."""
    return typeset(shorthand_of(formula), display=True) or r"\text{the formula above}"


def as_typed(text: str, shorthand: str) -> str:
    """Prose that shows this text in a terminal, and elsewhere this mathematics if it fits."""
    fits = text.isascii() and text.isprintable() and typeset(shorthand)
    return f"$\\typed{{{text}}}{shorthand}$" if fits else text


def shorthand_of(formula: "Formula") -> str:
    return _shorthand(formula.tree, _SUM)


def number(value: float) -> str:
    return _number(f"{value:.15g}")


def symbol(name: str) -> str:
    """Such as \\beta_{2} for beta2, or \\hat{K} for K_hat. A longer name is set upright."""
    letter, _, mark = name.partition("_")
    if re.fullmatch("[A-Za-z]", letter) or f"\\{letter}" in GREEK:
        if f"\\{mark}" in _ACCENTS:
            return f"\\{mark}{{{symbol(letter)}}}"
        if re.fullmatch("[A-Za-z]+", mark) and mark not in ("star", "inf"):
            return f"{{{symbol(letter)}_{{{symbol(mark)}}}}}"
    stem, index = re.fullmatch(r"(.*?)_?(\d*)", name, re.DOTALL).groups()  # type: ignore[union-attr]
    if name.endswith("_star"):
        stem, index = name.removesuffix("_star"), "*"
    elif name.endswith("_inf"):
        stem, index = name.removesuffix("_inf"), r"\infty"
    if f"\\{stem}" in GREEK:
        stem = f"\\{stem}"
    elif not re.fullmatch("[A-Za-z]", stem):
        stem = rf"\mathrm{{{re.sub('[^A-Za-z0-9]', '-', stem)}}}".replace("-", r"\_")
    return f"{{{stem}_{{{index}}}}}" if index else stem


def _shorthand(node: Any, least: int) -> str:
    """A formula's tree, in brackets if it binds less tightly than `least`."""
    match node:
        case Fraction():
            text = _decimal(node)
            binding = _PRODUCT if "e" in text else _ATOM
        case str():
            text, binding = symbol(node), _ATOM
        case (operator.add, left, right):
            text, binding = f"{_shorthand(left, _SUM)} + {_shorthand(right, _SUM)}", _SUM
        case (operator.sub, left, right):
            text, binding = f"{_shorthand(left, _SUM)} - {_shorthand(right, _PRODUCT)}", _SUM
        case (operator.mul, left, right):
            factor = _shorthand(right, _PRODUCT)
            # Side by side, 2 and 3 would read as 23, and 2 and a fraction as a mixed number.
            times = "*" if factor[0].isdigit() or factor.startswith(r"\frac") else r"\,"
            text, binding = f"{_shorthand(left, _PRODUCT)} {times} {factor}", _PRODUCT
        case (operator.truediv, left, right):
            text = rf"\frac{{{_shorthand(left, _SUM)}}}{{{_shorthand(right, _SUM)}}}"
            binding = _PRODUCT
        case (operator.neg, operand):
            text, binding = f"-{_shorthand(operand, _PRODUCT)}", _SUM
        case (operator.pos, operand):
            return _shorthand(operand, least)
        case ("pow", base, exponent):
            text, binding = f"{_shorthand(base, _ATOM)}^{{{_shorthand(exponent, _SUM)}}}", _PRODUCT
        case ("at", name, index):
            text, binding = f"{symbol(name)}_{{{_shorthand(index, _SUM)}}}", _ATOM
        case ("sum" | "prod" as name, term, index, first, last):
            first, last = _shorthand(first, _SUM), _shorthand(last, _SUM)
            limits = f"_{{{symbol(index)} = {first}}}^{{{last}}}"
            # A factor that follows a sum may be read as part of it, which changes nothing.
            binding = _PRODUCT if name == "sum" else _SUM
            text = f"\\{name}{limits} {_shorthand(term, _PRODUCT)}"
        case ("outer", left, right):
            return _shorthand((operator.mul, left, ("transpose", right)), least)
        case (name, operand) if name in _SUFFIXES:
            text, binding = _shorthand(operand, _ATOM) + _SUFFIXES[name], _PRODUCT
        case ("and", *links):
            text, binding, last = "", _SUM, None
            for sign, left, right in links:  # As in a < b < c, a shared side is written once.
                text += "" if left == last else r",\; " * bool(text) + _shorthand(left, _SUM)
                text, last = f"{text} {sign} {_shorthand(right, _SUM)}", right
        case (name, *operands):
            arguments = ", ".join(_shorthand(operand, _SUM) for operand in operands)
            text, binding = _FUNCTIONS.get(name, f"{name}({{}})").format(arguments), _ATOM
    return text if binding >= least else f"({text})"


def _decimal(value: Fraction) -> str:
    """A lemma's numbers are exact, so one that a float cannot hold keeps all its digits."""
    if abs(value) < 1e300 and Fraction(text := f"{float(value):.15g}") == value:
        return text
    digits = Context(prec=15 if pow(10, _LONGEST, value.denominator) else _LONGEST)
    return f"{digits.divide(value.numerator, value.denominator).normalize(digits):g}"


def _meaning(token: str) -> list[str]:
    if token.endswith("_hat"):
        return [r"\hat", "{", *_meaning(token.removesuffix("_hat")), "}"]
    if indexed := re.fullmatch(r"([A-Za-z]+)(\d+)", token):  # Such as log2, or t0
        name = [*_meaning(indexed[1]), "_", indexed[2]]
        return name if indexed[1] == "log" else ["{", *name, "}"]
    if token.isalpha() and token not in _MEANS:
        if f"\\{token}" in _BARE:
            return [f"\\{token}"]
        if len(token) > 2 and not token.isupper():
            return [rf"\operatorname{{{token}}}"]
    if re.fullmatch(r"\\[A-Za-z]+\.", token):  # Here the point is a delimiter, and no product.
        return [token[:-1], "."]
    return _MEANS[token].split() if token in _MEANS else [token]


def _number(typed: str) -> str:
    digits, _, power = typed.replace(",", "{,}").lower().partition("e")
    factor = "" if digits == "1" else rf"{digits} \cdot "
    return f"{factor}10^{{{int(power)}}}" if power else digits


class _NotInGrammarError(Exception):
    pass


class _Printer:
    """Each method takes one construct off the tokens, and returns it as LaTeX."""

    def __init__(self, tokens: list[str], display: bool = False) -> None:
        self._tokens = ["", *reversed(tokens)]  # The empty token is the end.
        self._display = display

    def whole(self) -> str | None:
        try:
            return self._row(0, "").strip()
        except _NotInGrammarError:
            return None

    def _row(self, depth: int, *closers: str) -> str:
        """Atoms with their scripts, up to one of the closers, which is not taken."""
        parts: list[str] = []
        while self._tokens[-1] not in closers:
            if self._takes(_TIMES):  # Side by side, a/b c would read as a/(b c).
                needs_sign = "/" in parts or not re.match(r"[A-Za-z({\\]", self._tokens[-1])
                parts += [r"\cdot "] * needs_sign
                continue
            atom = "{}" if self._tokens[-1] in _SCRIPTS else self._atom(depth, closers)
            scripts = self._scripts(depth)
            # TeX drops the braces round a lone accent, so {\hat x_1}_2 has a double script.
            parts.append(atom + scripts + "{}" * (bool(scripts) and _has_accent(atom)))
        return "".join(_stacked(parts) if self._display else parts)

    def _atom(self, depth: int, closers: tuple[str, ...] = ("",)) -> str:
        token = self._tokens.pop()
        _require(depth <= _DEEPEST)
        if token in _BRACKETS:
            return self._bracket(token, depth + 1, closers)
        if token in SYMBOLS or _PLAIN.fullmatch(token):
            return _spaced(token)
        if re.fullmatch(f"[A-Za-z]+|{_NUMBER}", token, re.ASCII):
            written = token if token.isalpha() else _number(token)
            return f"({written})" if "^" in written and self._tokens[-1] in _SCRIPTS else written
        if token == "{":
            return f"{{{self._up_to('}', depth + 1)}}}"
        if token == "sqrt(":
            return rf"\sqrt{{{self._up_to(')', depth + 1)}}}"
        if token in _FRACTIONS:
            return token + self._argument(depth + 1) + self._argument(depth + 1)
        if token == r"\sqrt" and self._takes("["):
            depth += _REPEATED_DEPTH
            return rf"\sqrt[{{{self._up_to(']', depth)}}}]{self._argument(depth)}"
        if token in _WRAPPERS:
            argument = self._argument(depth + (_REPEATED_DEPTH if token == r"\boldsymbol" else 1))
            # amsmath takes an accent inside an accent apart, and can leave a double script.
            _require(token not in _ACCENTS or not _has_accent(argument))
            _require(token not in _CAPITALS_ONLY or re.fullmatch("{[A-Z]+}", argument) is not None)
            return token + argument
        if token in _SIZES:
            return token + self._delimiter()
        if token == r"\left":
            opening, inside = self._delimiter(), self._up_to(r"\right", depth + 1)
            return rf"\left{opening}{inside}\right{self._delimiter()}"
        if token == r"\substack" and self._takes("{"):
            return rf"\substack{{{self._lines('}', 1, depth + 2)}}}"
        name = token.removeprefix(r"\begin{").removesuffix("}")
        _require(token.startswith(r"\begin{") and name in _COLUMNS)
        end = rf"\end{{{name}}}"
        return f"{{{token}{self._lines(end, _COLUMNS[name], depth + 2)}{end}}}"

    def _bracket(self, token: str, depth: int, closers: tuple[str, ...]) -> str:
        """A plain bracket may stay open, or be closed by the other kind, as in (0, 1]."""
        name, left, right = _BRACKETS[token]
        if token in ("(", "["):
            inside = self._row(depth, ")", "]", *closers)
            if self._tokens[-1] not in (")", "]"):
                return left + inside
            right = self._tokens.pop()
        else:
            inside = self._up_to("}" if token.endswith("{") else ")", depth)
        if self._display and re.search(r"\\(?:frac|sum|prod|sqrt)", inside):
            left, right = rf"\left{left}", rf"\right{right}"
        return name + left + inside + right

    def _scripts(self, depth: int) -> str:
        primes, scripts = "", {}
        while (token := self._tokens[-1]) in _SCRIPTS:
            self._tokens.pop()
            _require(("^" if token == "'" else token) not in scripts)
            if token == "'":
                primes += token
            else:
                scripts[token] = self._script(depth + 1)
        # TeX joins a superscript to primes only if it follows them at once.
        return primes + "".join(
            token + scripts[token] for token in (sorted(scripts) if primes else scripts)
        )

    def _script(self, depth: int) -> str:
        """One number or name, with or without a minus sign, or anything in brackets."""
        display, self._display = self._display, False
        if self._takes("("):
            inside = self._up_to(")", depth)
        elif self._takes("{"):
            inside = self._up_to("}", depth)
        else:
            is_negative = self._tokens[-1] == "-" and self._tokens[-2].lstrip("\\")[:1].isalnum()
            inside = (self._tokens.pop() if is_negative else "") + self._atom(depth)
            if re.search(r"\\(log|ln|exp|min|max|operatorname)", inside):  # As in 2^log(t)
                _require(self._tokens[-1] not in ("(", "_"))
        self._display = display
        return f"{{{inside}}}"

    def _argument(self, depth: int) -> str:
        token = self._tokens[-1]
        if token.isalnum():  # As in \frac12, a command takes one character.
            self._tokens[-1:] = reversed(token)
        return self._atom(depth) if token == "{" else f"{{{self._atom(depth)}}}"

    def _delimiter(self) -> str:
        _require(self._tokens[-1] in _DELIMITERS)
        return _spaced(self._tokens.pop())

    def _lines(self, end: str, columns: int, depth: int) -> str:
        written, column = "", 1
        while True:
            # Without \relax, a line's first [ or * would be read as an option.
            written += r"\relax " * (column == 1) + self._row(depth, "&", r"\\", end)
            if (token := self._tokens.pop()) == end:
                return written
            column = column + 1 if token == "&" else 1
            _require(column <= columns)
            written += token

    def _up_to(self, closer: str, depth: int) -> str:
        written = self._row(depth, closer)
        self._tokens.pop()
        return written

    def _takes(self, token: str) -> bool:
        return self._tokens[-1] == token and bool(self._tokens.pop())


def _stacked(parts: list[str]) -> list[str]:
    """The parts of a row, with each term such as a b / (c d) as a fraction."""
    written, term = [], list[str]()
    for part in [*parts, ""]:
        if part and not _SEPARATOR.match(part):
            term.append(part)
            continue
        above, below = term[:-2], term[-1:]
        if above and term[-2] == "/" and all(map(_FACTOR.match, above + below)):
            term = [rf"\frac{{{_unbracketed(above)}}}{{{_unbracketed(below)}}}"]
        written += [*term, part]
        term = []
    return written


def _unbracketed(parts: list[str]) -> str:
    inside = len(parts) == 1 and re.fullmatch(r"(?:\\left)?\((.*?)(?:\\right)?\)", parts[0])
    return inside[1] if inside else "".join(parts)


def _require(holds: bool) -> None:
    if not holds:
        raise _NotInGrammarError


def _spaced(token: str) -> str:
    return token + " " * token[1:].isalpha()


def _has_accent(latex: str) -> bool:
    return any(accent in latex for accent in _ACCENTS)
