"""A process's formulas in SymPy, so that a proof is about the very text that certificates hold."""

from fractions import Fraction
from functools import reduce
from typing import Any

from tailaudit.base.formula import Formula
from tailaudit.proofs.process import Process


def symbolic_formulas(process: Process, values: dict[str, Any]) -> dict[str, Any]:
    """Each definition and formula by its name. `values` gives t, Lambda and every parameter.

    A definition that is named in `values` is replaced by the value there.
    """
    known = dict(values)

    def read(text: str) -> Any:
        return _expression(Formula(text, known).tree, known)

    definitions = {name: known.setdefault(name, read(text)) for name, text in process.definitions}
    texts = process.model_dump(include={"initial", "sure", "contraction"})
    texts |= process.profile.model_dump(exclude={"kind"})
    return definitions | {name: read(text) for name, text in texts.items() if text}


def _expression(tree: Any, known: dict[str, Any]) -> Any:
    import sympy

    if isinstance(tree, Fraction):
        return sympy.Rational(tree)
    if isinstance(tree, str):
        return known[tree]
    head, *operands = tree
    arguments = [_expression(operand, known) for operand in operands]
    named = {"pow": sympy.Pow, "sqrt": sympy.sqrt, "log": sympy.log, "min": sympy.Min}
    function = named[head] if isinstance(head, str) else head
    return function(*arguments) if len(arguments) == 1 else reduce(function, arguments)
