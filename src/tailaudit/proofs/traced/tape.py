"""The arithmetic of a traced step, as numbered lines that each apply one operation."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from scipy import special

#: A number, or the name of a line, of a state, of a draw, or `TIME`.
Term = float | str
Operation = tuple[str, Term] | tuple[str, Term, Term]
TIME = "@t"

#: What each operation means.
IN_FLOATS: dict[str, Callable[..., Any]] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "mod": np.mod,
    "floordiv": np.floor_divide,
    "pow": np.power,
    "min": np.minimum,
    "max": np.maximum,
    "neg": np.negative,
    "abs": np.abs,
    "floor": np.floor,
    "ceil": np.ceil,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "expm1": np.expm1,
    "log": np.log,
    "log1p": np.log1p,
    "log2": np.log2,
    "log10": np.log10,
    "sin": np.sin,
    "cos": np.cos,
    "atan": np.arctan,
    "tanh": np.tanh,
    "erf": special.erf,
    "ndtr": special.ndtr,
}
BINARY = {"add", "sub", "mul", "div", "mod", "floordiv", "pow", "min", "max"}


class Tape:
    """Lines by name, each after those that it uses. One operation gets one line."""

    def __init__(self, lines: Mapping[str, Operation] | None = None) -> None:
        self.lines: dict[str, Operation] = {}
        self._named: dict[Operation, str] = {}
        self._inputs: dict[Term, frozenset[str]] = {}
        self._needed: dict[Term, list[str]] = {}
        for name, operation in (lines or {}).items():
            self._write(name, operation)

    def apply(self, operation: str, *operands: Term) -> str:
        """The name of the line that holds this result."""
        line: Any = (operation, *operands)
        if line not in self._named:
            self._write(f"#{len(self.lines)}", line)
        return self._named[line]

    def inputs(self, *terms: Term) -> frozenset[str]:
        """The states, the draws and `TIME` on which these terms depend."""
        named = (self._inputs.get(term, {term}) for term in terms if isinstance(term, str))
        return frozenset().union(*named)

    def needed(self, term: Term) -> list[str]:
        """The lines that lead to this term, in order."""
        if term not in self._needed:
            wanted = {term}
            for name in reversed(self.lines):
                if name in wanted:
                    wanted.update(self.lines[name][1:])
            self._needed[term] = [name for name in self.lines if name in wanted]
        return self._needed[term]

    def value(
        self, term: Term, known: dict[str, Any], apply: Callable[..., Any] | None = None
    ) -> Any:
        """By `apply(operation, *operands)`, or else in floats. `known` keeps what is computed."""
        for name in () if term in known else self.needed(term):
            if name not in known:
                operation, *terms = self.lines[name]
                operands = [known[each] if isinstance(each, str) else each for each in terms]
                if apply:
                    known[name] = apply(operation, *operands)
                else:
                    known[name] = IN_FLOATS[operation](*operands)
        return known[term] if isinstance(term, str) else term

    def copied(self, term: Term, onto: "Tape", **replaced: Term) -> Term:
        """The same term on a tape, which may be this one, with some of its inputs replaced."""
        known = {name: replaced.get(name, name) for name in self.inputs(term)}
        return self.value(term, known, onto.apply)

    def _write(self, name: str, line: Operation) -> None:
        self._inputs[name] = self.inputs(*line[1:])
        self.lines[name], self._named[line] = line, name
