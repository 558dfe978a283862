"""The rules of inference. Nothing else makes a theorem, and the prover decides each side condition.

A theorem is about every process whose steps meet the model. It holds for all values of the fixed
names that meet the model's parameters and the claim's conditions. docs/proofs.md states the rules.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

from tailaudit.audit.claim import Claim
from tailaudit.base.errors import InputError
from tailaudit.base.formula import expanded, in_ascii
from tailaudit.checks.proved.goal import Goal, stated_by
from tailaudit.checks.proved.model import Model
from tailaudit.checks.proved.vocabulary import (
    BEFORE,
    START,
    Vocabulary,
    flat,
    kind_conditions,
    read,
    stem,
    substitute,
)
from tailaudit.lemmas.given import sorted_out, split
from tailaudit.lemmas.lemma import Lemma, is_easy, objection
from tailaudit.lemmas.problem import Kind
from tailaudit.proofs.facts import Fact

#: Hoeffding's lemma: log E exp(N - E N) is at most this, if N lies within c of a known number.
HOEFFDING = "c^2/2"


class NotProvedError(Exception):
    """A rule does not apply. `lemma` is the side condition that was not proved, if that is why."""

    def __init__(self, why: str, lemma: Lemma | None = None) -> None:
        super().__init__(why)
        self.lemma = lemma


@dataclass(frozen=True, eq=False)
class Risk:
    """An event whose probability is at most `chance`, or less if that is `strict`."""

    chance: str
    strict: bool = False


@dataclass(frozen=True, eq=False)
class Theorem:
    """Unless one of the `risks` happens, `lines` hold at every step t >= 1 at which `assumed` does.

    What is assumed is known before the step's draw. `about` holds what its `rule` was applied to.
    """

    rule: str
    lines: tuple[str, ...]
    assumed: tuple[str, ...]
    risks: tuple[Risk, ...]
    premises: tuple["Theorem", ...]
    about: Mapping[str, Any]


class Rules:
    """The rules of inference for one proof, which gets them as its argument.

    Each rule takes the theorems that it may use. It also has the model's parameters and all
    definitions, but treats the names listed in `keeping` as unknowns, which makes a step easier.
    """

    def __init__(self, model: Model, given: Sequence[str] = ()) -> None:
        self._model, self._names = model, model.vocabulary()
        self._made: list[Theorem] = []
        names, hypotheses = self._names, self._names.hypotheses
        self._base = ["t >= 1", "T >= 1", "0 < delta < 1", *given]
        # A model may not narrow the steps, horizons or deltas that the claim speaks of.
        for line in (line for part in hypotheses.values() for line in part):
            if not names.is_about_range(line) and line not in hypotheses["step"]:
                self._base.append(line)
        for line in (line for part in hypotheses.values() for line in part):
            if names.is_about_range(line):
                self._decide([line], [])
                self._base.append(line)

    def let(self, definitions: str) -> None:
        """Name formulas, or sums such as "S[0] = 0; S[t] = S[t-1] + z"."""
        self._make("let", (), definitions=self._names.define(definitions))

    def step(self, lines: str = "") -> Theorem:
        """What the model says of a step: all of it, or these lines of it."""
        own = self._names.hypotheses["step"]
        self._decide(chosen := self._names.comparisons(lines), own)
        return self._make("step", chosen or own)

    def assume(self, lines: str) -> Theorem:
        """Lines about what is known before the draw. A later rule must show that they hold."""
        assumed = self._names.comparisons(lines)
        self._require_known(*assumed)
        return self._make("assume", assumed, assumed=assumed)

    def show(self, lines: str, *premises: Theorem, keeping: str = "") -> Theorem:
        """Arithmetic. Each line follows from the premises and the lines before it."""
        shown, (known, assumed, risks) = self._names.comparisons(lines), self._merged(premises)
        self._decide(shown, known, keeping, on_path=bool(risks))
        return self._make("show", shown, premises, assumed, risks)

    def lemma(
        self, lemma: Lemma, *premises: Theorem, where: str = "", keeping: str = ""
    ) -> Theorem:
        """A named `Lemma`, with values for its names as in where="x = 1/t". Its conditions must
        follow from the premises. Unless it is proved too, the proof is conditional on it.
        """
        if not isinstance(lemma, Lemma) or lemma.problem.sequences:
            raise InputError("a proof cites a Lemma(...) that has no sequence")
        names, given, kinds = self._names, sorted_out(lemma.given), lemma.problem.kinds
        chosen = {n.strip(): x for n, _, x in (in_ascii(w).partition("=") for w in split(where))}
        if strays := chosen.keys() - kinds.keys():
            raise InputError(f"where= sets {min(strays)}, which is no unknown of the lemma")
        values = {n: names.formula(chosen.get(n, n), kind.shape) for n, kind in kinds.items()}
        definitions = {name: line.text for name, line in given.definitions.items()}
        statement, *conditions = (
            substitute(flat(expanded(read(text).text, definitions)), values)
            for text in (lemma.statement, *(line.text for line in given.conditions))
        )
        known, assumed, risks = self._merged(premises)
        if lemma.problem.is_random or names.has_mean(statement, names.kinds):
            self._require_sure(risks)
            self._require_known(*(values[n] for n, kind in kinds.items() if not kind.random))
        for name, value in values.items():
            declared = kind_conditions(value, names.kinds.get(value[1:-1], Kind()))
            needed = [line for line in kind_conditions(value, kinds[name]) if line not in declared]
            conditions += [f"{value} == {value}", *needed]
        self._decide(conditions, known, keeping, on_path=bool(risks))
        return self._make("lemma", [statement], premises, assumed, risks, lemma=lemma)

    def hoeffding(
        self,
        exponent: str,
        at_most: str,
        *premises: Theorem,
        noise: str,
        radius: str,
        mean: str = "0",
        keeping: str = "",
    ) -> Theorem:
        """E exp(exponent) <= exp(at_most), by Hoeffding's lemma. It needs abs(noise) <= radius,
        E(noise) <= mean, and exponent <= at_most + noise - mean - radius^2/2.
        """
        Z, most, N, c, m = map(self._names.formula, (exponent, at_most, noise, radius, mean))
        self._require(Lemma(f"cosh(c) <= exp({HOEFFDING})", "c = 1/100"))  # A fair coin attains it.
        price = substitute(HOEFFDING, {"c": c})
        needed = [f"abs{N} <= {c}", f"E{N} <= {m}", f"{Z} <= {most} + {N} - {m} - {price}"]
        self._require_known(most, c, m)
        return self._moment(Z, most, premises, keeping, needed=needed, fact=Fact.HOEFFDING)

    def two_moments(
        self,
        exponent: str,
        at_most: str,
        *premises: Theorem,
        noise: str,
        largest: str,
        factor: str,
        mean: str,
        keeping: str = "",
    ) -> Theorem:
        """E exp(exponent) <= exp(at_most), if exp(y) <= 1 + y + factor*y^2 up to y = largest. These
        two are numbers. It needs noise <= largest, E(noise) + factor*E(noise^2) <= mean, and
        exponent <= at_most + noise - mean.
        """
        Z, most, N, b, c, m = map(
            self._names.formula, (exponent, at_most, noise, largest, factor, mean)
        )
        if self._names.reach([b, c]):
            raise NotProvedError("largest and factor must be numbers")
        self._require(Lemma(curve := f"exp(y) <= 1 + y + {c}*y^2", f"y <= {b}"))
        needed = [f"{N} <= {b}", f"E{N} + {c}*E({N}^2) <= {m}", f"{Z} <= {most} + {N} - {m}"]
        self._require_known(most, m)
        return self._moment(Z, most, premises, keeping, needed=needed, curve=curve, largest=b)

    def induction(
        self, lines: str, *premises: Theorem, until: str = "", keeping: str = ""
    ) -> Theorem:
        """Lines about the state hold at the start, and no step `until` then breaks them. So they
        hold before and after each step. This is also how a sum telescopes.
        """
        names, window = self._names, self._until(until)
        self._require_of_state(*(after := names.comparisons(lines)))
        before = [names.at(line, BEFORE) for line in after]
        sure = [line for p in premises if not (p.assumed or p.risks) for line in p.lines]
        self._decide([names.at(line, START) for line in after], list(filter(names.is_fixed, sure)))
        known, risks = self._within([*window, *before], premises, keeping)
        self._decide(after, known, keeping, on_path=bool(risks))
        return self._make("induction", [*after, *before], premises, window, risks)

    def drift(
        self,
        process: str,
        *premises: Theorem,
        start: str = "1",
        first_step: int = 0,
        at_first: Theorem | Sequence[Theorem] = (),
        cap: str = "",
        until: str = "",
        keeping: str = "",
    ) -> Theorem:
        """This formula of t and the state is a supermartingale that is never negative.

        Its mean at `first_step` is at most `start`, by the theorems `at_first`. It is stopped at
        step `until`, and after the first step at which the lines of `cap` fail.
        """
        names, window = self._names, self._until(until)
        at_first = [at_first] if isinstance(at_first, Theorem) else at_first
        M, most, caps = names.formula(process), names.formula(start), names.comparisons(cap)
        self._require_of_state(M, *caps)
        self._require_fixed(most)
        if not isinstance(first_step, int) or first_step < 0:
            raise InputError("first_step must be 0, 1, 2 or a later step")
        known, risks = self._within([f"t == {first_step}"] * (first_step > 0), at_first, keeping)
        if first_step:
            self._decide([f"{M} >= 0", f"E{M} <= {most}"], known, keeping)
        else:
            self._decide([f"0 <= {names.at(M, START)} <= {most}"], known)
        below = [names.at(line, BEFORE) for line in caps]
        known, more = self._within([f"t >= {first_step + 1}", *window, *below], premises, keeping)
        self._require_sure([*risks, *more])
        self._decide([f"{M} >= 0", f"E{M} <= {names.at(M, BEFORE)}"], known, keeping)
        self._decide([f"{most} >= 0"], [])
        about = {
            "process": M,
            "start": most,
            "first": first_step,
            "cap": (*caps,),
            "window": (*window,),
        }
        return self._make("drift", (), (*at_first, *premises), (), (), **about)

    def ville(self, drift: Theorem, *premises: Theorem, level: str, keeping: str = "") -> Theorem:
        """A supermartingale stays below a fixed `level`, but for a chance of start/level.

        If it has a cap, staying below the level must keep it within the cap.
        """
        self._merged([drift])
        if drift.rule != "drift":
            raise NotProvedError("Ville's inequality needs a supermartingale, which drift makes")
        names, (M, most, first, caps, window) = self._names, drift.about.values()
        self._require_fixed(height := names.formula(level))
        self._decide([f"{height} > 0"], [])
        below, window = f"{M} < {height}", [*[f"t >= {first}"] * (first > 1), *window]
        known, risks = self._within([*window, below], premises, keeping, on_path=True)
        self._decide(caps, known, keeping, on_path=True)
        if first == 0:
            self._decide([names.at(line, START) for line in caps], [names.at(below, START)])
        risks = (*risks, Risk(f"{most}/{height}"))
        return self._make("ville", [below], (drift, *premises), window, risks, fact=Fact.VILLE)

    def epoch(self, index: str, starts: str) -> Theorem:
        """Assume that t lies in the epoch with this new index, 0, 1, 2, ..., for `union` to lift.

        `starts` gives an epoch's first step, as in "2^k". It ends where the next one starts.
        """
        names, index = self._names, flat(index)
        if not index.isidentifier():
            raise InputError(f"an epoch's index is one new name, and {index!r} is not")
        names.define(f"{index} real")
        names.kinds[index] = Kind(integer=True)
        self._base.append(f"{index} >= 0")
        self._require_fixed(edge := names.formula(starts))
        first, end = (substitute(edge, {index: value}) for value in ("0", f"{index} + 1"))
        self._decide([f"{first} <= 1", f"{end} >= {edge} + 1"], [])
        inside = [f"{edge} <= t", f"t < {end}"]
        return self._make("epoch", inside, assumed=inside, index=index)

    def union(self, epoch: Theorem, theorem: Theorem, *premises: Theorem, total: str) -> Theorem:
        """What holds in each epoch holds in all. `total` bounds the chances of failure from
        that epoch on: it is not negative, and falls by at least each epoch's own chance.
        """
        self._merged([epoch, theorem])
        if epoch.rule != "epoch":
            raise NotProvedError("a union needs the epochs, which epoch makes")
        names, index = self._names, epoch.about["index"]
        assumed = [line for line in theorem.assumed if not _is_among(line, epoch.lines)]
        if any(index in names.sources(line) for line in (*theorem.lines, *assumed)):
            raise NotProvedError(f"what holds in every epoch may not depend on `{index}`")
        self._require_fixed(rest := expanded(names.formula(total), names.definitions))
        known, risks = self._within([], premises)
        self._require_sure(risks)
        later, whole = (substitute(rest, {index: value}) for value in (f"{index} + 1", "0"))
        self._decide([f"{rest} >= 0", f"{chance_of(theorem.risks)} <= {rest} - {later}"], known)
        used, about = (epoch, theorem, *premises), {"total": rest, "fact": Fact.UNION_BOUND}
        return self._make("union", theorem.lines, used, assumed, [Risk(whole)], **about)

    def theorem(self, claim: Claim, *premises: Theorem, delta: str = "delta") -> Theorem:
        """The bound of another claim that is proved from this model, at the chance `delta`."""
        (goal, model), names, own = stated_by(claim), self._names, self._model
        self._require_fixed(chance := names.formula(delta))
        theirs = model.vocabulary()
        is_special_case = (
            (model.start, model.step) == (own.start, own.step)
            and set(model.parameters) <= set(own.parameters)
            and all(names.kinds[n].shape == kind.shape for n, kind in theirs.kinds.items())
        )
        if not is_special_case or (delta != "delta" and model.mentions("delta")):
            raise NotProvedError(f"{claim.id} is about another step")
        line, *given = (substitute(x, {"delta": chance}) for x in (goal.line, *goal.given))
        known, risks = self._within([], premises)
        self._require_sure(risks)
        self._decide([f"0 < {chance} < 1", *given], known)
        risks = (Risk(chance, goal.strict),) * (goal.chance == "delta")
        about = {"claim": claim.id, "fingerprint": goal.fingerprint(model)}
        return self._make("theorem", [line], premises, goal.window, risks, **about)

    def conclude(self, goal: Goal, *premises: Theorem, keeping: str = "") -> Theorem:
        """Weaken the premises to the goal. A `Proof` does this with what its argument returns."""
        self._require_known(*goal.window)
        self._decide(goal.given, [])
        known, risks = self._within(goal.window, premises, keeping)
        self._decide([goal.line], known, keeping, on_path=bool(risks))
        if risks and goal.chance == "0":
            raise NotProvedError("the claim is about every path, so it allows no chance of failure")
        sign = "<" if goal.strict and not any(risk.strict for risk in risks) else "<="
        self._decide([f"{chance_of(risks)} {sign} {goal.chance}"] * bool(risks), [])
        risks = (Risk(goal.chance, goal.strict),) * bool(risks)
        return self._make("conclude", [goal.line], premises, goal.window, risks)

    @property
    def record(self) -> tuple[tuple[Theorem, ...], Vocabulary]:
        """The theorems and definitions so far, and a copy of the names, for printing."""
        return tuple(self._made), deepcopy(self._names)

    def _make(
        self,
        rule: str,
        lines: Iterable[str],
        premises: Iterable[Theorem] = (),
        assumed: Iterable[str] = (),
        risks: Iterable[Risk] = (),
        **about: Any,
    ) -> Theorem:
        said = tuple(lines), tuple(assumed), tuple(risks), tuple(premises)
        made = Theorem(rule, *said, MappingProxyType(about))
        self._made.append(made)
        return made

    def _moment(
        self, Z: str, most: str, premises: Sequence[Theorem], keeping: str, **about: Any
    ) -> Theorem:
        known, assumed, risks = self._merged(premises)
        self._require_sure(risks)
        for line in about["needed"]:
            self._decide([line], known, keeping)
        return self._make("moment", [f"E(exp{Z}) <= exp{most}"], premises, assumed, **about)

    def _merged(self, premises: Sequence[Theorem]) -> tuple[list[str], list[str], tuple[Risk, ...]]:
        """All that the premises say, what they assume, and their risks."""
        if not all(any(premise is made for made in self._made) for premise in premises):
            raise NotProvedError("a premise must be a theorem that a rule of this proof returned")
        assumed = list(dict.fromkeys(line for p in premises for line in p.assumed))
        risks = tuple(dict.fromkeys(risk for p in premises for risk in p.risks))
        return [*assumed, *(line for p in premises for line in p.lines)], assumed, risks

    def _within(
        self,
        context: Sequence[str],
        premises: Sequence[Theorem],
        keeping: str = "",
        on_path: bool = False,
    ) -> tuple[list[str], tuple[Risk, ...]]:
        """What is known in the context. Each premise must apply there, given those before it."""
        known, risks = list(context), self._merged(premises)[2]
        for premise in premises:
            self._decide(premise.assumed, known, keeping, on_path or bool(risks))
            known += premise.lines
        return known, risks

    def _decide(
        self, lines: Iterable[str], known: Sequence[str], keeping: str = "", on_path: bool = False
    ) -> None:
        """`on_path`, what is known holds of one outcome only, and so says nothing about means."""
        names, kept = self._names, flat(keeping).replace(",", " ").split()
        hidden = {name for name in names.definitions if name in kept or stem(name) in kept}
        known = [line for line in known if not (on_path and names.has_mean(line, hidden))]
        for line in lines:
            if on_path and names.has_mean(line, hidden):
                raise NotProvedError(
                    "what holds only with some probability shows nothing of a mean"
                )
            if not _is_among(line, [*known, *self._base]):
                self._prove(line, known, hidden, on_path)
            known.append(line)

    def _prove(self, line: str, known: list[str], hidden: Collection[str], on_path: bool) -> None:
        names = self._names
        # The prover takes each term of what it is given to have a value, so a hidden one must.
        unseen = names.reach([line], hidden) - names.reach(known)
        for name in sorted(unseen.intersection(hidden)):
            self._prove(f"{name} == {name}", known, set(hidden) - {name}, on_path)
        base = names.relevant(self._base, [line, *known], hidden)
        if not names.has_mean(line, hidden):  # It mostly follows sooner from one outcome alone.
            plain = [each for each in known if not names.has_mean(each, hidden)]
            if is_easy(names.lemma(line, [*base, *plain], hidden, on_path=True)):
                return
            on_path = plain == known
        self._require(names.lemma(line, [*base, *known], hidden, on_path))

    def _require(self, lemma: Lemma) -> None:
        if objection(lemma) is not None:
            raise NotProvedError(f"`{lemma.statement}` was not proved", lemma)

    def _until(self, last: str) -> list[str]:
        if last:
            self._require_fixed(last := self._names.formula(last))
        return [f"t <= {last}"] * bool(last)

    def _require_fixed(self, text: str) -> None:
        if not self._names.is_fixed(text):
            raise NotProvedError(f"`{text}` must be fixed before the run, so it may not see t")

    def _require_known(self, *texts: str) -> None:
        for text in filter(self._names.is_random, texts):
            raise NotProvedError(f"`{text}` must be known before the step's draw")

    def _require_of_state(self, *texts: str) -> None:
        for text in (text for text in texts if not self._names.is_of_state(text)):
            raise NotProvedError(f"`{text}` may depend only on t and the state after step t")

    def _require_sure(self, risks: Sequence[Risk]) -> None:
        if risks:
            raise NotProvedError("this rule needs premises that hold surely")


def chance_of(risks: Sequence[Risk]) -> str:
    """A bound on the chance that any of them happens."""
    return " + ".join(risk.chance for risk in risks) or "0"


def _is_among(line: str, lines: Iterable[str]) -> bool:
    return any(read(line).tree == read(other).tree for other in lines)
