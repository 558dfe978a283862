"""A lemma's witness as a short Python file that checks the hypotheses and both sides."""

import ast
import builtins
import keyword
import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import count
from typing import Any

from tailaudit.export import lemma_helpers
from tailaudit.export.script import comments, sources
from tailaudit.lemmas.exact import Point, Values, replay
from tailaudit.lemmas.problem import CHANCES, Problem, Relation, Term, is_call, is_whole
from tailaudit.lemmas.syntax import walk

_FORMS = {
    **{"add": "{} + {}", "sub": "{} - {}", "mul": "{} * {}", "div": "{} / {}", "pow": "{} ** {}"},
    **{"neg": "-{}", "matmul": "{} @ {}", "transpose": "{}.T", "trace": "{}.trace()"},
    **{"norm": "sqrt(abs({}))", "pi": "mp.pi"},
}
_IRRATIONAL = ("exp", "log", "sqrt", "norm", "pi", "det", "inv", "top")
_TAKEN = {*dir(builtins), *dir(lemma_helpers), *keyword.kwlist, *_IRRATIONAL, "Fraction"}
_TAKEN |= {"outcomes", "hypotheses", "left", "right"}
_EXACT = """\
from fractions import Fraction as Q

ROUNDING = 0"""
_ROUNDED = """\
from mpmath import exp, log, mp, sqrt

mp.dps = {digits}
Q, ROUNDING = mp.mpf, mp.mpf("1e-{kept}")  # Numbers closer than this count as equal."""


def lemma_script(about: str, problem: Problem, witness: Values, digits: int) -> str:
    """`digits` is the precision, where fractions will not do."""
    writer = _Writer(problem, witness)
    body = "\n".join(writer.lines())
    helpers = sources(lemma_helpers, body)
    code = " ".join([*helpers, body])
    imports = ["import math"] * ("math." in code) + ["import operator", "import sys"]
    imports += ["import numpy as np"] * ("np." in code)
    numbers = _EXACT if writer.is_rational else _ROUNDED.format(digits=digits, kept=digits * 3 // 4)
    header = comments(about, "The exit status is 1 if these values refute it, and 3 if not.")
    return "\n\n\n".join(["\n".join([header, *imports, numbers]), *helpers, body]) + "\n"


class _Writer:
    def __init__(self, problem: Problem, witness: Values) -> None:
        self.problem, self.witness, self.outcome = problem, witness, replay(problem, witness)
        lengths = [len(value) for name, value in witness.items() if name in problem.sequences]
        self.last = max([self.outcome.reach + problem.lookahead, *lengths]) + 1
        self.dimension = Point(problem, witness).dimension or 1
        self.names: dict[str, str] = {}
        for name in problem.kinds:
            self.names[name] = name if name not in _TAKEN else self._unused(f"{name}_")
        for index, letter in [*((f"#{n}", x) for n, x in enumerate("ijkmn")), (CHANCES, "w")]:
            self.names[index] = self._unused(letter)
        self.is_rational = not any(kind.psd for kind in problem.kinds.values())

    def lines(self) -> Iterator[str]:
        problem, goal = self.problem, self.outcome.goal
        yield from self._values()
        yield from ("", "hypotheses = {")
        checks: dict[str, list[str]] = {}
        for text, code in [*self._declarations(), *map(self._condition, problem.conditions)]:
            checks.setdefault(text, []).append(code)
        yield from (f"    {text!r}: {_tidy(' and '.join(c))}," for text, c in checks.items())
        yield "}"
        if self._is_random(goal.room):
            w, holds = self.names[CHANCES], _tidy(self._holds(goal.sign, goal.left, goal.right))
            yield f"{w} = min(outcomes, key=lambda {w}: {holds})  # One at which it fails."
        yield f"left = {_tidy(self._python(goal.left))}"
        yield f"right = {_tidy(self._python(goal.right))}"
        yield f"conclude(hypotheses, {goal.text!r}, left, {goal.sign!r}, right)"

    def _unused(self, name: str) -> str:
        taken = {*self.problem.kinds, *self.names.values()}
        return next(new for n in count() if (new := name + "_" * n) not in taken)

    def _values(self) -> Iterator[str]:
        problem, witness = self.problem, self.witness
        if problem.is_random:
            yield f"Pr = [{', '.join(map(_number, witness[CHANCES]))}]"
            yield "outcomes = range(len(Pr))"
        for name, kind in problem.kinds.items():
            own, sequence = self.names[name], problem.sequences.get(name)
            if sequence is None:
                values = map(_value, witness[name]) if kind.random else None
                yield f"{own} = " + (f"[{', '.join(values)}]" if values else _value(witness[name]))
                continue
            listed = enumerate(witness.get(name, ()), sequence.start)
            free = ", ".join(f"{i}: {_value(x)}" for i, x in listed if sequence.formula(i) is None)
            if sequence.rule is None:
                yield f"{own} = {{{free}}}"
            else:
                rule = _tidy(f"lambda {self.names['#0']}: {self._python(sequence.rule)}")
                yield f"{own} = Recursion({{{free}}}, {sequence.ruled_from}, {rule})"
        fixed = [(i, name, x) for name, own in problem.sequences.items() for i, x in own.fixed]
        for index, name, value in sorted(
            fixed, key=lambda f: (f[0], any(is_call(p, "at") for p in walk(f[2])))
        ):
            yield f"{self.names[name]}[{index}] = {_tidy(self._python(value))}"

    def _declarations(self) -> Iterator[tuple[str, str]]:
        if self.problem.is_random:
            yield "the chances are positive", "min(Pr) > 0"
            yield "they add up to 1", "holds(sum(Pr), '==', 1)"
        for name in self.problem.unknowns:
            kind, own, x = self.problem.kinds[name], self.names[name], self.names["#0"]
            each = f"{own}.values()" if kind.sequence else own if kind.random else ""
            tests = {
                "integer": "{0} == floor({0})",
                "symmetric": "({0} == {0}.T).all()",
                "psd": "holds(top(-{0}), '<=', 0)",
            }
            for word, test in tests.items():
                if getattr(kind, word):
                    code = f"all({test.format(x)} for {x} in {each})" if each else test.format(own)
                    yield f"{name} {word}", code

    def _condition(self, condition: Relation) -> tuple[str, str]:
        code = self._holds(condition.sign, condition.left, condition.right)
        if self._is_random(condition.room):
            code = f"all({code} for {self.names[CHANCES]} in outcomes)"
        for index, first in condition.every:
            code = f"every(lambda {self.names[index]}: {code}, {first}, {self.last})"
        return condition.text, code

    def _holds(self, sign: str, left: Term, right: Term) -> str:
        return f"holds({self._python(left)}, {sign!r}, {self._python(right)})"

    def _python(self, term: Term) -> str:
        match term:
            case Fraction():
                return _number(str(term))
            case str() if self._is_random(term):
                return f"{self.names[term]}[{self.names[CHANCES]}]"
            case str():
                return self.names[term]
            case ("at", name, index):
                return f"{self.names[name]}[{self._python(index)}]"
            case ("sum" | "prod" as name, summand, index, *limits):
                span = ", ".join(map(self._python, limits))
                terms = f"({self._python(summand)} for {self.names[index]} in span({span}))"
                return f"sum({terms}, Q(0))" if name == "sum" else f"math.prod({terms}, start=Q(1))"
            case ("E", inside):
                return f"E(lambda {self.names[CHANCES]}: {self._python(inside)})"
            case ("holds", *comparison):
                return f"Q(int({self._holds(*comparison)}))"
            case ("zero", shape):
                d = self.dimension
                size = {"vector": (d, 1), "row": (1, d), "matrix": (d, d)}[shape]
                return f"array(np.zeros({size}, int))"
            case ("I",):
                return f"array(np.eye({self.dimension}, dtype=int))"
            case ("trace", ("matmul", ("transpose", left), right)):
                return f"dot({self._python(left)}, {self._python(right)})"
        name, *operands = term
        is_root = name == "pow" and not is_whole(operands[1], self.problem.kinds)
        self.is_rational &= not (is_root or name in _IRRATIONAL)
        codes = [f"({self._python(operand)})" for operand in operands]
        if name in _FORMS and not all(isinstance(operand, Fraction) for operand in operands):
            # Beside a number that is exact, a whole one needs no Q.
            codes = [re.sub(r"^\(Q\((-?\d+)\)\)$", r"(\1)", code) for code in codes]
        return _FORMS[name].format(*codes) if name in _FORMS else f"{name}({', '.join(codes)})"

    def _is_random(self, term: Term) -> bool:
        """Whether it has a random name outside E."""
        if isinstance(term, tuple):
            return term[0] != "E" and any(map(self._is_random, term[1:]))
        return term in self.problem.kinds and self.problem.kinds[term].random


def _number(text: str) -> str:
    return f"Q({text})" if re.fullmatch(r"-?[1-9]\d*|0", text) else f"Q({text!r})"


def _value(given: Any) -> str:
    return _number(given) if isinstance(given, str) else f"array({given!r})"


def _tidy(code: str) -> str:
    """Without the brackets that are not needed."""
    return ast.unparse(ast.parse(code))
