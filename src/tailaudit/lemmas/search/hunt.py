"""Search a lemma for a counterexample, and say how hard the search was to pass."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from textwrap import shorten

import numpy as np

from tailaudit.lemmas.problem import Comparison, Problem, Term
from tailaudit.lemmas.search.moves import Random, resized
from tailaudit.lemmas.search.shrink import (
    Witness,
    clumsiness,
    plainest,
    refutes,
    replayed,
    trimmed,
    witness_at,
)
from tailaudit.lemmas.search.space import UNSURE, Size, Space, Tried, lengths_in, magnitude
from tailaudit.lemmas.search.sweep import explored, sizes_of, sweep

#: Work is counted in operations on single numbers, so that no result depends on the clock.
QUICK, THOROUGH, _SHRINKING = 5e7, 6e8, 3e7
_BEYOND_FLOATS = ("1e400", "1e-400", "1e9000", "1e-9000", "-1e400", "-1e-400")


@dataclass(frozen=True)
class Searched:
    """What a search found. A `witness` refutes the lemma in exact arithmetic.

    `cases` counts the points that met the conditions, and `sizes` words how large they were.
    `least_slack` is that of the `tightest` of them, relative to its larger side. `control` words
    the mildest false variant that was refuted, `undefined` a term without a value, and `doubt`
    a violation in floats that exact arithmetic could neither bear out nor dismiss.
    """

    witness: dict | None = None
    is_feasible: bool = False
    cases: int = 0
    sizes: str = ""
    least_slack: float | None = None
    tightest: str = ""
    control: str = ""
    undefined: str = ""
    doubt: str = ""


def search(problem: Problem, *, thorough: bool, hints: Sequence[dict] = ()) -> Searched:
    """The same arguments give the same result. `hints` map some names to numbers to start from."""
    with np.errstate(all="ignore"):
        return _Hunt(problem, np.random.default_rng(int(thorough))).run(thorough, hints)


@dataclass
class _Hunt:
    problem: Problem
    rng: Random
    found: Searched = field(default_factory=Searched)
    #: The tightest points of each size.
    tight: list[tuple[Space, Tried]] = field(default_factory=list)

    def run(self, thorough: bool, hints: Sequence[dict]) -> Searched:
        sizes = sizes_of(self.problem, thorough=thorough)
        small = [size for size in sizes if size.length <= 13]
        # Where there are few sizes, each gets several fresh tries.
        sizes += (small * 20)[: max(0, (20 if thorough else 3) - len(sizes))]
        work, witness = THOROUGH if thorough else QUICK, None
        for space, first, best in sweep(self.problem, self.rng, sizes, work, hints):
            tried = best + first
            self.found = replace(
                self.found,
                is_feasible=self.found.is_feasible or space.is_feasible,
                cases=self.found.cases + space.cases,
            )
            if witness := self._borne_out(space, tried) or self._close_calls(space, tried):
                break
            if (cases := tried[(tried.slack >= 0) & (tried.slack < UNSURE)]).slack.size:
                self.tight.append((space, cases[np.argsort(cases.slack, kind="stable")]))
        self.tight.sort(key=lambda pair: pair[1].slack[0])
        if witness := witness or self._exactly(hints):
            return replace(
                self.found, witness=trimmed(self.problem, witness), is_feasible=True, doubt=""
            )
        if not self.tight:
            return self.found
        space, cases = self.tight[0]
        return replace(
            self.found,
            sizes=_in_words([space.size for space, _ in self.tight]),
            least_slack=float(cases.slack[0]) if cases.slack[0] > 1e-10 else 0.0,
            tightest=_briefly(witness_at(space, cases.points[0, 0])),
            control=self._control(),
        )

    def _borne_out(self, space: Space, tried: Tried) -> Witness | None:
        if not (failing := tried[tried.slack < 0]).slack.size:
            return None
        smaller = self._smallest(space, failing)
        for where, points in [smaller] + [(space, failing)] * (smaller[0] is not space):
            if witness := plainest(where, self.rng, points, _SHRINKING):
                return witness
        worst = witness_at(space, failing.points[0, failing.slack.argmin()])
        outcome = replayed(self.problem, worst)
        equations = {c.text for c in self.problem.conditions if c.sign == "=="}
        unmet = (
            {text for text, is_met in outcome.hypotheses.items() if not is_met} if outcome else None
        )
        if failing.slack.min() < -1e-6 and (unmet is None or (unmet and unmet <= equations)):
            why = (
                f"no exact values near them meet {min(unmet)}"
                if unmet
                else "exact arithmetic cannot tell"
            )
            doubt = f"it fails in floating point at {_briefly(worst)}, but {why}"
            self.found = replace(self.found, doubt=self.found.doubt or doubt)
        return None

    def _smallest(self, space: Space, failing: Tried) -> tuple[Space, Tried]:
        """Bisect each of the length, the dimension and the number of atoms."""
        for part in Size._fields:
            holds = 0
            while (fails := getattr(space.size, part)) > holds + 1:
                middle = (holds + fails + 1) // 2
                smaller = Space(space.plan, space.size._replace(**{part: middle}))
                points = failing.points[:, np.argsort(failing.slack)[:6]]
                seeds = [resized(points, space, smaller, stretch=s) for s in (False, True)]
                _, best = explored(
                    smaller, self.rng, np.hstack(seeds), _SHRINKING / 4, enough=-1e-3
                )
                if best.slack[0] < 0:
                    space, failing = smaller, best[best.slack < 0]
                else:
                    holds = middle
        return space, failing

    def _close_calls(self, space: Space, tried: Tried) -> Witness | None:
        """Floats cannot judge a tie, an overflow or a term without a value."""
        if space.size.length > 13:
            return None
        is_strict = any(goal.sign in ("<", ">", "!=") for goal in self.problem.goals)
        near = tried[tried.is_open | (tried.slack < 1e-6)]
        order = np.argsort(clumsiness(space, near), kind="stable")
        near = near[order[np.sort(np.unique(near.points[0, order], axis=0, return_index=True)[1])]]
        unsure = near[near.slack == UNSURE]
        for group in (near[:3], unsure[:3], unsure[:: 1 + len(unsure.slack) // 3]):
            for i, values in enumerate(group.points[0]):
                outcome = replayed(self.problem, witness := witness_at(space, values))
                if outcome and outcome.refutes:
                    return plainest(space, self.rng, group[[i]], _SHRINKING, ties=True) or witness
                if outcome and outcome.undefined and outcome.is_feasible:
                    undefined = (
                        f"{outcome.undefined} is undefined"
                        + f" at {_briefly(witness)}" * bool(witness)
                    )
                    self.found = replace(self.found, undefined=self.found.undefined or undefined)
        if is_strict and (close := near[near.slack < 1e-6]).slack.size:
            return plainest(space, self.rng, close, _SHRINKING / 30, ties=True)
        return None

    def _exactly(self, hints: Sequence[dict]) -> Witness | None:
        """The hints as they are, and the tightest case with a number beyond the range of floats."""
        bases = [witness_at(s, t.points[0, 0]) for s, t in self.tight if s.size.length <= 13][:1]
        numbers = [n for n in self.problem.unknowns if not self.problem.sequences.get(n)]
        changes = [{n: hint[n] for n in numbers if n in hint} for hint in hints]
        changes += [{name: text} for name in numbers for text in _BEYOND_FLOATS]
        lengths = lengths_in(self.problem)
        for change in changes:
            witness = (bases[0] if bases else dict.fromkeys(numbers, "1")) | change
            with suppress(ValueError, TypeError):  # It is no value for that kind of name.
                is_short = all(abs(Fraction(witness[name])) <= 1000 for name in lengths)
                if is_short and refutes(self.problem, witness):
                    return witness
        return None

    def _control(self) -> str:
        """The first false variant that the search's own points refute, in exact arithmetic."""
        cheap = sorted(self.tight, key=lambda pair: (pair[1].slack[0] > 0.4, pair[0].size))
        for words, goals in _variants(self.problem.goals):
            variant, attempts = replace(self.problem, goals=goals), 0
            for space, cases in (*cheap[:3], *self.tight[:2]):
                weakened = Space(replace(space.plan, problem=variant), space.size)
                tried = weakened.tried(cases.points[:, :: 1 + len(cases.slack) // 40])
                if (failing := tried[tried.slack < 0]).slack.size and (
                    attempts := attempts + 1
                ) < 4:
                    witness = witness_at(
                        space, failing.points[0, clumsiness(space, failing).argmin()]
                    )
                    if refutes(variant, witness) or plainest(
                        weakened, self.rng, failing, _SHRINKING / 4
                    ):
                        return words
        return ""


def _variants(goals: tuple[Comparison, ...]) -> Iterator[tuple[str, tuple[Comparison, ...]]]:
    """Stronger statements, the mildest first. They depend on the lemma's form alone."""

    def lowered(
        goal: Comparison, cut: Fraction = Fraction(1), less: Term = Fraction(0)
    ) -> Comparison:
        _, high, low = goal.room
        if goal.sign == "!=":
            high, low = ("abs", goal.room), Fraction(0)
        high = "sub", ("min", ("mul", cut, high), ("div", high, cut)), less
        return Comparison("==" if goal.sign == "==" else "<=", low, high)

    side = {"==": "the right side", "!=": "the sides' distance"}.get(
        goals[0].sign, "the larger side"
    )
    for cut in (Fraction(1, 2), Fraction(1, 10), Fraction(1, 100), Fraction(1, 1000)):
        if not all(0 in (goal.left, goal.right) for goal in goals):
            yield f"{side} lowered by a factor of {1 / cut}", tuple(lowered(g, cut) for g in goals)
        else:
            shares = (lowered(g, less=("mul", 1 - cut, magnitude(g.room))) for g in goals)
            yield f"{side} lowered by {1 - cut} of the size of all terms", tuple(shares)
    for step in (Fraction(1, 1000), Fraction(1)):
        yield f"{side} lowered by {step}", tuple(lowered(goal, less=step) for goal in goals)


def _in_words(sizes: list[Size]) -> str:
    largest = Size(*np.max(sizes, 0).tolist())
    forms = "lengths up to {:,}", "dimensions up to {}", "laws with up to {} atoms"
    words = " and ".join(form.format(n) for form, n in zip(forms, largest, strict=True) if n > 1)
    return words + " (not at once)" * (largest not in sizes)


def _briefly(witness: Witness) -> str:
    def shown(value: object) -> str:
        if not isinstance(value, list):
            return str(value) if len(str(value)) < 9 else f"{float(Fraction(str(value))):.7g}"
        return "[" + ", ".join([*map(shown, value[:3]), *["..."] * (len(value) > 3)]) + "]"

    parts = sorted(
        (f"{name} = {shown(value)}" for name, value in witness.items()), key=lambda p: "[" in p
    )
    return shorten(", ".join(parts), 120, placeholder=" ...")
