"""The mathematics that is typeset: what a small grammar accepts, written again with braces.

TeX never sees a formula as it was typed. It sees only what `_Reader` writes, in which every
argument and script is a group, and every delimiter and column is one that TeX allows.
"""

import re

from tailaudit.base.prose import COMMANDS


def _commands(names: str) -> set[str]:
    return {f"\\{name}" for name in names.split()}


_ACCENTS = _commands("hat bar tilde widehat widetilde")
_FRACTIONS = _commands("frac tfrac dfrac binom")
_WRAPPERS = _ACCENTS | _commands(
    "sqrt overline underbrace operatorname operatorname* boldsymbol mathbb mathbf mathcal mathrm "
    "mathsf"
)
_CAPITALS_ONLY = _commands("mathbb mathcal")  # Their fonts would drop or change other signs.
_SIZES = _commands("big Big bigg Bigg bigl bigr Bigl Bigr")
_DELIMITERS = set("()[]|./<>") | _commands(
    "{ } | langle rangle lceil rceil lfloor rfloor lVert rVert lvert rvert"
)
# A displayed formula may use these besides the commands of prose.
_MORE_SYMBOLS = _commands(
    "propto equiv ll gg lesssim gtrsim implies iff rightarrow leftarrow varphi vartheta iota "
    "upsilon limsup liminf arg tanh cosh sinh otimes circ setminus prec succ star ast mapsto colon "
    "dim displaystyle textstyle ! : _ %"
)
SYMBOLS = ({f"\\{name}" for name in COMMANDS} | _MORE_SYMBOLS | _DELIMITERS) - (
    _FRACTIONS | _WRAPPERS | _commands("text left right")
)
_SCRIPTS = ("^", "_", "'")
_COLUMNS = {"gathered": 1, "cases": 2, "aligned": 10, "matrix": 10, "pmatrix": 10, "bmatrix": 10}
_TOKEN = re.compile(r"\\(?:begin|end|text) ?\{[^{}]*\}|\\operatorname\*|\\[A-Za-z]+|\\.?|\S")
_PLAIN = re.compile(r"[A-Za-z0-9+\-*=,;:!?~]|\\text ?\{[A-Za-z0-9 +\-*/=,.;:!?'()\[\]]*\}")
# Beyond these a formula may pass TeX's largest dimension, or fill its memory.
_LONGEST, _DEEPEST = 1000, 20
# TeX sets the argument of a bold symbol or an n-th root several times over.
_REPEATED_DEPTH = 5


class _NotInGrammarError(Exception):
    pass


def rewritten(formula: str) -> str | None:
    """The formula as LaTeX that compiles, or None if it is to be shown as typed."""
    if len(formula) > _LONGEST:
        return None
    try:
        return _Reader(" ".join(formula.split())).row(0, "")
    except _NotInGrammarError:
        return None


class _Reader:
    """Each method takes one construct off the tokens, and returns it as LaTeX."""

    def __init__(self, formula: str) -> None:
        self._tokens = ["", *reversed(_TOKEN.findall(formula))]  # The empty token is the end.

    def row(self, depth: int, *closers: str) -> str:
        """Atoms with their scripts, up to one of the closers, which is not taken."""
        written = ""
        while self._tokens[-1] not in closers:
            atom = "{}" if self._tokens[-1] in _SCRIPTS else self._atom(depth)
            scripts = self._scripts(depth)
            # TeX drops the braces round a lone accent, so {\hat x_1}_2 has a double script.
            written += atom + scripts + "{}" * (bool(scripts) and _has_accent(atom))
        return written

    def _atom(self, depth: int) -> str:
        token = self._tokens.pop()
        _require(depth <= _DEEPEST)
        if token in SYMBOLS or _PLAIN.fullmatch(token):
            return _spaced(token)
        if token == "{":
            return f"{{{self._up_to('}', depth + 1)}}}"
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
        _require(name in _COLUMNS)
        end = rf"\end{{{name}}}"
        return f"{{{token}{self._lines(end, _COLUMNS[name], depth + 2)}{end}}}"

    def _scripts(self, depth: int) -> str:
        primes, scripts = "", {}
        while (token := self._tokens[-1]) in _SCRIPTS:
            self._tokens.pop()
            _require(("^" if token == "'" else token) not in scripts)
            if token == "'":
                primes += r"\prime "
            else:
                scripts[token] = self._argument(depth + 1)
        if primes:
            scripts["^"] = f"{{{primes}{scripts.get('^', '')}}}"
        return "".join(token + script for token, script in scripts.items())

    def _argument(self, depth: int) -> str:
        is_group = self._tokens[-1] == "{"
        return self._atom(depth) if is_group else f"{{{self._atom(depth)}}}"

    def _delimiter(self) -> str:
        _require(self._tokens[-1] in _DELIMITERS)
        return _spaced(self._tokens.pop())

    def _lines(self, end: str, columns: int, depth: int) -> str:
        written, column = "", 1
        while True:
            # Without \relax, a line's first [ or * would be read as an option.
            written += r"\relax " * (column == 1) + self.row(depth, "&", r"\\", end)
            if (token := self._tokens.pop()) == end:
                return written
            column = column + 1 if token == "&" else 1
            _require(column <= columns)
            written += token

    def _up_to(self, closer: str, depth: int) -> str:
        written = self.row(depth, closer)
        self._tokens.pop()
        return written

    def _takes(self, token: str) -> bool:
        return self._tokens[-1] == token and bool(self._tokens.pop())


def _require(holds: bool) -> None:
    if not holds:
        raise _NotInGrammarError


def _spaced(token: str) -> str:
    return token + " " * token[1:].isalpha()


def _has_accent(latex: str) -> bool:
    return any(accent in latex for accent in _ACCENTS)
