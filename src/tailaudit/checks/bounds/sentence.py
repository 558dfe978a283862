"""A study's claim in words and in LaTeX, with just what a verdict covers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tailaudit.audit.claim import Check, Reading
from tailaudit.audit.evidence import DeepTailTest, Evidence, GrowthTest, MeanTest, TailTest
from tailaudit.audit.family import Family
from tailaudit.audit.scope import (
    deltas_in_words,
    horizons_in_words,
    joined,
    parameters_in_words,
    value_in_words,
)
from tailaudit.audit.verdict import casts_doubt, decide, refutes, supports
from tailaudit.base.conditions import Conditions
from tailaudit.base.formula import Formula
from tailaudit.base.typeset import latex, number, symbol
from tailaudit.checks.bounds.study_bound import StudyBound

_SIGNS = {"<=": r"\le", ">=": r"\ge", "==": "=", "!=": r"\ne"}


def family_in_words(family: Family) -> str:
    """As in "G in [2, 20], d in {1, 8} and k = 3, given G > d"; empty for a single dynamic."""
    parts = {name: f"{name} = {value_in_words(value)}" for name, value in family.fixed.items()}
    for name, values in family.listed.items():
        parts[name] = f"{name} in {{{', '.join(map(value_in_words, values))}}}"
    for name, ends in family.ranges.items():
        kind = "whole " * (name in family.whole)
        parts[name] = f"{kind}{name} in [{', '.join(map(value_in_words, ends))}]"
    words = joined([parts[name] for name in family.names])
    if family.assume is None or not words:
        return words
    return f"{words} (given {'its assumption' if callable(family.assume) else family.assume})"


@dataclass(frozen=True)
class Sentence:
    """`hypotheses` is a sentence that goes before the bound."""

    bound: StudyBound
    hypotheses: str = ""

    @property
    def title(self) -> str:
        bound = self.bound
        name = bound.bound.quantity
        subject = "The mean of " * (bound.event == "mean")
        subject += f"${name}_t$" if len(name) == 1 else f"{name}_t"
        when = {"uniform": "at all steps at once", "always": "on every path"}
        when_each = when.get(bound.event, "at each step")
        if not bound.horizons:
            at = "at the horizon" if bound.only_at_horizon else when_each
            return f"{subject} stays within {self._text} {at}"
        horizon = bound.horizons[-1]
        at = "at" if bound.first_step(horizon) == horizon else f"{when_each} up to"
        steps = (
            f"t = {horizon:,}" if len(bound.horizons) == 1 else horizons_in_words(bound.horizons)
        )
        return f"{subject} stays within {self._text} {at} {steps}"

    def reading(self, checks: Sequence[Check]) -> Reading:
        """The bound in general, to be reworded once it is known what the evidence covers."""
        statement, typeset = self.in_general()
        worded = None if self.bound.study.experiments else self.as_decided
        return Reading(statement, checks, typeset, worded, self.bound.bound, self.bound.meaning)

    def in_general(self) -> tuple[str, str]:
        """The statement and its LaTeX, as a paper would have them."""
        bound, first = self.bound, self.bound.bound.first_step
        ranges = ["every $delta in (0, 1)$"] * (not bound.ignores_delta)
        step, enough = (
            "T" if bound.only_at_horizon else "t",
            "large enough " * bound.bound.eventually,
        )
        steps, span = f"${step} >= {first}$", rf"{step} \ge {first}"
        if not bound.is_at_once:
            ranges.append(f"every {enough}" + (f"${step}$" if enough else steps))
        elif "T" in bound.names:
            ranges.append(f"every {enough}$T$")
            steps, span = f"$t in [{first}, T]$", rf"t \in [{first}, T]"
        elif enough:
            steps, span = "large enough $t$", r"t \gg 1"
        pieces = [span] * (first > 1 and not bound.is_at_once)
        if bound.study.experiments:  # The paper's own assumptions say which instances are meant.
            return self._worded(ranges, steps, span, pieces, "", [], is_marked=True)
        instances = self._instances(is_general=True), self._typeset_instances(is_general=True)
        return self._worded(ranges, steps, span, pieces, *instances, is_marked=True)

    def at(
        self, deltas: Iterable[float], horizons: Iterable[int], is_general: bool = False
    ) -> tuple[str, str]:
        """The statement and its LaTeX, for these deltas and horizons."""
        bound, horizons = self.bound, sorted(set(horizons))
        deltas = [] if bound.ignores_delta else sorted(set(map(float, deltas)))
        first, ends = bound.bound.first_step, horizons_in_words(horizons)
        listed = ", ".join(map(str, horizons))
        span = f"T = {listed}" if len(horizons) == 1 else rf"T \in \{{{listed}\}}"
        steps, ranges = f"t from {first:,} to {ends}", [deltas_in_words(deltas)] * bool(deltas)
        is_one_step = all(bound.first_step(horizon) == horizon for horizon in horizons)
        if is_one_step and not bound.is_at_once:
            ranges, span = [*ranges, f"t = {ends}"], f"t = {span}"
        elif not bound.is_at_once:
            ranges, span = [*ranges, f"each {steps}"], rf"{first} \le t \le {span}"
        pieces = [span, *[rf"\delta \in \{{{', '.join(map(number, deltas))}\}}"] * bool(deltas)]
        instances = self._instances(is_general), self._typeset_instances(is_general)
        return self._worded(ranges, steps, rf"t \in [{first}, T]", pieces, *instances)

    def _worded(
        self,
        ranges: Sequence[str],
        steps: str,
        span: str,
        pieces: Sequence[str],
        instances: str,
        typeset_instances: Sequence[str],
        is_marked: bool = False,
    ) -> tuple[str, str]:
        """`steps` and `span` are those of an event that takes them at once, in words and LaTeX."""
        bound, said = self.bound, self.bound.bound
        mark = (lambda text: f"${text.replace('$', '')}$") if is_marked else str
        step = "T" if is_marked and bound.only_at_horizon else "t"
        defined = self._definitions
        if "T" in bound.names and bound.event == "each":
            defined["T"] = "t"
        if "t" in bound.names and step == "T":
            defined["t"] = "T"
        left, tex_left = f"{said.quantity}_{step}", f"{symbol(said.quantity)}_{step}"
        right = r"b(t, \delta)" if callable(said.formula) else _latex(said.formula)
        event, tex = f"{left} > {self._text}", f"{tex_left} > {right}"
        if bound.event == "uniform":
            event, tex = f"for some {steps}, {event}", rf"\exists {span}:\ {tex}"
        sign, tex_sign = ("<", "<") if said.strict else ("<=", r"\le")
        claim = mark(f"Pr[{event}] {sign} delta")
        typeset = rf"\Pr\left[{tex}\right] {tex_sign} \delta"
        if bound.event == "mean":
            claim = mark(f"E {left} <= {self._text}")
            typeset = rf"\mathbb{{E}}\, {tex_left} \le {right}"
        if bound.event == "always":
            ranges, claim = [*ranges, "every path", f"all {steps}"], mark(f"{left} <= {self._text}")
            typeset = rf"\forall {span}:\ {tex_left} \le {right}"

        known = {name: c for name, c in said.constants.items() if c is not None}
        names = [parameters_in_words(known)] * bool(known)
        names += [mark(f"{name} = {text}") for name, text in defined.items()]
        pieces = [*pieces, *(f"{symbol(name)} = {number(value)}" for name, value in known.items())]
        pieces += [f"{symbol(name)} = {_latex(text)}" for name, text in defined.items()]
        if bound.constant is None:
            names.append(f"some constant {bound.constant_name}")
            pieces.append(rf"\text{{for some }} {symbol(bound.constant_name)}")
        comparisons = Conditions(said.given, None).comparisons
        pieces += [f"{latex(a)} {_SIGNS.get(sign, sign)} {latex(b)}" for a, sign, b in comparisons]

        choice = f"there is a {said.for_some} with which " * bool(said.for_some)
        if choice and bound.meaning == "each":  # One choice serves all the steps.
            ranges, choice = ranges[:-1], f"{choice[:-1]}, for {ranges[-1]}, "
        opening = f"For {joined(ranges)}" if ranges else "In general"
        opening += f", given {mark(said.given)}" * bool(said.given) + ", "
        words = f"{opening}{choice}{claim}" + f", with {joined(names)}" * bool(names) + "."
        words = " ".join(filter(None, [self.hypotheses, words + instances, said.stronger]))
        return words, r",\quad ".join([typeset, *pieces, *typeset_instances])

    def as_decided(self, evidence: Sequence[Evidence]) -> tuple[str, str]:
        """Support covers the deltas that passed. A deep delta enters only by failing."""
        verdict = decide(evidence)
        if verdict == "confirmed" or any(refutes(e) for e in evidence if e.kind == "witness"):
            return self.in_general()  # A proof and a witness are about the statement itself.
        tests = [e for e in evidence if isinstance(e, TailTest | MeanTest) and not e.is_control]
        tests = [test for test in tests if verdict != "supported" or supports(test, evidence)]
        rows = [row for e in evidence if isinstance(e, GrowthTest) for row in e.needed]
        rows = [row for row in rows if verdict != "supported" or row.upper is not None]
        deep = [e for e in evidence if isinstance(e, DeepTailTest)]
        failing = [e.delta for e in deep if casts_doubt(e) or e.lower > e.delta]
        places = [(e.delta, e.horizon) for e in tests] + [(e.delta, e.horizon) for e in rows]
        deltas = [*(delta for delta, _ in places if delta), *failing]
        return self.at(deltas, [horizon for _, horizon in places], verdict == "refuted")

    @property
    def _text(self) -> str:
        formula = self.bound.bound.formula
        return "bound(t, delta)" if callable(formula) else str(formula)

    @property
    def _definitions(self) -> dict[str, str]:
        """Those that the formula and its conditions use, directly or not."""
        said, every = self.bound.bound, dict(self.bound.study.definitions)
        names = list(Conditions(said.given, None).names)
        names += [] if callable(said.formula) else Formula(str(said.formula), None).names
        for name in names:
            if name in every:
                names += Formula(str(every[name]), None).names - set(names)
        return {name: str(text) for name, text in every.items() if name in names}

    def _instances(self, is_general: bool) -> str:
        """One instance refutes a claim about all, but support reaches only those tested."""
        family = self.bound.family
        if not family.names:
            return ""
        which = "every instance" if family.ranges or family.listed else "the instance"
        if family.ranges and not is_general:
            which = "the hardest instances that a search found among those"
        return f" This is for {which} with {family_in_words(family)}."

    def _typeset_instances(self, is_general: bool) -> list[str]:
        family = self.bound.family
        if not family.names:
            return []
        if family.ranges and not is_general:
            return [r"\text{on the hardest instances found}"]
        return [r"\text{on every instance of the family}"]


def _latex(text: object) -> str:
    return latex(Formula(str(text), None))
