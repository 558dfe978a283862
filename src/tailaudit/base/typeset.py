"""A formula as LaTeX."""

import operator
import re
from fractions import Fraction
from typing import Any

from tailaudit.base.formula import Formula

_SUM, _PRODUCT, _ATOM = range(3)
_GREEK = {
    "alpha",
    "beta",
    "gamma",
    "delta",
    "epsilon",
    "eta",
    "theta",
    "kappa",
    "lambda",
    "mu",
    "nu",
}
_GREEK |= {"pi", "rho", "sigma", "tau", "Gamma", "Delta", "Lambda", "Sigma"}
_FUNCTIONS = {
    "log2": r"\log_2\left({}\right)",
    "log10": r"\log_{{10}}\left({}\right)",
    "log1p": r"\log\left(1 + {}\right)",
    "sqrt": r"\sqrt{{{}}}",
    "abs": r"\left|{}\right|",
    "floor": r"\left\lfloor {}\right\rfloor",
    "ceil": r"\left\lceil {}\right\rceil",
}


def latex(formula: Formula) -> str:
    return _latex(formula.tree, _SUM)


def number(value: float) -> str:
    return _latex(Fraction(value), _SUM).removeprefix(r"1 \cdot ")


def symbol(name: str) -> str:
    """Such as \\beta_{2} for beta2. A longer name is set upright, as plain text."""
    stem, index = re.fullmatch(r"(.*?)_?(\d*)", name, re.DOTALL).groups()  # type: ignore[union-attr]
    if stem in _GREEK:
        stem = f"\\{stem}"
    elif not re.fullmatch("[A-Za-z]", stem):
        stem = rf"\mathrm{{{re.sub('[^A-Za-z0-9]', '-', stem)}}}".replace("-", r"\_")
    return f"{{{stem}_{{{index}}}}}" if index else stem


def _latex(node: Any, least: int) -> str:
    """In brackets if it binds less tightly than `least`."""
    text, binding = _bare(node)
    return text if binding >= least else rf"\left({text}\right)"


def _bare(node: Any) -> tuple[str, int]:
    match node:
        case Fraction():
            digits, _, power = f"{float(node):.15g}".partition("e")
            return (rf"{digits} \cdot 10^{{{int(power)}}}", _PRODUCT) if power else (digits, _ATOM)
        case str():
            return symbol(node), _ATOM
        case (operator.add, left, right):
            return f"{_latex(left, _SUM)} + {_latex(right, _SUM)}", _SUM
        case (operator.sub, left, right):
            return f"{_latex(left, _SUM)} - {_latex(right, _PRODUCT)}", _SUM
        case (operator.mul, left, right):
            factor = _latex(right, _PRODUCT)
            # Side by side, 2 and 3 would read as 23, and 2 and a fraction as a mixed number.
            times = r"\cdot" if factor[0].isdigit() or factor.startswith(r"\frac") else r"\,"
            return f"{_latex(left, _PRODUCT)} {times} {factor}", _PRODUCT
        case (operator.truediv, left, right):
            return rf"\frac{{{_latex(left, _SUM)}}}{{{_latex(right, _SUM)}}}", _PRODUCT
        case (operator.neg, operand):
            return f"-{_latex(operand, _PRODUCT)}", _SUM
        case (operator.pos, operand):
            return _bare(operand)
        case ("pow", base, exponent):
            return f"{{{_latex(base, _ATOM)}}}^{{{_latex(exponent, _SUM)}}}", _PRODUCT
    name, *arguments = node
    pattern = _FUNCTIONS.get(name, rf"\{name}\left({{}}\right)")
    return pattern.format(", ".join(_latex(argument, _SUM) for argument in arguments)), _ATOM
