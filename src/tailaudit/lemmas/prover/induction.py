"""Induction on an integer that ends a sum, is a subscript or is an exponent.

The integer T stays as it is, since conditions and rules may name it. The goal is shown with each
n in its place, from a first value up to T. A goal that is too weak to carry itself is tried with a
margin taken off, such as the tail of its series. A margin is a guess, which the proof then checks.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from math import prod

from tailaudit.lemmas.problem import Term, is_call
from tailaudit.lemmas.prover.algebra import ONE, put
from tailaudit.lemmas.prover.averages import Indices, shown
from tailaudit.lemmas.prover.logic import Known, Sign, signed
from tailaudit.lemmas.prover.polynomial import BINDERS, Polynomial, names_in, total
from tailaudit.lemmas.prover.session import Session
from tailaudit.lemmas.syntax import walk

#: Whether a goal follows from what is known, by any means but induction.
Prover = Callable[[Known, Sign], object]


def by_induction(
    session: Session, known: Known, goals: Sequence[Sign], effort: int, holds: Prover
) -> str | None:
    """A sentence on how induction proves these goals together, if it does."""
    for T in _counters(session, goals):
        for first in _first_values(session, known, goals, T, holds):
            n = session.fresh("#n")
            for general in _generalised(session, goals, T, n):
                for margin in _margins(session, general, n):
                    stronger = [signed(goal.of - margin, goal.sign) for goal in general]
                    at_end = Sign(session.algebra.at(margin, {n.term: T}))
                    if not shown(session, known.given(Sign(T - first)), at_end):
                        continue
                    if cases := _induct(
                        session, known, general, stronger, n, first, T, effort, holds
                    ):
                        text = f"by induction on {T.term}" if T.term[0] != "#" else "by induction"
                        text += f" from its first {cases} values" * (cases > 1)
                        return text + ", of a stronger statement" * (margin != 0)
    return None


def _induct(
    session: Session,
    known: Known,
    goals: list[Sign],
    stronger: list[Sign],
    n: Polynomial,
    first: Polynomial,
    T: Polynomial,
    effort: int,
    holds: Prover,
) -> int:
    """How many first values were checked apart, or 0 if it fails."""

    def at(signs: list[Sign], value: Polynomial) -> list[Sign]:
        return [signed(session.algebra.at(each.of, {n.term: value}), each.sign) for each in signs]

    def hold_at(signs: list[Sign], value: Polynomial, given: Known = known) -> bool:
        return all(holds(given.given(Sign(T - value)), each) for each in at(signs, value))

    is_numeric = all(goal.of.names <= n.names for goal in goals)
    has_step = False
    for skipped in (0, 1, 2, 4, 16, 48)[: 6 if is_numeric else 2 + effort]:
        start = first + skipped
        if has_step and not hold_at(stronger, start):
            continue
        # The step may use the goal at the value before n too, if that was checked by itself.
        before = at(stronger, n - 1) if skipped and _looks_far_back(session) else []
        given = known.given(Sign(n - start), *at(stronger, n), *before)
        if not (has_step or hold_at(stronger, start) or is_numeric):
            continue
        if not (has_step or hold_at(stronger, n + 1, given)):
            continue
        has_step = not before
        bases = [(stronger, start), *[(stronger, start - 1)] * bool(before)]
        if all(hold_at(*base) for base in bases):
            # Below the start the margin is not needed, so the goal itself must hold there.
            return (skipped + 1) * all(hold_at(goals, first + k) for k in range(skipped))
    return 0


def _looks_far_back(session: Session) -> bool:
    """Whether some rule leaves two first terms to be given, as Fibonacci's does."""
    return any(s.ruled_from > s.start + 1 for s in session.problem.sequences.values())


def _counters(session: Session, goals: Sequence[Sign]) -> list[Polynomial]:
    parts = [part for goal in goals for part in walk(goal.of.term)]
    places = [p[4] for p in parts if is_call(p, "sum", "prod")]
    places += [p[2] for p in parts if is_call(p, "at", "pow")]
    free = frozenset().union(*(goal.of.names for goal in goals))
    names = dict.fromkeys(name for place in places for name in sorted(names_in(place) & free))
    plain = [
        name for name in names if name not in session.problem.sequences and "outcome" not in name
    ]
    return [T for T in map(session.algebra, plain) if T.is_whole][:2]


def _first_values(
    session: Session, known: Known, goals: Sequence[Sign], T: Polynomial, holds: Prover
) -> Iterator[Polynomial]:
    """Integers below which the goals are settled, mostly since T never lies there."""
    ends = [end for end, is_below in known.ends(T) if is_below]
    numbers = [
        Polynomial.of(max(numbers).__ceil__())
        for numbers in [[e.offset for e in ends if not e.atoms]]
        if numbers
    ]
    others = [end for end in ends if end.atoms and end.is_whole]
    for first in [*others[:1], *numbers] or [Polynomial.of(0), ONE]:
        below = known.given(Sign(first - T - 1))
        if session.surely(known, Sign(T - first)) or all(holds(below, goal) for goal in goals):
            yield first


def _generalised(
    session: Session, goals: Sequence[Sign], T: Polynomial, n: Polynomial
) -> Iterator[list[Sign]]:
    """With n for T everywhere, and then only in subscripts and at the ends of sums."""

    def as_index(term: Term) -> Term:
        if is_call(term, "at"):
            return put(term, {T.term: n.term})
        if is_call(term, *BINDERS):
            return *term[:3], *(put(end, {T.term: n.term}) for end in term[3:])
        return (term[0], *map(as_index, term[1:])) if isinstance(term, tuple) else term

    algebra = session.algebra
    everywhere = [Sign(algebra.at(goal.of, {T.term: n}), goal.sign) for goal in goals]
    yield everywhere
    partly = [Sign(algebra(as_index(goal.of.term)), goal.sign) for goal in goals]
    if partly != everywhere and any(
        T.names <= names_in(s.rule) for s in session.problem.sequences.values()
    ):
        yield partly


def _margins(session: Session, goals: list[Sign], n: Polynomial) -> Iterator[Polynomial]:
    yield Polynomial()
    room, algebra = goals[0].of, session.algebra
    sums = [a for a in room.atoms if a.head == "sum" and n.names <= names_in(a.term[4])]
    if len(goals) > 1 or ">" not in goals[0].sign or not sums:
        return
    over = Indices.of(session, sums[0].term)
    summand, rest = over.opened(room)
    first, last = map(algebra, over.ends)
    if any(is_call(part, "at") for part in walk(summand.term)):
        yield from _potentials(session, rest, n, last - first + 1)
        yield from _remainders(over, summand, rest)
        return

    def term(ahead: int) -> Polynomial:
        return -algebra.at(summand, {over.index.term: last + ahead})

    powers = [a for a in summand.atoms if a.head == "pow" and over.index.names <= a.inside[1].names]
    if (
        powers
    ):  # The tail of a polynomial times r^k, by 1 / (1 - S) = sum (S - r)^j / (1 - r)^(j+1).
        r, tail = prod((atom.inside[0] for atom in powers), start=ONE), Polynomial()
        terms = [term(1), term(2), term(3)]
        for j in range(3):
            tail += terms[0] * algebra.apply("div", 1, 1 - r) ** (j + 1)
            terms = [b - r * a for a, b in pairwise(terms)]
            yield tail
    elif not n.names <= rest.names:  # The tail of k^-p is about p / (p - 1) times this.
        estimate = algebra.apply("div", term(0) * term(1), term(0) - term(1))
        yield from (factor * estimate for factor in (2, 3, Fraction(3, 2), 1))
        yield from (factor * last * term(0) for factor in (1, 2))
    else:
        yield from (factor * term(0) for factor in (Fraction(1, 2), Fraction(-1, 2)))


def _remainders(over: Indices, summand: Polynomial, rest: Polynomial) -> Iterator[Polynomial]:
    """What summation by parts leaves at the end, and a geometric series' share of its bound."""
    algebra, index = over.session.algebra, over.index
    first, last = map(algebra, over.ends)

    def is_ahead(part: Polynomial) -> bool:
        return any(is_call(p, "at") and p[2] == (index + 1).term for p in walk(part.term))

    if ahead := [*filter(is_ahead, (Polynomial([part]) for part in summand.parts.items()))]:
        yield algebra.at(total(ahead), {index.term: last})
    for atom in summand.atoms:
        if atom.head == "pow" and index.names <= atom.inside[1].names:
            yield rest * algebra.apply("pow", atom.inside[0], last - first + 1)


def _potentials(
    session: Session, rest: Polynomial, n: Polynomial, steps: Polynomial
) -> Iterator[Polynomial]:
    """What a telescoping sum leaves over: the part about the first terms, moved to the last."""
    algebra = session.algebra
    fixed = total(
        Polynomial([part]) for part in rest.parts.items() if not n.names <= Polynomial([part]).names
    )
    firsts = {p: p for p in walk(fixed.term) if is_call(p, "at") and isinstance(p[2], Fraction)}
    for name, sequence in session.problem.sequences.items():
        firsts |= {v: ("at", name, Fraction(i)) for i, v in sequence.fixed if isinstance(v, str)}
    moved = {key: algebra(("at", at[1], (steps + at[2]).term)) for key, at in firsts.items()}
    about_them = total(
        Polynomial([part])
        for part in fixed.parts.items()
        if firsts.keys() & set(walk(Polynomial([part]).term))
    )
    yield from dict.fromkeys(
        algebra.at(part, moved) for part in (fixed, about_them) if about_them != 0
    )
