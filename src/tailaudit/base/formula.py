"""Formulas typed by users or stored in certificates. They are parsed, and never run as code."""

import ast
import copy
import math
import operator
import re
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import reduce
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np
from flint import arb
from numpy.typing import ArrayLike

from tailaudit.base.errors import InputError

MAX_LENGTH = 2000
MAX_DEPTH = 100
# A number that is not whole is taken to be rounded by up to this share of itself.
_INPUT_ROUNDING = 1e-14


def _interval(number: Fraction) -> arb:
    return arb(number.numerator) / number.denominator


def _interval_power(base: Any, exponent: Any) -> Any:
    """Flint's own power is undefined on an interval around zero, even for a square."""
    whole = exponent.unique_fmpz() if exponent.is_exact() and 0 < exponent <= 16 else None
    return base**exponent if whole is None else math.prod([base] * int(whole))


#: The trigonometric functions, in radians. A lemma cannot use them.
CIRCULAR = ("sin", "cos", "tan", "asin", "acos", "atan")
# Each function on arrays and on intervals. `min` and `max` take two or more arguments.
FUNCTIONS: dict[str, tuple[Callable[..., Any], Callable[..., Any]]] = {
    "log": (np.log, lambda x: x.log()),
    "ln": (np.log, lambda x: x.log()),
    "log2": (np.log2, lambda x: x.log_base(2)),
    "log10": (np.log10, lambda x: x.log_base(10)),
    "log1p": (np.log1p, lambda x: x.log1p()),
    "exp": (np.exp, lambda x: x.exp()),
    "sqrt": (np.sqrt, lambda x: x.sqrt()),
    "pow": (np.power, _interval_power),
    "abs": (np.abs, abs),
    "floor": (np.floor, lambda x: x.floor()),
    "ceil": (np.ceil, lambda x: x.ceil()),
    "min": (np.minimum, lambda x, y: x.min(y)),
    "max": (np.maximum, lambda x, y: x.max(y)),
    **{
        name: (getattr(np, re.sub("^a", "arc", name)), operator.methodcaller(name))
        for name in (*CIRCULAR, "sinh", "cosh", "tanh")
    },
}
_SYMPY = {"pow": "Pow", "abs": "Abs", "ceil": "ceiling", "min": "Min", "max": "Max"}
_CONSTANTS = {"e": math.e, "pi": math.pi}
# Made at each use, because an interval keeps the precision at which it was made.
_INTERVAL_CONSTANTS = {"e": arb.const_e, "pi": arb.pi}
_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta kappa lambda mu nu xi rho sigma tau phi chi psi "
    "omega Gamma Delta Theta Lambda Sigma Phi Psi Omega"
)
_TYPOGRAPHY = str.maketrans(
    {"^": "**", "²": "**2", "³": "**3", "\u2212": "-", "\u00d7": "*", "·": "*", "π": "pi"}
    | {"≤": "<=", "≥": ">=", "≠": "!="}
    | dict(zip("αβγδεζηθκλμνξρστφχψωΓΔΘΛΣΦΨΩ", _GREEK.split(), strict=True))
)
_NAME = re.compile(r"(?<![\w.])[A-Za-z_]\w*")
_NUMBER = re.compile(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?")

# A number, a name, or an operator or function name followed by its operands.
_Node = Fraction | str | tuple[Any, ...]


class Formula:
    """Arithmetic in `variables`, with + - * / ^, e, pi and the functions above.

    A variable hides the constant of the same name. `names` holds the variables that occur.
    With None for `variables`, every name but e and pi is one.
    """

    _STRAY = r"[^\w\s.,()*/+-]"
    _SPELLING = "write it with numbers, names, round brackets and + - * / ^ only"

    def __init__(self, text: str, variables: Iterable[str] | None) -> None:
        self.text = text
        self.names: set[str] = set()
        self._constants: set[str] = set()
        self._is_open, self._variables = variables is None, list(variables or ())
        if len(text) > MAX_LENGTH:
            raise self._refusal(f"it is longer than {MAX_LENGTH} characters")
        # The prefix lets Python's parser read a variable called `lambda`.
        self._source = self._prefixed(in_ascii(text))
        if stray := re.search(f"{self._STRAY}|^$", self._source, re.ASCII):
            raise self._refusal(self._at(stray.start()) + self._SPELLING)
        if glued := re.search(r"(?<![\w.])[\d.]+(?![eE][-+]?\d)[A-Za-z_(]", self._source):
            raise self._refusal(self._at(glued.start()) + "write each product with *, as in 2*t")
        try:
            tree = ast.parse(self._source, mode="eval")
        except (SyntaxError, RecursionError, MemoryError) as error:
            place = self._at((getattr(error, "offset", 0) or len(self._source) + 1) - 1)
            cause = "it is not arithmetic; check the brackets, and write each product with *"
            raise self._refusal(place + cause) from None
        self.tree = self._read(tree.body, 0)

    def __call__(self, /, **values: ArrayLike) -> np.ndarray:
        """The value in floating point: NaN or infinite where the formula is undefined."""
        self._require(values)
        with np.errstate(all="ignore"):
            arrays = {name: np.asarray(values[name], float) for name in self.names}
            return np.asarray(_in_floats(self.tree, _CONSTANTS | arrays))

    def enclose(self, /, **values: Any) -> Any:
        """A flint interval around every value that the formula takes on these intervals."""
        self._require(values)
        known = {name: arb(values[name]) for name in self.names}
        known |= {name: _INTERVAL_CONSTANTS[name]() for name in self._constants}
        return _in_intervals(self.tree, known)

    def symbolic(self, /, **values: Any) -> Any:
        """The formula in SymPy, with these expressions for its names. Its numbers stay exact."""
        import sympy

        self._require(values)
        known = {name: sympy.sympify(values[name], strict=True) for name in self.names}
        return _in_symbols(self.tree, {"e": sympy.E, "pi": sympy.pi} | known)

    def with_tree(self, tree: _Node) -> "Formula":
        """A part of this formula, or a rearrangement of it. Its messages quote the whole."""
        part = copy.copy(self)
        part.tree, part.names = tree, self.names & set(_leaves(tree))
        return part

    def __repr__(self) -> str:
        return f"Formula({self.text!r})"

    def _prefixed(self, text: str) -> str:
        return _NAME.sub(r"_\g<0>", text)

    def _read(self, node: ast.expr, depth: int) -> _Node:
        if depth > MAX_DEPTH:
            raise self._refusal(f"it is nested more than {MAX_DEPTH} deep")
        tree = self._translate(node, lambda child: self._read(child, depth + 1))
        if self._is_constant(tree):
            try:
                with np.errstate(all="ignore"):
                    finite = np.isfinite(_in_floats(tree, _CONSTANTS))
            except OverflowError:
                finite = False
            if not finite:
                raise self._refusal(f"{self._quote(node)} is undefined or too large")
        return tree

    def _translate(self, node: ast.expr, read: Callable[[ast.expr], _Node]) -> _Node:
        match node:
            case ast.Constant() if _NUMBER.fullmatch(self._quote(node)):
                return Fraction(self._quote(node))
            case ast.Name():
                name = self._quote(node)
                if name in self._variables or (self._is_open and name not in _CONSTANTS):
                    self.names.add(name)
                elif name in _CONSTANTS:
                    self._constants.add(name)
                else:
                    known = ", ".join(self._variables) or "none"
                    raise self._refusal(
                        f"'{name[:40]}' is not a variable; the variables are {known}"
                    )
                return name
            case ast.BinOp(left, ast.Pow(), right):
                return "pow", read(left), read(right)
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)], read(left), read(right)
            case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)], read(operand)
            case ast.Call(ast.Name() as function, arguments, []):
                name = self._quote(function)
                if name not in FUNCTIONS:
                    known = ", ".join(FUNCTIONS)
                    raise self._refusal(
                        f"'{name[:40]}' is not a function; the functions are {known}"
                    )
                if name in ("min", "max") and len(arguments) < 2:
                    raise self._refusal(f"{name} takes two or more arguments")
                if name == "pow" and len(arguments) != 2:
                    raise self._refusal("pow takes two arguments")
                if name not in ("min", "max", "pow") and len(arguments) != 1:
                    raise self._refusal(f"{name} takes one argument")
                return name, *map(read, arguments)
            case _:
                raise self._refusal(f"{self._quote(node)[:40]} is not allowed")

    def _is_constant(self, tree: _Node) -> bool:
        if isinstance(tree, tuple):
            return all(map(self._is_constant, tree[1:]))
        return tree not in self.names

    def _quote(self, node: ast.expr) -> str:
        return _as_typed(self._source[node.col_offset : node.end_col_offset])

    def _at(self, offset: int) -> str:
        """The start of a message about this place."""
        rest = _as_typed(self._source[offset:])
        return f"at {rest[:20]!r}, " if rest else "at its end, " * bool(self._source)

    def _require(self, values: Mapping[str, Any]) -> None:
        if missing := self.names - values.keys():
            raise self._refusal(f"it needs a value for {min(missing)}")

    def _refusal(self, cause: str) -> InputError:
        shown = self.text if len(self.text) <= 60 else self.text[:57] + "..."
        return InputError(f"cannot use the formula {shown!r}: {cause}")


def in_ascii(text: str) -> str:
    """The text on one line, with Greek letters and typographic signs spelled as in Python."""
    return " ".join(text.translate(_TYPOGRAPHY).split())


def _as_typed(source: str) -> str:
    return re.sub(r"(?<![\w.])_", "", source).replace("**", "^")


def read_definitions(given: Any) -> dict[str, str]:
    """Names for formulas, from a dict or a list of pairs. One may use the others."""
    try:
        pairs = [(str(n), str(text)) for n, text in getattr(given, "items", lambda: given)()]
    except (TypeError, ValueError):
        raise InputError(
            'definitions must map names to formulas, as in {"H": "1/(1 - g)"}'
        ) from None
    found: dict[str, str] = {}
    for typed, text in pairs:
        name = typed.translate(_TYPOGRAPHY)
        if not _NAME.fullmatch(name) or name in ("t", "T", "delta", *_CONSTANTS, *FUNCTIONS):
            raise InputError(f"{typed!r} cannot name a definition; choose another name")
        if name in found:
            raise InputError(f"{name} is defined twice")
        found[name] = text
    uses = {name: Formula(text, None).names for name, text in found.items()}
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        raise InputError(f"the definition of {error.args[1][0]} uses itself") from None
    return found


def expanded(text: str, definitions: Mapping[str, str]) -> str:
    """The text, with each defined name replaced by its formula in brackets."""

    def written_out(name: re.Match[str]) -> str:
        return f"({definitions[name[0]]})" if name[0] in definitions else name[0]

    while (longer := _NAME.sub(written_out, plain := text.translate(_TYPOGRAPHY))) != plain:
        if len(text := longer) > MAX_LENGTH:
            raise InputError(
                f"with its definitions a formula is longer than {MAX_LENGTH} characters"
            )
    return text


def _leaves(tree: _Node) -> list[Fraction | str]:
    if isinstance(tree, tuple):
        return [leaf for operand in tree[1:] for leaf in _leaves(operand)]
    return [tree]


def _in_floats(tree: _Node, values: Mapping[str, Any]) -> Any:
    if not isinstance(tree, tuple):
        return values[tree] if isinstance(tree, str) else np.float64(tree)
    head, *operands = tree
    arguments = [_in_floats(operand, values) for operand in operands]
    if head in ("floor", "ceil"):
        arguments = [_whole_if_rounded(arguments[0], operands[0], values)]
    return _apply(FUNCTIONS[head][0] if isinstance(head, str) else head, arguments)


def _in_intervals(tree: _Node, values: Mapping[str, Any]) -> Any:
    if not isinstance(tree, tuple):
        return values[tree] if isinstance(tree, str) else _interval(tree)
    head, *operands = tree
    arguments = [_in_intervals(operand, values) for operand in operands]
    return _apply(FUNCTIONS[head][1] if isinstance(head, str) else head, arguments)


def _in_symbols(tree: _Node, values: Mapping[str, Any]) -> Any:
    import sympy

    if not isinstance(tree, tuple):
        return values[tree] if isinstance(tree, str) else sympy.Rational(tree)
    head, *operands = tree
    arguments = [_in_symbols(operand, values) for operand in operands]
    if head in ("log2", "log10"):
        return sympy.log(*arguments, int(head[3:]))
    if head == "log1p":
        return sympy.log(1 + arguments[0])
    function = getattr(sympy, _SYMPY.get(head, head)) if isinstance(head, str) else head
    return _apply(function, arguments)


def _apply(function: Callable[..., Any], arguments: list[Any]) -> Any:
    return function(*arguments) if len(arguments) == 1 else reduce(function, arguments)


def _whole_if_rounded(found: Any, tree: _Node, values: Mapping[str, Any]) -> np.ndarray:
    """`found`, the tree's values, made whole wherever rounding explains the difference.

    In floats log(243) / log(3) is just below 5. An interval tells that from a true near miss.
    """
    found = np.array(found)
    whole = np.round(found)
    gap = np.abs(found - whole)
    near = np.flatnonzero((gap > 0) & (gap < np.clip(1e-9 * np.abs(whole), 1e-12, 1e-3)))
    if not len(near):
        return found
    names = [leaf for leaf in _leaves(tree) if isinstance(leaf, str)]
    inputs = {name: np.broadcast_to(values[name], found.shape) for name in names}
    _, firsts, kinds = np.unique(found.flat[near], return_index=True, return_inverse=True)
    balls = [
        _with_rounding(tree, {n: x.flat[at] for n, x in inputs.items()}) for at in near[firsts]
    ]
    rounded = near[np.array([ball.contains_integer() for ball in balls])[kinds]]
    found.flat[rounded] = np.round(found.flat[rounded])
    return found


def _with_rounding(tree: _Node, values: Mapping[str, Any]) -> arb:
    """An interval around the value, which allows for the rounding of every number in it."""
    if not isinstance(tree, tuple):
        value = float(values[tree] if isinstance(tree, str) else tree)
        return arb(value, 0 if value.is_integer() else _INPUT_ROUNDING * abs(value))
    head, *operands = tree
    arguments = [_with_rounding(operand, values) for operand in operands]
    if head in ("floor", "ceil") and (whole := arguments[0].unique_fmpz()) is not None:
        return arb(whole)
    return _apply(FUNCTIONS[head][1] if isinstance(head, str) else head, arguments)
