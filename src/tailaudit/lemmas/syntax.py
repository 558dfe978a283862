"""A lemma's lines as they are typed: a `Formula`'s arithmetic with subscripts and comparisons."""

import ast
import re
from collections.abc import Callable, Iterator
from typing import Any

from tailaudit.base.errors import InputError
from tailaudit.base.formula import CIRCULAR, FUNCTIONS, Formula

#: The functions that only a lemma has, with their numbers of arguments.
ARGUMENTS = {
    **dict.fromkeys(["sum", "prod"], 4),
    **dict.fromkeys(["dot", "outer"], 2),
    **dict.fromkeys(["norm", "transpose", "trace", "det", "inv", "E", "Var", "Pr"], 1),
    "factorial": 1,
}
_SHARED = [name for name in FUNCTIONS if name not in CIRCULAR]
_SIGNS = {ast.LtE: "<=", ast.Lt: "<", ast.GtE: ">=", ast.Gt: ">", ast.Eq: "==", ast.NotEq: "!="}
SIGNS = tuple(_SIGNS.values())


class Line(Formula):
    """An expression, or comparisons joined by "and". It is parsed only, and has no value.

    Beside a formula's nodes its tree has ("at", name, subscript), (sign, left, right) and
    ("and", comparison, ...). Messages quote the `whole` line, of which this may be one side.
    """

    _STRAY = r"[^\w\s.,()*/+\[\]<>=!-]"
    _SPELLING = "this sign has no meaning; write abs(x), norm(x), g[t], x^2, <= and the like"

    def __init__(self, text: str, whole: str = "") -> None:
        self.whole = whole or text
        self._typed: dict[Any, str] = {}
        super().__init__(text, None)

    def typed(self, node: Any) -> str:
        """A part of the tree, as it was typed."""
        return self._typed.get(node, self.text)

    def mistake(self, node: Any, cause: str) -> InputError:
        """The error that names this part of the tree, and goes on with the cause."""
        return self._refusal(f"{self.typed(node)[:40]!r} {cause}")

    def _prefixed(self, text: str) -> str:
        if word := re.search(r"\b(or|not|if|for)\b", text):
            cause = "each line holds comparisons joined by 'and'; state each case as a lemma"
            if word[0] == "for":
                cause = "a condition holds for all subscripts, or from one on, as 'for t >= 3'"
            raise self._refusal(f"at {word[0]!r}, {cause}")
        return re.sub(r"\b_and\b", "and", super()._prefixed(text))

    def _is_constant(self, tree: Any) -> bool:
        return False  # Numbers of any size are exact here, and the prover asks what is defined.

    def _translate(self, node: ast.expr, read: Callable[[ast.expr], Any]) -> Any:
        tree: Any
        match node:
            case ast.Subscript(ast.Name() as name, index) if not isinstance(index, ast.Tuple):
                tree = "at", read(name), read(index)
            case ast.Compare(first, signs, rest):
                sides = [read(side) for side in (first, *rest)]
                links = [(_SIGNS[type(sign)], *sides[i : i + 2]) for i, sign in enumerate(signs)]
                for link in links:
                    self._typed[link] = f"{self.typed(link[1])} {link[0]} {self.typed(link[2])}"
                tree = "and", *links
            case ast.BoolOp(ast.And(), values):
                tree = "and", *(link for value in values for link in self.comparisons(read(value)))
            case ast.Call(ast.Name() as function, given, []) if (
                self._quote(function) not in _SHARED
            ):
                tree = self._called(self._quote(function), len(given)), *map(read, given)
            case ast.Tuple():
                raise self._refusal("a comma stands outside a function; separate lines with ;")
            case _:
                tree = super()._translate(node, read)
        self._typed.setdefault(tree, self._quote(node))
        return tree

    def comparisons(self, tree: Any) -> tuple[Any, ...]:
        """The (sign, left, right) of which this part of the tree consists."""
        if not (isinstance(tree, tuple) and tree[0] == "and"):
            raise self.mistake(tree, "compares nothing; it needs one of <=, <, >=, > and ==")
        return tree[1:]

    def _called(self, name: str, count: int) -> str:
        if name not in ARGUMENTS:
            of = " of a lemma" * (name in CIRCULAR)
            known = ", ".join([*_SHARED, *ARGUMENTS])
            advice = f"write a product with * and a subscript in [ ]; the functions are {known}"
            raise self._refusal(f"'{name[:40]}' is not a function{of}; {advice}")
        if count != ARGUMENTS[name]:
            forms = {1: "one argument", 2: "two arguments", 4: f"the form {name}(term, s, 1, T)"}
            raise self._refusal(f"{name} takes {forms[ARGUMENTS[name]]}")
        return name

    def _refusal(self, cause: str) -> InputError:
        return refusal(self.whole, cause)


def refusal(line: str, cause: str) -> InputError:
    """The one line that a mistake in this line of a lemma gets."""
    return InputError(f"cannot read {line if len(line) <= 70 else line[:67] + '...'!r}: {cause}")


def walk(tree: Any) -> Iterator[Any]:
    """Every part of a tree, the whole first."""
    yield tree
    if isinstance(tree, tuple):
        for operand in tree[1:]:
            yield from walk(operand)


def free_names(tree: Any) -> list[str]:
    """Its names in order, without those of sequences, and without an index inside its sum."""
    match tree:
        case str():
            found = [tree]
        case ("at", _, index):
            found = free_names(index)
        case ("sum" | "prod", term, index, *limits):
            found = [name for name in free_names(term) if name != index]
            found += [name for limit in limits for name in free_names(limit)]
        case (_, *operands):
            found = [name for operand in operands for name in free_names(operand)]
        case _:
            found = []
    return list(dict.fromkeys(found))
