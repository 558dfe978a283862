"""Show that the search could have failed: refute a stronger statement at its own points."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from tailaudit.lemmas.problem import Relation, Term
from tailaudit.lemmas.search.moves import Random
from tailaudit.lemmas.search.shrink import plainest
from tailaudit.lemmas.search.space import Landscape, Probed, magnitude

Goals = tuple[Relation, ...]
Cases = list[tuple[Landscape, Probed]]
_ZERO, _ONE = Fraction(0), Fraction(1)
#: Whatever refutes this meets the conditions.
FALSE = (Relation("<=", _ONE, _ZERO),)


def control(goals: Goals, cases: Cases, rng: Random) -> str:
    """The mildest false variant that is refuted, in words."""
    return next((words for words, variant in _variants(goals) if breaks(variant, cases, rng)), "")


def breaks(goals: Goals, cases: Cases, rng: Random) -> bool:
    """Whether these goals fail, in exact arithmetic, at one of the cases or close by."""
    attempts = 0
    for space, tried in cases:
        problem = replace(space.problem, goals=goals)
        variant = Landscape(replace(space.plan, problem=problem), space.size)
        again = variant.tried(tried.points[:, :: 1 + len(tried) // 60])
        if (failing := again[again.slack < 0]) and attempts < 4:
            attempts += 1
            if plainest(variant, rng, failing, 1e7, is_any_enough=True) is not None:
                return True
    return False


def _variants(goals: Goals) -> Iterator[tuple[str, Goals]]:
    """They depend on the form of the statement alone. A side that is 0 cannot be cut."""
    sides = {"==": "the right side", "!=": "the distance between the sides"}
    side = sides.get(goals[0].sign, "the larger side")
    for cut in (Fraction(1, 2), Fraction(1, 10), Fraction(1, 100), Fraction(1, 1000)):
        if all(0 in (goal.left, goal.right) for goal in goals):
            lowered = (_lowered(g, _ONE, ("mul", 1 - cut, magnitude(g.room))) for g in goals)
            yield f"{side} lowered by {1 - cut} of the size of all terms", tuple(lowered)
        else:
            lowered = (_lowered(goal, cut, _ZERO) for goal in goals)
            yield f"{side} lowered by a factor of {1 / cut}", tuple(lowered)
    for step in (Fraction(1, 1000), _ONE):
        yield f"{side} lowered by {step}", tuple(_lowered(goal, _ONE, step) for goal in goals)


def _lowered(goal: Relation, cut: Fraction, step: Term) -> Relation:
    high, low = (("abs", goal.room), _ZERO) if goal.sign == "!=" else goal.room[1:]
    high = "sub", ("min", ("mul", cut, high), ("div", high, cut)), step
    return Relation("==" if goal.sign == "==" else "<=", low, high)
