"""A lemma handed to z3 or to SymPy as directly as each allows, with no search or induction of ours.

Neither has vectors of any dimension, or all laws. Terms are not shown to be defined.
"""

import operator
from fractions import Fraction
from itertools import count

import sympy
import z3

from tailaudit import Lemma

_SIGNS = {"<=": "le", "<": "lt", ">=": "ge", ">": "gt", "==": "eq", "!=": "ne"}
_PLAIN = {"add": "+", "sub": "-", "neg": "-", "mul": "*", "div": "/", "pow": "^"}


def _has_numbers_only(problem):
    return all(kind.shape == "number" and not kind.random for kind in problem.kinds.values())


def by_z3(statement, given):
    """With its own exp, log and powers, sums as recursive functions, and quantifiers."""
    problem, lines, numbers = Lemma(statement, given).problem, [], count()
    if not _has_numbers_only(problem):
        return "undecided"

    def written(term, indices=()):
        match term:
            case Fraction():
                return f"(/ {term.numerator}.0 {term.denominator}.0)"
            case str():
                return f"(to_real |{term}|)" if term in indices else f"|_{term}|"
            case ("at", name, index):
                return f"(|_{name}| (to_int {written(index, indices)}))"
            case ("sum" | "prod" as operation, summand, index, *ends):
                name, inner = f"series{next(numbers)}", (*indices, index)
                outer = " ".join(f"|{i}|" for i in indices)
                sign, empty = ("+", 0.0) if operation == "sum" else ("*", 1.0)
                rest = f"({sign} {written(summand, inner)} ({name} {outer} (- |{index}| 1) first))"
                body = f"(ite (< |{index}| first) {empty} {rest})"
                lines.append(f"(define-fun-rec {name} ({_whole(inner)} (first Int)) Real {body})")
                first, last = (f"(to_int {written(end, indices)})" for end in ends)
                return f"({name} {outer} {last} {first})"
        x, y, *_ = *(written(operand, indices) for operand in term[1:]), "", ""
        special = {
            "sqrt": f"(^ {x} 0.5)",
            "floor": f"(to_real (to_int {x}))",
            "min": f"(ite (< {x} {y}) {x} {y})",
            "max": f"(ite (> {x} {y}) {x} {y})",
            "log": f"(/ (log {x}) (log {y}))" if y else f"(log {x})",
            "pi": "pi",
        }
        return special.get(term[0]) or f"({_PLAIN.get(term[0], term[0])} {x} {y})"

    def holds(sign, left, right, every=()):
        indices = [index for index, _ in every]
        sign = {"==": "=", "!=": "distinct"}.get(sign, sign)
        text = f"({sign} {written(left, indices)} {written(right, indices)})"
        guard = " ".join(f"(>= |{index}| {first})" for index, first in every)
        return f"(forall ({_whole(indices)}) (=> (and {guard}) {text}))" if every else text

    for name, kind in problem.kinds.items():
        lines.append(f"(declare-fun |_{name}| ({'Int' * kind.sequence}) Real)")
        lines += [f"(assert (is_int |_{name}|))"] * (kind.integer and not kind.sequence)
    facts = [holds(c.sign, c.left, c.right, c.every) for c in problem.conditions]
    for name, own in problem.sequences.items():
        facts += [holds("==", ("at", name, Fraction(i)), value) for i, value in own.fixed]
        if own.rule is not None:
            facts.append(holds("==", ("at", name, "#0"), own.rule, [("#0", own.ruled_from)]))
    goal = " ".join(holds(goal.sign, goal.left, goal.right) for goal in problem.goals)
    solver = z3.Solver()
    solver.from_string(
        "".join([*lines, *(f"(assert {f})" for f in (*facts, f"(not (and {goal}))"))])
    )
    return {"unsat": "confirmed", "sat": "refuted"}.get(str(solver.check()), "undecided")


def _whole(indices):
    return " ".join(f"(|{index}| Int)" for index in indices)


def by_sympy(statement, given):
    """Sums in closed form; then `simplify` and `factor` with signs, or `solveset` for one name."""
    problem = Lemma(statement, given).problem
    if not _has_numbers_only(problem) or problem.sequences:
        return "undecided"
    names = {
        n: sympy.Symbol(n, real=True, integer=k.integer or None) for n, k in problem.kinds.items()
    }
    functions = {"abs": abs, "div": operator.truediv, "min": sympy.Min, "max": sympy.Max}

    def written(term):
        if not isinstance(term, tuple):
            return (
                sympy.Rational(term)
                if isinstance(term, Fraction)
                else names.get(term, sympy.Symbol(term, integer=True))
            )
        head, operands = term[0], [written(operand) for operand in term[1:]]
        if head in ("sum", "prod"):
            return (sympy.Sum if head == "sum" else sympy.Product)(operands[0], operands[1:]).doit()
        function = functions.get(head) or getattr(operator, head, None) or getattr(sympy, head)
        return function(*operands) if operands else function

    def relation(c):
        return sympy.Rel(written(c.left), written(c.right), _SIGNS[c.sign])

    try:
        conditions = list(map(relation, problem.conditions))
        claim = sympy.And(*map(relation, problem.goals))
        shifts = {
            c.gts: c.lts
            + sympy.Dummy(
                integer=c.gts.is_integer, **{"nonnegative" if "=" in c.rel_op else "positive": True}
            )
            for c in conditions
            if ">" in c.rel_op or "<" in c.rel_op
            if c.gts.is_Symbol and c.lts.is_number
        }
        rooms = [sympy.simplify(written(goal.room).subs(shifts)) for goal in problem.goals]
        tests = {"<": "is_positive", ">": "is_positive", "==": "is_zero", "!=": "is_nonzero"}
        if all(
            any(getattr(x, tests.get(goal.sign, "is_nonnegative")) for x in (room, room.factor()))
            for room, goal in zip(rooms, problem.goals, strict=True)
        ):
            return "confirmed"
        if len(names) == 1:
            failing = sympy.Integers if next(iter(names.values())).is_integer else sympy.Reals
            for each in (*conditions, ~claim):
                failing &= sympy.solveset(each, *names.values(), sympy.Reals)
            return {True: "confirmed", False: "refuted"}.get(failing.is_empty, "undecided")
    except (NotImplementedError, TypeError, ValueError, AttributeError):
        pass
    return "undecided"
