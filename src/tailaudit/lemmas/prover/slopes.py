"""An inequality holds if it holds at one point, and gains room on the way out from there."""

from collections.abc import Iterator
from dataclasses import replace

from tailaudit.lemmas.problem import is_call
from tailaudit.lemmas.prover.calculus import slope, smoothness
from tailaudit.lemmas.prover.logic import Known, Sign
from tailaudit.lemmas.prover.polynomial import Polynomial
from tailaudit.lemmas.prover.session import Session

_MOST_DERIVATIVES = 4


def by_slopes(session: Session, known: Known, goal: Sign, effort: int) -> tuple[str, int] | None:
    """The name in which to differentiate and how often, if that proves the goal."""
    algebra = session.algebra
    curved = [a for a in goal.of.all_atoms if a.head in ("log", "exp", "pow") and a.names]
    names = [
        a for a in goal.of.all_atoms if a.head == "name" and any(a.names <= c.names for c in curved)
    ]
    attempts: list[tuple[bool, int, Known, Sign, Polynomial, Polynomial]] = []
    for given, form in [(known, goal), *_logarithms(session, known, goal)]:
        for x in map(Polynomial.of, names):
            points = [Polynomial.of(0), Polynomial.of(1), *(end for end, _ in known.ends(x))]
            points += [Polynomial.of(other) for other in names if other.term != x.term]
            for point in dict.fromkeys(points):
                # A point at which the two sides meet is the likeliest.
                meets = algebra.at(form.of, {x.term: point}) == 0
                attempts.append((not meets, len(attempts), given, form, x, point))
    for is_apart, _, given, form, x, point in sorted(attempts)[: 4 * (effort + 1)]:
        most = 1 + effort if is_apart else _MOST_DERIVATIVES
        if ">" in goal.sign and (count := _outwards(session, given, form, x, point, most, effort)):
            return x.term, count
    return None


def _logarithms(session: Session, known: Known, goal: Sign) -> Iterator[tuple[Known, Sign]]:
    """A goal that compares an exponential with something positive, in logarithms."""
    algebra = session.algebra
    for monomial, c in goal.of.parts.items():
        if is_call(Polynomial.of(monomial).term, "exp", "pow") and monomial[0][1] == 1:
            atom = monomial[0][0]
            other, log = Polynomial.of(atom) - goal.of * (1 / c), atom.inside[-1]
            needs = [Sign(other, ">")]
            if atom.head == "pow":
                log *= algebra.apply("log", atom.inside[0])
                needs.append(Sign(atom.inside[0], ">"))
            if all(session.follows(known, each) for each in needs):
                yield known, Sign(c * (log - algebra.apply("log", other)), goal.sign)


def _outwards(
    session: Session,
    known: Known,
    goal: Sign,
    x: Polynomial,
    point: Polynomial,
    most: int,
    effort: int,
) -> int:
    """The number of derivatives that prove the goal on both sides of the point, or else 0."""
    algebra, y = session.algebra, session.fresh("@y")
    function, start = (algebra.at(goal.of, {x.term: value}) for value in (y, point))
    if (rise := slope(function, y, algebra)) is None:
        return 0
    if not session.follows(known, Sign(start), effort):
        return 0
    needs_rise = goal.sign == ">" and not session.follows(known, Sign(start, ">"), effort)
    if needs_rise and not session.follows(known, Sign(x - point, "!=")):
        return 0
    count = 1
    for way in (1, -1):
        if session.follows(known, Sign(way * (point - x))):
            continue
        side = known.given(Sign(way * (x - point), ">"))
        closed, inside = (
            side.given(Sign(way * (y - point), sign), Sign(way * (x - y), sign))
            for sign in (">=", ">")
        )
        for smooth, continuous in smoothness(function, y):
            is_continuous = any(
                all(session.follows(closed, each) for each in signs)
                for signs in (smooth, continuous)
            )
            if not (is_continuous and all(session.follows(inside, each) for each in smooth)):
                return 0
        inside, rising = (
            _without(session, inside, x, y),
            Sign(way * rise, ">" if needs_rise else ">="),
        )
        if not session.follows(inside, rising, effort):
            if most == 1 or not (
                more := _outwards(session, inside, rising, y, point, most - 1, effort)
            ):
                return 0
            count = max(count, 1 + more)
    return count


def _without(session: Session, known: Known, x: Polynomial, y: Polynomial) -> Known:
    """With y in the place of x wherever that is seen to be true, which leaves one name fewer."""
    moved = [
        Sign(session.algebra.at(s.of, {x.term: y}), s.sign)
        for s in known.signs
        if x.names <= s.of.names
    ]
    kept = [clause for clause in known.clauses if not any(x.names <= s.of.names for s in clause)]
    true = [each for each in moved if each.truth is None and session.follows(known, each)]
    return replace(known, clauses=tuple(kept)).given(*true)
