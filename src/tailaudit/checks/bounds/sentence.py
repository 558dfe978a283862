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
from tailaudit.base.typeset import as_typed, latex, number, shorthand_of, symbol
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
        subject = as_typed(name + self._index, symbol(name) + self._index)
        if bound.stop:
            subject = "The stopping time" if name == "t" else f"{name} at the stop"
        if bound.event == "mean":
            subject = f"The mean of {subject.replace('The ', 'the ')}"
        says = f"{subject} {'is at least' if bound.is_lower else 'stays within'} {self._marked}"
        if bound.stop or bound.is_one_shot:
            return says
        when = {"uniform": "at all steps at once", "always": "on every path"}
        when_each = when.get(bound.event, "at each step")
        if not bound.horizons:
            return f"{says} {'at the horizon' if bound.only_at_horizon else when_each}"
        is_last = bound.only_at_horizon or bound.bound.first_step in self._ends(bound.horizons[-1:])
        steps = self._horizons(bound.horizons)
        if len(bound.horizons) == 1:
            steps = steps.replace("T = ", "t = ")
        return f"{says} {'at' if is_last else f'{when_each} up to'} {steps}"

    def reading(self, checks: Sequence[Check]) -> Reading:
        """The bound in general, to be reworded once it is known what the evidence covers."""
        statement, typeset = self.in_general()
        worded = None if self.bound.study.experiments else self.as_decided
        return Reading(statement, checks, typeset, worded, self.bound.bound, self.bound.meaning)

    def in_general(self) -> tuple[str, str]:
        """The statement and its LaTeX, as a paper would have them."""
        bound, said = self.bound, self.bound.bound
        step, first = "T" if bound.only_at_horizon else "t", said.first_step
        steps, span = f"${step} >= {first}$", rf"{step} \ge {_latex(first)}"
        ranges = [] if bound.ignores_delta else ["every $delta in (0, 1)$"]
        if bound.stop or bound.is_one_shot:
            step = "t"
        elif not bound.is_at_once:
            ranges.append(f"every large enough ${step}$" if said.eventually else f"every {steps}")
        elif "T" in bound.names:
            ranges.append("every large enough $T$" if said.eventually else "every $T$")
            steps, span = f"$t in [{first}, T]$", rf"t \in [{_latex(first)}, T]"
        elif said.eventually:
            steps, span = "large enough $t$", r"t \gg 1"
        pieces = [span] if first != 1 and not bound.is_at_once else []
        words = self._words(step, ranges, steps, mark=lambda text: f"${text.replace('$', '')}$")
        return self._completed(words, self._typeset(step, pieces, span), is_general=True)

    def at(
        self, deltas: Iterable[float], horizons: Iterable[int], is_general: bool = False
    ) -> tuple[str, str]:
        """The statement and its LaTeX, for these deltas and horizons."""
        bound, first, horizons = self.bound, self.bound.bound.first_step, sorted(set(horizons))
        ends, listed = self._horizons(horizons), ", ".join(map(str, horizons))
        start = f"{first:,}" if isinstance(first, int) else f"ceil({first})"
        steps, ranges, pieces = f"t from {start} to {ends}", [], []
        last = f"T = {listed}" if len(horizons) == 1 else rf"T \in \{{{listed}\}}"
        if isinstance(formula := bound.study.horizon, str):
            last = f"T = {_latex(f'ceil({formula})')}"
        if not bound.ignores_delta and (deltas := sorted(set(map(float, deltas)))):
            ranges.append(deltas_in_words(deltas))
            pieces.append(rf"\delta \in \{{{', '.join(map(number, deltas))}\}}")
        span = rf"t \in [{_latex(first)}, T]"
        if bound.stop or bound.is_one_shot:
            return self._completed(
                self._words("t", ranges, "", mark=str) + f" Runs end at {ends}." * bool(bound.stop),
                self._typeset("t", pieces, ""),
                is_general,
            )
        if not bound.is_at_once:
            is_one_step = bound.only_at_horizon or all(first in self._ends([T]) for T in horizons)
            ranges.append(f"t = {ends}" if is_one_step else f"each {steps}")
            last = ("t = " if is_one_step else rf"{_latex(first)} \le t \le ") + last
        typeset = self._typeset("t", [last, *pieces], span)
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
        bound, said = self.bound, self.bound.bound
        formula = self._marked if mark is str else self._text
        left, sign = said.quantity + self._index.replace("t", step), "<" if said.strict else "<="
        if bound.stop:
            left = "tau" if said.quantity == "t" else f"{said.quantity}_tau"
        holds, crosses = (">=", "<") if bound.is_lower else ("<=", ">")
        has_steps = not (bound.stop or bound.is_one_shot)
        match bound.event:
            case "mean":
                claim = f"$E {left} {holds}$ {formula}"
            case "always":
                claim = f"${left} {holds}$ {formula}"
                ranges = [*ranges, "every path", *[f"all {steps}"] * has_steps]
            case "uniform" if has_steps:
                claim = f"Pr[for some {steps}, ${left} {crosses}$ {formula}] ${sign} delta$"
            case _:
                claim = f"Pr[${left} {crosses}$ {formula}] ${sign} delta$"
        choice = f"there is a {said.for_some} with which " if said.for_some else ""
        if choice and bound.meaning == "each" and has_steps:  # One choice serves all the steps.
            ranges, choice = ranges[:-1], f"{choice[:-1]}, for {ranges[-1]}, "
        names = [parameters_in_words(self._constants)] if self._constants else []
        names += [mark(f"{name} = {text}") for name, text in self._definitions(step).items()]
        if bound.constant is None:
            names.append(f"some constant {bound.constant_name}")
        opening = f"For {joined(ranges)}" if ranges else "In general"
        given = f", given {mark(said.given)}" if said.given else ""
        ending = f", with {joined(names)}" if names else ""
        if bound.stop:
            ending += f", where {mark('tau')} is the first step at which {bound.stop} is positive"
        return f"{opening}{given}, {choice}{mark(claim)}{ending}."

    def _typeset(self, step: str, pieces: Sequence[str], span: str) -> list[str]:
        """As `_words`: the formula, the `pieces` that say where it holds, and what it names."""
        bound, said = self.bound, self.bound.bound
        left = symbol(said.quantity) + self._index.replace("t", step)
        if bound.stop:
            left = r"\tau" if said.quantity == "t" else rf"{symbol(said.quantity)}_\tau"
        right = r"b(t, \delta)" if callable(said.formula) else _latex(said.formula)
        holds, crosses = (r"\ge", "<") if bound.is_lower else (r"\le", ">")
        sign, has_steps = "<" if said.strict else r"\le", not (bound.stop or bound.is_one_shot)
        match bound.event:
            case "mean":
                claim = rf"\mathbb{{E}}\, {left} {holds} {right}"
            case "always":
                claim = rf"\forall {span}:\ " * has_steps + f"{left} {holds} {right}"
            case "uniform" if has_steps:
                claim = rf"\Pr\left[\exists {span}:\ {left} {crosses} {right}\right] {sign} \delta"
            case _:
                claim = rf"\Pr\left[{left} {crosses} {right}\right] {sign} \delta"
        names = [f"{symbol(name)} = {number(value)}" for name, value in self._constants.items()]
        names += [f"{symbol(n)} = {_latex(text)}" for n, text in self._definitions(step).items()]
        if bound.stop:
            names.append(rf"\tau = \min\{{t : {symbol(bound.stop)}_t > 0\}}")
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
            starts = ", whose first step is not after its horizon" * ("first_step" in family.steps)
            words += f" This is for {which} with {family_in_words(family)}{starts}."
            typeset = [*typeset, rf"\text{{on {briefly}}}"]
        quantity, is_lower_mean = self.bound.bound.quantity, self.bound.is_lower
        is_lower_mean &= self.bound.event == "mean"
        if is_lower_mean and self.bound.study.sure_formula(quantity, "least") is None:
            words += f" It takes {quantity} to be never negative."
        if self.bound.bound.eventually and "large enough" not in words:
            words += " The claim itself is only about large enough steps."
        sentences = filter(None, [self.hypotheses, words, self.bound.bound.stronger])
        return " ".join(sentences), r",\quad ".join(typeset)

    @property
    def _index(self) -> str:
        return "" if self.bound.is_one_shot else "_t"

    def _horizons(self, horizons: Sequence[int]) -> str:
        is_formula = isinstance(formula := self.bound.study.horizon, str)
        return f"T = {_marked(f'ceil({formula})')}" if is_formula else horizons_in_words(horizons)

    def _ends(self, horizons: Sequence[int]) -> list[int | str]:
        """The ways to write a first step that is the horizon."""
        formula = self.bound.study.horizon
        return ["T", formula] if isinstance(formula, str) else ["T", *horizons]

    @property
    def _text(self) -> str:
        formula = self.bound.bound.formula
        return "bound(t, delta)" if callable(formula) else str(formula)

    @property
    def _marked(self) -> str:
        """The formula, typeset on a page and as typed elsewhere."""
        return self._text if callable(self.bound.bound.formula) else _marked(self._text)

    @property
    def _constants(self) -> dict[str, float]:
        return {name: c for name, c in self.bound.bound.constants.items() if c is not None}

    def _definitions(self, step: str) -> dict[str, str]:
        """Those that the formula and its conditions use, and t or T where it means the `step`."""
        bound, said, every = self.bound, self.bound.bound, dict(self.bound.study.definitions)
        names = list(Conditions(said.given, None).names)
        names += [] if callable(said.formula) else Formula(str(said.formula), None).names
        for text in (said.first_step, bound.study.horizon):
            names += Formula(text, None).names if isinstance(text, str) else []
        for name in names:
            if name in every:
                names += Formula(str(every[name]), None).names - set(names)
        defined = {name: str(text) for name, text in every.items() if name in names}
        if "T" in bound.names and said.event == "each":
            defined["T"] = "t"
        if bound.stop and "t" in bound.names | set(defined.values()):
            defined["t"] = "tau"
        elif bound.is_one_shot:
            defined |= dict.fromkeys(sorted({"t", "T"} & bound.names), "1")
        if "t" in bound.names and step == "T":
            defined["t"] = "T"
        return defined


def _marked(formula: str) -> str:
    return as_typed(formula, shorthand_of(Formula(formula, None)))


def _latex(text: object) -> str:
    return latex(Formula(str(text), None))
