"""Search a lemma for a counterexample, and say how hard the search was to pass."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from tailaudit.lemmas.problem import Problem, is_whole
from tailaudit.lemmas.search.control import FALSE, Cases, breaks, control
from tailaudit.lemmas.search.dead_end import is_dead_end
from tailaudit.lemmas.search.moves import Random
from tailaudit.lemmas.search.shrink import by_plainness, plainest, smallest
from tailaudit.lemmas.search.space import TIE, UNSURE, Landscape, Probed, Size
from tailaudit.lemmas.search.sweep import sizes_of, sweep
from tailaudit.lemmas.search.witness import (
    GUESS,
    Witness,
    briefly,
    refutes,
    replayed,
    tidied,
    trimmed,
    witness_at,
)

#: Work is counted in operations on single numbers, so that no result depends on the clock.
QUICK, THOROUGH, _SHRINKING = 5e7, 5e8, 4e7
# After a dead end, witnesses must meet the conditions for so many more terms.
_MARGIN = 12
_BEYOND_FLOATS = ("1e400", "1e-400", "1e9999", "1e-9999", "-1e400", "-1e-400")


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


def search(
    problem: Problem, *, thorough: bool, hints: Sequence[dict] = (), work: float = 0
) -> Searched:
    """The same arguments give the same result. `hints` map some names to numbers to start from.

    A `thorough` search covers more sizes, and does more `work` unless that is given.
    """
    work = work or (THOROUGH if thorough else QUICK)
    hunt = _Hunt(problem, np.random.default_rng(int(thorough)))
    with np.errstate(all="ignore"):
        if (witness := hunt.witness(thorough, hints, work)) is None:
            return hunt.survived()
    usual, count = replace(problem, margin=0), max(1, hunt.count)
    witness = tidied(usual, trimmed(usual, witness))
    if not (any(c.every for c in problem.conditions) and is_dead_end(usual, witness)):
        return Searched(witness, is_feasible=True, cases=count)
    if not problem.margin:
        return search(replace(problem, margin=_MARGIN), thorough=thorough, hints=hints, work=work)
    doubt = f"it fails at {briefly(witness)}, but no later terms then meet the conditions"
    return Searched(is_feasible=True, cases=count, doubt=doubt)


@dataclass
class _Hunt:
    """`cases` holds, for each size, the points at which the lemma holds, the tightest first."""

    problem: Problem
    rng: Random
    cases: Cases = field(default_factory=list)
    feasible: Cases = field(default_factory=list)
    count: int = 0
    undefined: str = ""
    doubt: str = ""

    def witness(self, thorough: bool, hints: Sequence[dict], work: float) -> Witness | None:
        sizes = sizes_of(self.problem, thorough=thorough)
        small = [size for size in sizes if 1 < size.length <= 13 and np.prod(size) <= 50] or sizes
        again = max(10, 24 - len(sizes)) if work >= THOROUGH else 3 - len(sizes)
        sizes += [small[i % len(small)] for i in range(again)]
        for space, tried in sweep(self.problem, self.rng, sizes, work, hints):
            self.count += space.cases
            for judge in (self._violations, self._close_calls):
                if (witness := judge(space, tried)) is not None:
                    return witness
            self.feasible += [(space, tried)] * space.is_feasible
            if cases := tried[(tried.slack >= 0) & (tried.slack < UNSURE)]:
                self.cases.append((space, cases[np.argsort(cases.slack, kind="stable")]))
        return self._without_floats(hints)

    def survived(self) -> Searched:
        ranked = sorted(self.cases, key=lambda pair: max(pair[1].slack[0], TIE))
        broken = control(self.problem.goals, [*self.cases[:3], *ranked[:2]], self.rng)
        # Rounding alone can meet an inequality, so only an equation is given that benefit.
        is_feasible = bool(broken) or breaks(FALSE, self.feasible, self.rng)
        equations = [c.room for c in self.problem.conditions if c.sign == "=="]
        has_real_equation = not all(is_whole(room, self.problem.kinds) for room in equations)
        if not (is_feasible or (self.feasible and has_real_equation)):
            return Searched(undefined=self.undefined, is_feasible=bool(self.undefined))
        if not ranked:
            return Searched(is_feasible=True, undefined=self.undefined, doubt=self.doubt)
        space, cases = ranked[0]
        least = float(cases.slack[0])
        tightest = by_plainness(space, cases[cases.slack <= max(least, TIE)])
        place = briefly(witness_at(space, tightest.points[0, 0]))
        if least < 100 * TIE and any(goal.sign == "!=" for goal in self.problem.goals):
            self.doubt = self.doubt or f"its sides may be equal near {place}"
        return Searched(
            is_feasible=True,
            cases=self.count,
            sizes=_in_words([space.size for space, _ in ranked]),
            least_slack=least if least > TIE else 0.0,
            tightest=place,
            control=broken,
            undefined=self.undefined,
            doubt=self.doubt,
        )

    def _violations(self, space: Landscape, tried: Probed) -> Witness | None:
        if not (failing := tried[tried.slack < 0]):
            return None
        first = _SHRINKING / (2 if space.equations else 6)
        if (witness := plainest(space, self.rng, failing, first, is_any_enough=True)) is not None:
            smaller, points = smallest(space, self.rng, failing, _SHRINKING / 5)
            return (
                plainest(smaller, self.rng, points, _SHRINKING)
                or plainest(space, self.rng, failing, _SHRINKING)
                or witness
            )
        if (clear := failing[failing.slack < -1e-6]) and not self.doubt:
            clear = by_plainness(space, clear)
            witness = witness_at(space, clear.points[0, 0])
            doubt = f"it fails in floating point at {briefly(witness)}, but"
            if (outcome := replayed(self.problem, witness)) is None:
                self.doubt = f"{doubt} exact arithmetic cannot tell"
                return None
            unmet = {text for text, is_met in outcome.hypotheses.items() if not is_met}
            equations = {c.text for c in self.problem.conditions if c.sign == "=="}
            if unmet and unmet <= equations and clear.is_moderate[0]:
                self.doubt = f"{doubt} no exact values were found there that meet {min(unmet)}"
        return None

    def _close_calls(self, space: Landscape, tried: Probed) -> Witness | None:
        """Floats cannot judge a tie, an overflow or a term without a value."""
        if space.size.length > 13:
            return None
        near = by_plainness(space, tried[tried.is_open | (tried.slack < 1e-6)])
        unsure = near[near.slack == UNSURE]
        calls = near[:3] + unsure[:3] + unsure[3 :: 1 + len(unsure) // 3]
        for i, values in enumerate(calls.points[0]):
            outcome = replayed(self.problem, witness := witness_at(space, values))
            if outcome and outcome.refutes:
                return plainest(space, self.rng, calls[[i]], _SHRINKING, ties=True) or witness
            if outcome and outcome.undefined and outcome.is_feasible and not self.undefined:
                place = f" at {briefly(witness)}" if witness else ""
                self.undefined = f"{outcome.undefined} is undefined{place}"
        is_strict = any(goal.sign in ("<", ">", "!=") for goal in self.problem.goals)
        if is_strict and (close := near[near.slack < 1e-6]):
            return plainest(space, self.rng, close, _SHRINKING / 50, ties=True)
        return None

    def _without_floats(self, hints: Sequence[dict]) -> Witness | None:
        """A tight case, with the hints as they are or with one number beyond floats."""
        numbers = [name for name in self.problem.unknowns if name not in self.problem.sequences]
        base: Witness = dict.fromkeys(numbers, "1")
        if self.cases and self.cases[0][0].size.length <= 13:
            base = witness_at(self.cases[0][0], self.cases[0][1].points[0, 0])
        changes = [{name: hint[name] for name in numbers if name in hint} for hint in hints]
        changes += [{name: text} for name in numbers for text in _BEYOND_FLOATS]
        for witness in (base | change for change in changes):
            with suppress(ValueError, TypeError, ZeroDivisionError):  # It does not fit the name.
                if refutes(self.problem, witness, GUESS):
                    return witness
        return None


def _in_words(sizes: list[Size]) -> str:
    largest = Size(*np.max(sizes, 0).tolist())
    forms = "lengths up to {:,}", "dimensions up to {}", "laws with up to {} atoms"
    words = " and ".join(form.format(n) for form, n in zip(forms, largest, strict=True) if n > 1)
    return words + " (not at once)" * (largest not in sizes)
