"""A stored refutation as a Python function that tests the same instance, steps and delta again."""

import ast
import keyword
import math
import operator
import textwrap
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np

from tailaudit.audit.claim import Claim
from tailaudit.audit.evidence import ADVERSARY, DeepTailTest, MeanTest, PathSearch, TailTest
from tailaudit.audit.family import Family, Member
from tailaudit.audit.instances import refutation
from tailaudit.audit.result import ClaimResult
from tailaudit.audit.study import Study, StudyFile
from tailaudit.base.errors import InputError
from tailaudit.base.formula import FUNCTIONS
from tailaudit.base.settings import Settings
from tailaudit.checks.bounds.family_check import IN_SEARCH
from tailaudit.checks.bounds.measure import at_every_step
from tailaudit.checks.bounds.study_bound import StudyBound
from tailaudit.checks.deep.paths import Seeds, in_hexadecimal
from tailaudit.simulation.one_run import CompiledDynamic
from tailaudit.simulation.streams import Streams

Refutation = TailTest | MeanTest | DeepTailTest | PathSearch
_SIGNS = {
    operator.add: "+",
    operator.sub: "-",
    operator.mul: "*",
    operator.truediv: "/",
    "pow": "**",
}
# The script's runs are fresh, so a narrow refutation may take several times as many.
_MORE_RUNS = 64
_MOST_SPLITTINGS = 1024
_MOST_FORCED_RUNS = 2**21


def final_function(result: ClaimResult, file: StudyFile) -> str:
    """The source of `reproduce(rng)`."""
    found, place = refutation(result.printed.evidence), result.counterexample
    name = result.claim.removeprefix(f"{file.name}-")
    if not isinstance(found, Refutation) or name not in file.study.bounds or place is None:
        raise InputError(
            "what fails is the study's process or profile, and not a bound on its runs"
        )
    if found.check == ADVERSARY:
        raise InputError(
            "an adversary refutes it, and `tailaudit verify` makes and runs that again"
        )
    bound = StudyBound(file, name)
    parameters: Any = place.parameters
    member = Member(parameters, place.T or 0, place.delta or max(bound.study.deltas))
    lines = [
        f"T, delta = {member.T}, {member.delta!r}",
        f"dynamic = {_dynamic(file.study, member)}{_on_function(bound.family, member)}",
        "",
        "def bound(t, observed):",
        *["    T = t"] * (bound.bound.event == "each"),
        *(f"    {line}" for line in _bound(bound, member)),
        "",
        *_test(found, bound, member, result.settings),
    ]
    return "def reproduce(rng):\n" + textwrap.indent("\n".join(lines), "    ")


def _dynamic(study: Study, member: Member) -> str:
    given = 'STUDY.named["dynamic"]'
    if not isinstance(family := study.dynamic, Family):
        return given
    arguments = _arguments(member, [*family.names, *sorted(family.tuned_to)])
    return f"{given}.first({', '.join(arguments)})"


def _on_function(family: Family, member: Member) -> str:
    if not family.function_parameter or not isinstance(family.build(member), CompiledDynamic):
        return ""
    return f".on_function({family.function_of(member)!r})"


def _arguments(member: Member, names: list[str]) -> list[str]:
    values = {n: n if n in ("T", "delta") else repr(member.values[n]) for n in names}
    return [
        f"{n}={v}" if n.isidentifier() and not keyword.iskeyword(n) else f"**{{{n!r}: {v}}}"
        for n, v in values.items()
    ]


def _bound(bound: StudyBound, member: Member) -> list[str]:
    if bound.formula is None:
        arguments = ["np.atleast_1d(t * 1.0)", "delta", *_arguments(member, sorted(bound.names))]
        says = '.named["says"]' * isinstance(bound.study.claims[bound.name], Claim)
        function = f'STUDY.named["claims"][{bound.name!r}]{says}.first'
        return [f"return np.squeeze({function}({', '.join(arguments)}))"]
    numbers = {**member.parameters, **bound.bound.constants}
    names = sorted(bound.names)
    return [
        *(f"{_variable(n)} = np.float64({numbers[n]!r})" for n in names if n in numbers),
        *(f"{_variable(n)} = observed[{n!r}]" for n in bound.path),
        f"return {ast.unparse(ast.parse(_python(bound.formula.tree, bound.names)))}",
    ]


def _variable(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) or name in ("np", "observed") else name


def _python(node: Any, variables: set[str]) -> str:
    match node:
        case Fraction():
            return repr(float(node))
        case str():
            return _variable(node) if node in variables else f"np.{node}"
    head, *operands = node
    parts = [f"({_python(operand, variables)})" for operand in operands]
    if head in _SIGNS:
        return _SIGNS[head].join(parts)
    if head in (operator.neg, operator.pos):
        return "-" * (head is operator.neg) + parts[0]
    function = f"np.{FUNCTIONS[head][0].__name__}"
    if head in ("floor", "ceil"):  # Rounding does not move a whole number.
        return f"{function}(np.round({parts[0]}, 12))"
    if len(parts) == 1:
        return function + parts[0]
    return reduce(lambda left, right: f"{function}({left}, {right})", parts)


def _test(found: Refutation, bound: StudyBound, member: Member, settings: Settings) -> list[str]:
    quantity, lines = bound.bound.quantity, []
    if bound.stop:
        is_count = getattr(found, "is_count", False) and not bound.is_lower
        lines = [f"dynamic = UntilStop(dynamic, {bound.stop!r}, {quantity!r}, {is_count})", ""]
    if isinstance(found, MeanTest):
        return [*lines, *_of_mean(found, bound, member)]
    last = found.step or member.T
    first = bound.first_step(member) if bound.is_at_once else last
    when = f" at t = {last}" if first == last else f" at some t from {first} to {last}"
    when = " where its run stops" if bound.stop else when * (not bound.is_one_shot)
    step = 'state["stopped at"]' if bound.stop else "np.float64(t)"
    if bound.stop and bound.is_fixed:
        step = "np.float64(T)"
    sides = [f"observed[{quantity!r}]", "limit"][:: bound.side.sign]
    lines += [
        "def excess(state, t):",
        "    observed = dynamic.observe(state)",
        f"    limit = bound({step}, observed)",
        "    # A run that ties with the bound, up to rounding, does not cross it.",
        f"    return {' - '.join(sides)} - 1e-9 * abs(limit) - 1e-28",
        "",
    ]
    crosses = "falls below" if bound.is_lower else "exceeds"
    if bound.event == "always":
        seeds = (
            found.seeds
            if isinstance(found, PathSearch)
            else _crossing_run(found, bound, member, settings)
        )
        return [
            *lines,
            "# The witness: the state of its generator after each of these steps.",
            "seeds = {",
            *(f"    {t}: {state!r}," for t, state in seeds.items()),
            "}",
            f"what = {f'{quantity} {crosses}'!r}",
            f"return judge_path(dynamic, excess, {first}, {last}, seeds, what)",
        ]
    assert not isinstance(found, PathSearch)
    estimates, most = _estimates(found, bound, member, f"dynamic, excess, {first}, {last}")
    return [
        *lines,
        "def estimates(runs):",
        f"    return {estimates}",
        "",
        f"what = {f'The chance that {quantity} {crosses} the bound{when}'!r}",
        f"return judge_estimates(estimates, delta, what, most={most})",
    ]


def _of_mean(found: MeanTest, bound: StudyBound, member: Member) -> list[str]:
    """The script tests how far the quantity is from the edge that it cannot pass."""
    quantity, step = bound.bound.quantity, found.first_failure or member.T
    at, edge = np.array([float(step)]), "sure" if bound.is_lower else "least"
    if not np.isfinite(end := float(bound.sure_curve(member, edge)(at)[0])):  # type: ignore[arg-type]
        raise InputError("runs can refute a lower bound on a mean only if `sure` is given")
    gap = f"{end!r} - {{}}" if bound.is_lower else "{}" + f" - {end!r}" * bool(end)
    when = " at the stop" if bound.stop else f" at t = {step}" * (not bound.is_one_shot)
    values = f"mean_estimates(dynamic, {quantity!r}, {step}, PlainStreams(rng, runs))"
    if bound.stop or end:  # A run that has not stopped may end at the edge.
        values = f"np.fmax({gap.format(values)}, 0)"
    return [
        "def estimates(runs):",
        f"    return {values}",
        "",
        f"what = {f'The mean of {gap.format(quantity)}{when}'!r}",
        f"claimed = {gap.format(f'bound({step}, {{}})')}",
        f"return judge_estimates(estimates, claimed, what, most={_MORE_RUNS * found.runs})",
    ]


def _crossing_run(
    found: Refutation, bound: StudyBound, member: Member, settings: Settings
) -> Seeds:
    """The first of a sample's runs that crosses a bound which holds always."""
    assert isinstance(found, TailTest)
    name = bound.streams(member.T) + " search" * found.experiment.endswith(IN_SEARCH)
    given = [member.delta], found.runs, settings.seed, name, bound.constant or 1
    for run in at_every_step(bound, member, *given)[0].needs.violating:
        return {0: in_hexadecimal(Streams.for_runs(settings.seed, name, run, run + 1).state[:, 0])}
    raise InputError("no run crosses the bound when they are simulated again")


def _estimates(
    found: TailTest | DeepTailTest, bound: StudyBound, member: Member, event: str
) -> tuple[str, int]:
    """The call that gives estimates by the method that found the failure, and the most to draw."""
    if isinstance(found, TailTest):
        return f"crossing_estimates({event}, PlainStreams(rng, runs))", _MORE_RUNS * found.runs
    if found.method == "splitting":
        depth = -math.log(found.estimate or found.lower)
        return f"splitting_estimates({event}, {depth:.1f}, rng)", _MOST_SPLITTINGS
    from tailaudit.simulation.forcing import words_drawn  # Numba is slow to import.

    draws = words_drawn(bound.dynamic(member), found.step or member.T)
    return f"forcing_estimates({event}, {draws}, runs, rng)", _MOST_FORCED_RUNS
