"""A study's claim in words and in LaTeX, with just what a verdict covers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tailaudit.audit.evidence import DeepTailTest, Evidence, GrowthTest, MeanTest, TailTest
from tailaudit.audit.family import Family
from tailaudit.audit.scope import (
    deltas_in_words,
    horizons_in_words,
    joined,
    parameters_in_words,
    value_in_words,
)
from tailaudit.audit.verdict import casts_doubt, decide, supports
from tailaudit.base.typeset import latex, number, symbol
from tailaudit.checks.bounds.study_bound import StudyBound


def family_in_words(family: Family) -> str:
    """As in "G in [2, 20], d in {1, 8} and k = 3, given G > d"; empty for a single dynamic."""
    parts = {name: f"{name} = {value_in_words(value)}" for name, value in family.fixed.items()}
    for name, values in family.listed.items():
        parts[name] = f"{name} in {{{', '.join(map(value_in_words, values))}}}"
    for name, ends in family.ranges.items():
        parts[name] = f"{name} in [{', '.join(map(value_in_words, ends))}]"
    words = joined([parts[name] for name in family.names])
    if family.assume is None or not words:
        return words
    return f"{words} (given {'its assumption' if callable(family.assume) else family.assume})"


@dataclass(frozen=True)
class Sentence:
    bound: StudyBound

    @property
    def title(self) -> str:
        bound, horizon = self.bound, self.bound.horizons[-1]
        when = "at all steps at once" if bound.event == "uniform" else "at each step"
        when = "at" if bound.first_step(horizon) == horizon else f"{when} up to"
        steps = (
            f"t = {horizon:,}" if len(bound.horizons) == 1 else horizons_in_words(bound.horizons)
        )
        name = bound.bound.quantity
        subject = "The mean of " * (bound.event == "mean")
        subject += f"${name}_t$" if len(name) == 1 else f"{name}_t"
        return f"{subject} stays within {self._text} {when} {steps}"

    def at(
        self, deltas: Iterable[float], horizons: Iterable[int], is_refuted: bool = False
    ) -> tuple[str, str]:
        """The statement and its LaTeX, for these deltas and horizons."""
        bound, horizons = self.bound, sorted(set(horizons))
        deltas = [] if bound.ignores_delta else sorted(set(map(float, deltas)))
        first, ends = bound.bound.first_step, horizons_in_words(horizons)
        listed = ", ".join(map(str, horizons))
        span = f"T = {listed}" if len(horizons) == 1 else rf"T \in \{{{listed}\}}"
        steps, left = f"t from {first:,} to {ends}", f"{symbol(bound.bound.quantity)}_t"
        right = latex(bound.formula) if bound.formula else r"b(t, \delta)"
        event, tex = f"{bound.bound.quantity}_t > {self._text}", f"{left} > {right}"
        ranges = [deltas_in_words(deltas)] * bool(deltas)
        if all(bound.first_step(horizon) == horizon for horizon in horizons):
            ranges, span = [*ranges, f"t = {ends}"], f"t = {span}"
        elif bound.event != "uniform":
            ranges, span = [*ranges, f"each {steps}"], rf"{first} \le t \le {span}"
        else:
            event, tex = f"for some {steps}, {event}", rf"\exists t \in [{first}, T]:\ {tex}"
        claim, typeset = f"Pr[{event}] < delta", rf"\Pr\left[{tex}\right] < \delta"
        if bound.event == "mean":
            claim = f"E {bound.bound.quantity}_t <= {self._text}"
            typeset = rf"\mathbb{{E}}\, {left} \le {right}"
        pieces = [typeset, span]
        if deltas:
            pieces.append(rf"\delta \in \{{{', '.join(map(number, deltas))}\}}")
        known = {name: c for name, c in bound.bound.constants.items() if c is not None}
        pieces += [f"{symbol(name)} = {number(value)}" for name, value in known.items()]
        constants = [parameters_in_words(known)] * bool(known)
        if bound.constant is None:
            constants.append(f"some constant {bound.constant_name}")
            pieces.append(rf"\text{{for some }} {symbol(bound.constant_name)}")
        with_constants = f", with {joined(constants)}" * bool(constants)
        words = f"For {' and '.join(ranges)}, {claim}{with_constants}.{self._instances(is_refuted)}"
        return words, r",\quad ".join([*pieces, *self._typeset_instances(is_refuted)])

    def as_decided(self, evidence: Sequence[Evidence]) -> tuple[str, str]:
        """Support covers the deltas that passed. A deep delta enters only by failing."""
        verdict = decide(evidence)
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
        return self.bound.formula.text if self.bound.formula else "bound(t, delta)"

    def _instances(self, is_refuted: bool) -> str:
        """One instance refutes a claim about all, but support reaches only those tested."""
        family = self.bound.family
        if not family.names:
            return ""
        which = "every instance" if family.ranges or family.listed else "the instance"
        if family.ranges and not is_refuted:
            which = "the hardest instances that a search found among those"
        return f" This is for {which} with {family_in_words(family)}."

    def _typeset_instances(self, is_refuted: bool) -> list[str]:
        family = self.bound.family
        if not family.names:
            return []
        if family.ranges and not is_refuted:
            return [r"\text{on the hardest instances found}"]
        return [r"\text{on every instance of the family}"]
