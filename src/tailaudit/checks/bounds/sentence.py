"""A study's claim in words and in LaTeX, with just what a verdict covers."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from tailaudit.audit.claim import Check, Reading
from tailaudit.audit.evidence import (
    ADVERSARY,
    Coverage,
    DeepTailTest,
    Derivation,
    Evidence,
    GrowthTest,
)
from tailaudit.audit.family import Family
from tailaudit.audit.scope import (
    deltas_in_words,
    horizons_in_words,
    joined,
    parameters_in_words,
    value_in_words,
)
from tailaudit.audit.verdict import casts_doubt, decide, refutes, supports, without_controls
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
        bound, said = self.bound, self.bound.bound
        step, first = "T" if bound.only_at_horizon else "t", said.first_step
        steps, span = f"${step} >= {first}$", rf"{step} \ge {first}"
        ranges = [] if bound.ignores_delta else ["every $delta in (0, 1)$"]
        if not bound.is_at_once:
            ranges.append(f"every large enough ${step}$" if said.eventually else f"every {steps}")
        elif "T" in bound.names:
            ranges.append("every large enough $T$" if said.eventually else "every $T$")
            steps, span = f"$t in [{first}, T]$", rf"t \in [{first}, T]"
        elif said.eventually:
            steps, span = "large enough $t$", r"t \gg 1"
        pieces = [span] if first > 1 and not bound.is_at_once else []
        words = self._words(step, ranges, steps, mark=lambda text: f"${text.replace('$', '')}$")
        return self._completed(words, self._typeset(step, pieces, span), is_general=True)

    def at(
        self, deltas: Iterable[float], horizons: Iterable[int], is_general: bool = False
    ) -> tuple[str, str]:
        """The statement and its LaTeX, for these deltas and horizons."""
        bound, first, horizons = self.bound, self.bound.bound.first_step, sorted(set(horizons))
        ends, listed = horizons_in_words(horizons), ", ".join(map(str, horizons))
        steps, ranges = f"t from {first:,} to {ends}", []
        pieces = [f"T = {listed}" if len(horizons) == 1 else rf"T \in \{{{listed}\}}"]
        if not bound.ignores_delta and (deltas := sorted(set(map(float, deltas)))):
            ranges.append(deltas_in_words(deltas))
            pieces.append(rf"\delta \in \{{{', '.join(map(number, deltas))}\}}")
        if not bound.is_at_once:
            is_one_step = all(bound.first_step(horizon) == horizon for horizon in horizons)
            ranges.append(f"t = {ends}" if is_one_step else f"each {steps}")
            pieces[0] = ("t = " if is_one_step else rf"{first} \le t \le ") + pieces[0]
        typeset = self._typeset("t", pieces, rf"t \in [{first}, T]")
        return self._completed(self._words("t", ranges, steps, mark=str), typeset, is_general)

    def as_decided(self, evidence: Sequence[Evidence]) -> tuple[str, str]:
        """Support covers the deltas that passed. A deep delta enters only by failing."""
        verdict = decide(evidence)
        proofs = {e.check: e for e in evidence if isinstance(e, Derivation) and e.is_proof}
        whole = [name for name, proof in proofs.items() if proof.shows == "statement"]
        for item in evidence if verdict == "confirmed" else ():
            if isinstance(item, Coverage) and whole == [item.check]:
                words, typeset = self.at(item.deltas, [row.horizon for row in item.rows])
                return f"{words} It is proved {proofs[item.check].description}.", typeset
        if verdict == "confirmed" and any(getattr(item, "setting", None) for item in evidence):
            words, typeset = self.in_general()
            return f"{words} It is proved for the step that the proof states.", typeset
        if verdict == "confirmed" or any(refutes(e) for e in evidence if e.kind == "witness"):
            return self.in_general()  # A proof and a witness are about the statement itself.
        tests = without_controls(evidence)
        tests = [test for test in tests if verdict != "supported" or supports(test, evidence)]
        rows = [row for e in evidence if isinstance(e, GrowthTest) for row in e.needed]
        rows = [row for row in rows if verdict != "supported" or row.upper is not None]
        deep = [e for e in evidence if isinstance(e, DeepTailTest)]
        failing = [e.delta for e in deep if casts_doubt(e) or e.lower > e.delta]
        places = [(e.delta, e.horizon) for e in tests] + [(e.delta, e.horizon) for e in rows]
        if not places:  # Only a further check supports it.
            return self.in_general()
        deltas = [*(delta for delta, _ in places if delta), *failing]
        words, typeset = self.at(deltas, [horizon for _, horizon in places], verdict == "refuted")
        if verdict == "supported" and any(item.check.startswith(ADVERSARY) for item in evidence):
            words += " The bounded noise has its widest law."
        return words, typeset

    def _words(self, step: str, ranges: list[str], steps: str, mark: Callable[[str], str]) -> str:
        """For `ranges`, with `step` as the index. `steps` are those that an event takes at once."""
        bound, said, formula = self.bound, self.bound.bound, self._text
        left, sign = f"{said.quantity}_{step}", "<" if said.strict else "<="
        match bound.event:
            case "mean":
                claim = f"E {left} <= {formula}"
            case "always":
                claim, ranges = f"{left} <= {formula}", [*ranges, "every path", f"all {steps}"]
            case "uniform":
                claim = f"Pr[for some {steps}, {left} > {formula}] {sign} delta"
            case _:
                claim = f"Pr[{left} > {formula}] {sign} delta"
        choice = f"there is a {said.for_some} with which " if said.for_some else ""
        if choice and bound.meaning == "each":  # One choice serves all the steps.
            ranges, choice = ranges[:-1], f"{choice[:-1]}, for {ranges[-1]}, "
        names = [parameters_in_words(self._constants)] if self._constants else []
        names += [mark(f"{name} = {text}") for name, text in self._definitions(step).items()]
        if bound.constant is None:
            names.append(f"some constant {bound.constant_name}")
        opening = f"For {joined(ranges)}" if ranges else "In general"
        given = f", given {mark(said.given)}" if said.given else ""
        ending = f", with {joined(names)}" if names else ""
        return f"{opening}{given}, {choice}{mark(claim)}{ending}."

    def _typeset(self, step: str, pieces: Sequence[str], span: str) -> list[str]:
        """As `_words`: the formula, the `pieces` that say where it holds, and what it names."""
        bound, said = self.bound, self.bound.bound
        left, sign = f"{symbol(said.quantity)}_{step}", "<" if said.strict else r"\le"
        right = r"b(t, \delta)" if callable(said.formula) else _latex(said.formula)
        match bound.event:
            case "mean":
                claim = rf"\mathbb{{E}}\, {left} \le {right}"
            case "always":
                claim = rf"\forall {span}:\ {left} \le {right}"
            case "uniform":
                claim = rf"\Pr\left[\exists {span}:\ {left} > {right}\right] {sign} \delta"
            case _:
                claim = rf"\Pr\left[{left} > {right}\right] {sign} \delta"
        names = [f"{symbol(name)} = {number(value)}" for name, value in self._constants.items()]
        names += [f"{symbol(n)} = {_latex(text)}" for n, text in self._definitions(step).items()]
        if bound.constant is None:
            names.append(rf"\text{{for some }} {symbol(bound.constant_name)}")
        comparisons = Conditions(said.given, None).comparisons
        given = [f"{latex(a)} {_SIGNS.get(how, how)} {latex(b)}" for a, how, b in comparisons]
        return [claim, *pieces, *names, *given]

    def _completed(self, words: str, typeset: list[str], is_general: bool) -> tuple[str, str]:
        """With the instances. One refutes a claim about all, but support reaches those tested."""
        # Of experiments, the paper's own assumptions say which instances are meant.
        if not self.bound.study.experiments and (family := self.bound.family).names:
            which = "every instance" if family.ranges or family.listed else "the instance"
            briefly = "every instance of the family"
            if family.ranges and not is_general:
                which = "the hardest instances that a search found among those"
                briefly = "the hardest instances found"
            words += f" This is for {which} with {family_in_words(family)}."
            typeset = [*typeset, rf"\text{{on {briefly}}}"]
        if self.bound.bound.eventually and "large enough" not in words:
            words += " The claim itself is only about large enough steps."
        sentences = filter(None, [self.hypotheses, words, self.bound.bound.stronger])
        return " ".join(sentences), r",\quad ".join(typeset)

    @property
    def _text(self) -> str:
        formula = self.bound.bound.formula
        return "bound(t, delta)" if callable(formula) else str(formula)

    @property
    def _constants(self) -> dict[str, float]:
        return {name: c for name, c in self.bound.bound.constants.items() if c is not None}

    def _definitions(self, step: str) -> dict[str, str]:
        """Those that the formula and its conditions use, and t or T where it means the `step`."""
        bound, said, every = self.bound, self.bound.bound, dict(self.bound.study.definitions)
        names = list(Conditions(said.given, None).names)
        names += [] if callable(said.formula) else Formula(str(said.formula), None).names
        for name in names:
            if name in every:
                names += Formula(str(every[name]), None).names - set(names)
        defined = {name: str(text) for name, text in every.items() if name in names}
        if "T" in bound.names and bound.event == "each":
            defined["T"] = "t"
        if "t" in bound.names and step == "T":
            defined["t"] = "T"
        return defined


def _latex(text: object) -> str:
    return latex(Formula(str(text), None))
