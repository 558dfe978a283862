"""A problem's conditions, and the lemmas that it uses, as what the prover knows."""

from collections.abc import Mapping
from itertools import chain, islice, product

from tailaudit.lemmas.problem import Kind, Problem, Relation, Term, is_call, names_behind
from tailaudit.lemmas.prover.algebra import put
from tailaudit.lemmas.prover.domain import Domain, Need
from tailaudit.lemmas.prover.logic import Known, Sign, implies, signed
from tailaudit.lemmas.prover.polynomial import BINDERS
from tailaudit.lemmas.prover.session import OUTCOME, Session
from tailaudit.lemmas.syntax import walk

_MOST_CASES = 4


def stated(
    session: Session, comparison: Relation, values: Mapping[str, Term], known: Known
) -> tuple[Sign, list[Need]]:
    """The comparison with these values for its names, indices and outcome, and what it needs."""
    typed = "sub", comparison.left, comparison.right
    # A used lemma's plain number may have the name of a random one here.
    random = {n for n, kind in session.problem.kinds.items() if kind.random} - values.keys()
    term = put(_at_outcome(typed, random, OUTCOME), values)
    return signed(session.algebra(term), comparison.sign), list(
        Domain(session, known).needs(term, typed)
    )


def conditions(session: Session) -> Known:
    """A condition that is met is also defined, so 1/x < 1 says that x is not 0.

    One on all terms says nothing at a subscript at which it has no value.
    """
    known = Known()
    for condition in sorted(session.problem.conditions, key=lambda each: bool(each.every)):
        indices = {index: session.fresh() for index, _ in condition.every}
        guard = [Sign(indices[index] - first) for index, first in condition.every]
        inside = known.given(*guard)
        sign, needs = stated(session, condition, {i: k.term for i, k in indices.items()}, inside)
        if not indices:
            sure = [n.options[0][0] for n in needs if not n.is_bound and len(n.options) == 1]
            for each in (sign, *sure):
                if OUTCOME in each.of.names:
                    known = known.with_universal((OUTCOME,), (each,))
                else:
                    known = known.given(each)
            continue
        unsure = [n for n in needs if not (n.is_of_rule or _is_sure(session, inside, n))]
        if any(need.is_bound for need in unsure):
            continue
        for options in islice(product(*(need.options for need in unsure)), _MOST_CASES):
            clause = implies([*guard, *chain(*options)], sign)
            is_random = any(OUTCOME in each.of.names for each in clause)
            bound = (*(k.term for k in indices.values()), *[OUTCOME] * is_random)
            known = known.with_universal(bound, clause)
    return known


def _is_sure(session: Session, known: Known, need: Need) -> bool:
    inside = known.given(*need.within)
    return any(all(session.surely(inside, sign) for sign in option) for option in need.options)


def with_lemma(session: Session, known: Known, lemma: Problem) -> Known:
    """Adds a proved lemma, for the same names, and for any values of its plain numbers.

    Its other names must mean here what they mean there, and its conditions on them be ours.
    """
    problem = session.problem
    plain = [n for n, kind in lemma.kinds.items() if kind == Kind(integer=kind.integer)]
    shared = [c for c in lemma.conditions if _is_about_many(c, lemma)]
    rules = [("at", name, "#0") for name in lemma.sequences]
    pinned = {
        *names_behind([*rules, *(c.room for c in shared)], lemma.sequences),
        *(lemma.kinds.keys() - set(plain)),
    }

    def is_ours(name: str) -> bool:
        own = (lemma.kinds.get(name), lemma.sequences.get(name))
        return name not in lemma.kinds or own == (
            problem.kinds.get(name),
            problem.sequences.get(name),
        )

    if not all(map(is_ours, pinned)) or not set(shared) <= set(problem.conditions):
        return known
    free = {
        n: session.fresh("#u" if lemma.kinds[n].integer else "@u").term
        for n in plain
        if n not in pinned
    }
    premises = []
    for condition in (c for c in lemma.conditions if c not in shared):
        sign, needs = stated(session, condition, free, known)
        premises += [sign, *(each for need in needs for each in need.options[0])]
    is_same = all(map(is_ours, lemma.kinds)) and set(lemma.conditions) <= set(problem.conditions)
    for goal in lemma.goals:
        sign = stated(session, goal, free, known)[0]
        outcome = (OUTCOME,) * (OUTCOME in sign.of.names)
        usual = {own: name for name, own in free.items() if is_ours(name)}
        known = known.with_universal((*free.values(), *outcome), implies(premises, sign), usual)
        if is_same:
            sign = stated(session, goal, {}, known)[0]
            known = known.with_universal(outcome, (sign,)) if outcome else known.given(sign)
    return known


def _is_about_many(condition: Relation, problem: Problem) -> bool:
    """Whether it is about all terms or outcomes, or has a part that is."""
    return bool(condition.every) or any(
        is_call(part, "at", *BINDERS) or problem.kinds.get(part, Kind()).random
        for part in walk(condition.room)
    )


def _at_outcome(term: Term, random: set[str], outcome: str, depth: int = 0) -> Term:
    """The term with each random name as its value at this outcome, or at that of its mean."""
    if isinstance(term, str):
        return ("at", term, outcome) if term in random else term
    if is_call(term, "E"):
        own = f"#{100 + depth}"
        return "E", _at_outcome(term[1], random, own, depth + 1), own
    if not isinstance(term, tuple):
        return term
    kept = 2 if term[0] in ("at", "holds", "zero") else 1
    return *term[:kept], *(_at_outcome(each, random, outcome, depth) for each in term[kept:])
