"""Ask z3 whether polynomial signs can all hold.

Its work is limited by its own count of steps, so that the answer is the same on every machine. That
count misses some of its arithmetic with algebraic numbers, on which one question can take minutes.
So a watch also stops what takes far longer than its steps should, and the result then says so.
"""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from math import lcm

import z3

from tailaudit.lemmas.prover.curve import Model
from tailaudit.lemmas.prover.logic import Clause, Sign
from tailaudit.lemmas.prover.polynomial import GiveUpError, Monomial

_STEPS = 20_000, 80_000, 500_000  # for one question, by the effort
_OVERHEAD = 3000  # what asking costs, in steps
_SHORT = 5000  # A question with more characters has slower steps, and gets fewer.
_SECONDS, _SECONDS_IN_ALL = 2, 12  # of processor time. A proof's question needs about 0.01.
#: A model, or True for a contradiction and False for no answer.
Answer = Model | bool


@dataclass
class Allowance:
    """What one proof may still spend. It `was_timed_out` if the watch stopped a question."""

    steps: int
    seconds: float = _SECONDS_IN_ALL
    was_timed_out: bool = False

    def spend(self, steps: int) -> None:
        """Counts work, and gives up when there has been too much."""
        self.steps -= steps
        self.was_timed_out |= self.seconds < 0
        if self.steps < 0 or self.seconds < 0:
            raise GiveUpError


def ask(clauses: Sequence[Clause], order: int, effort: int, budget: Allowance) -> Answer:
    """By z3's nlsat with this strategy for ordering its variables."""
    atoms = list(dict.fromkeys(a for clause in clauses for s in clause for a in s.of.atoms))
    names = {atom: f"x{number}" for number, atom in enumerate(atoms)}
    text = _in_smtlib(clauses, names.values(), lambda m: "".join(f" {names[a]}" * n for a, n in m))
    # A context of its own makes the answer depend on this question alone.
    context = z3.Context()
    nlsat = z3.Tactic("qfnra-nlsat", context)
    solver = z3.With(nlsat, variable_ordering_strategy=order, ctx=context).solver()
    if (answer := _checked(solver, text, effort, budget)) != z3.sat:
        return answer == z3.unsat
    model = solver.model()
    named = {name.name(): model[name] for name in model}
    return {atom: _fraction(named[name]) for atom, name in names.items() if name in named}


def is_linear_contradiction(clauses: Sequence[Clause], budget: Allowance) -> bool:
    """Whether they contradict each other even with each monomial as an unknown of its own."""
    monomials = dict.fromkeys(m for clause in clauses for s in clause for m in s.of.parts if m)
    names = {monomial: f"x{number}" for number, monomial in enumerate(monomials)}
    text = _in_smtlib(clauses, names.values(), lambda m: f" {names.get(m, '1.0')}")
    return _checked(z3.Tactic("smt", z3.Context()).solver(), text, 0, budget) == z3.unsat


def _checked(solver: z3.Solver, text: str, effort: int, budget: Allowance) -> z3.CheckSatResult:
    steps = max(_STEPS[0], _STEPS[effort] * _SHORT // max(len(text), _SHORT))
    budget.spend(_OVERHEAD + len(text))
    solver.set("rlimit", steps)
    solver.from_string(text)
    with _watched(solver.ctx, budget):
        answer = solver.check()
    # A question that the watch stopped costs as much as if it had run out of steps.
    is_open = answer == z3.unknown
    budget.steps -= steps if is_open else solver.statistics().get_key_value("rlimit count")
    return answer


@contextmanager
def _watched(context: z3.Context, budget: Allowance) -> Iterator[None]:
    """Processor time, unlike z3's own timeout, does not run on while the machine is busy."""
    start, is_done = time.process_time(), threading.Event()

    def watch() -> None:
        while not is_done.wait(0.1):
            if time.process_time() - start > _SECONDS:
                budget.was_timed_out = True
                context.interrupt()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        is_done.set()
        watcher.join()
        budget.seconds -= time.process_time() - start


def _fraction(value: z3.ExprRef) -> Fraction:
    return Fraction((value.approx(20) if z3.is_algebraic_value(value) else value).as_fraction())


def _in_smtlib(
    clauses: Sequence[Clause], names: Iterable[str], factors: Callable[[Monomial], str]
) -> str:
    def written(each: Sign) -> str:
        scale, parts = lcm(*(c.denominator for c in each.of.parts.values())), []
        for monomial, c in each.of.parts.items():
            if (whole := abs(int(c * scale))).bit_length() > 10_000:
                raise GiveUpError
            parts.append(f"({'-' if c < 0 else '+'} 0.0 (* 1.0 {whole}.0{factors(monomial)}))")
        sign = {"==": "=", "!=": "distinct"}.get(each.sign, each.sign)
        return f"({sign} (+ 0.0 {' '.join(parts)}) 0.0)"

    declared = [f"(declare-const {name} Real)" for name in names]
    asserted = [f"(assert (or false {' '.join(map(written, clause))}))" for clause in clauses]
    return "\n".join(declared + asserted)
