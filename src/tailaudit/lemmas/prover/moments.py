"""Facts that tie sums or means of different summands to each other."""

from collections.abc import Iterator
from itertools import combinations, combinations_with_replacement, product

from tailaudit.lemmas.problem import is_call
from tailaudit.lemmas.prover.algebra import ONE, put
from tailaudit.lemmas.prover.averages import Indices, ranges_of, series_in
from tailaudit.lemmas.prover.calculus import slope
from tailaudit.lemmas.prover.logic import Clause, Known, Sign, atoms_of, implies, signed
from tailaudit.lemmas.prover.polynomial import Polynomial, total
from tailaudit.lemmas.prover.session import Session


def with_moments(session: Session, known: Known, goal: Sign) -> Known:
    """Adds the totals of facts about one term: conditions, Cauchy-Schwarz and Jensen."""
    known = known.given(*_through_products(session, known, goal))
    series = series_in(session, known, goal)
    for over in ranges_of(session, series):
        terms = {Polynomial.of(a): over.summand(a) for a in series if over.has(a)}
        facts = [over.total(each) for each in _conditions(over, known, terms)]
        known = known.given(*map(Sign, facts))
        terms |= {Polynomial.of(a): over.summand(a) for f in facts for a in f.atoms if over.has(a)}
        known = known.given(*_cauchy_schwarz(over, known, terms | {over.size: ONE}))
        known = known.with_clauses(_jensen(over, known, terms))
    return known


def _conditions(
    over: Indices, known: Known, terms: dict[Polynomial, Polynomial]
) -> Iterator[Polynomial]:
    """Summands that are never negative, and bring in no new total but for those on an event."""
    session, (index,) = over.session, over.index.names
    inside, atoms = (
        known.given(*over.holds(over.index)),
        atoms_of([tuple(map(Sign, terms.values()))]),
    )
    about = session.question(inside, Sign(total(terms.values())), is_wide=True)
    signs = [c[-1] for c in about[1:] if c and c[-1].sign != "!=" and index in c[-1].of.names]
    plain = [s.of for s in signs if not s.of.is_whole]
    plain += [-s.of for s in signs if s.sign == "=="]
    plain += [
        Polynomial.of(a) + way * a.inside[0] for a in atoms if a.head == "abs" for way in (1, -1)
    ]
    for limit, size in ((p + Polynomial.of(a), a) for p in list(plain) for a in p.atoms):
        if size.head in ("abs", "length") and index not in limit.names:
            plain.append(limit**2 - size.inside[0] ** (2 if size.head == "abs" else 1))
    plain = [p for p in dict.fromkeys([*plain, *terms.values()]) if over.each(known, Sign(p))][:8]
    present = {atom for value in terms for atom in value.atoms}
    for summand in dict.fromkeys(
        [*plain, *(p * q for p, q in combinations_with_replacement(plain, 2))]
    ):
        if {atom for atom in over.total(summand).atoms if over.has(atom)} <= present:
            yield summand
    for atom in (atom for atom in atoms if atom.head == "holds" and ">" in atom.term[1]):
        on, room = Polynomial.of(atom), atom.inside[0]
        yield from (on * room, (on - 1) * room, 1 - on)
        yield from (side * p for side in (on, 1 - on) for p in plain)


def _cauchy_schwarz(
    over: Indices, known: Known, terms: dict[Polynomial, Polynomial]
) -> Iterator[Sign]:
    """If f, g >= 0 and h^2 <= f g at every index, the same holds of their totals."""
    events = [value for value, term in terms.items() if is_call(term.term, "holds")]
    terms = terms | {over.size - value: 1 - terms[value] for value in events}
    sides = [value for value, term in terms.items() if over.each(known, Sign(term))]
    middles = terms | {a - b: terms[a] - terms[b] for a, b in combinations(terms, 2) if events}
    for F, G in combinations(sides, 2):
        for H, h in middles.items():
            is_likely = H not in (F, G) and h.names == (terms[F] * terms[G]).names
            if is_likely and over.each(known, Sign(terms[F] * terms[G] - h * h)):
                yield Sign(F * G - H * H)


def _jensen(over: Indices, known: Known, terms: dict[Polynomial, Polynomial]) -> Iterator[Clause]:
    """Where a summand stays on one side of its tangent at the mean, so does the total."""
    algebra, (index,) = over.session.algebra, over.index.names
    x = algebra("@x")
    for (value, term), (other, inner) in product(terms.items(), repeat=2):
        function = algebra.at(term, {inner.term: x})
        if (
            value == other
            or index in function.names
            or (rise := slope(function, x, algebra)) is None
        ):
            continue
        # Any point will do for a tangent, and a name of its own keeps the question small.
        mean = over.session.fresh("@mean")
        is_mean = Sign(mean * over.size - other, "==")
        given = known.given(is_mean, signed(over.size, ">"))
        height, steepness = (algebra.at(each, {"@x": mean}) for each in (function, rise))
        for way in (1, -1):
            if over.each(given, Sign(way * (term - height - steepness * (inner - mean))), 1):
                at_mean = algebra.at(height, {mean.term: algebra.apply("div", other, over.size)})
                yield implies([signed(over.size, ">")], Sign(way * (value - over.size * at_mean)))
                break


def _through_products(session: Session, known: Known, goal: Sign) -> Iterator[Sign]:
    """The inner product with a sum or a mean of vectors is that of the inner products."""
    algebra = session.algebra
    for atom in atoms_of(session.question(known, goal)):
        letters = atom.term[1][1:] if atom.head == "trace" else ()
        for place, letter in enumerate(letters):
            series = letter[1] if is_call(letter, "transpose") else letter
            if is_call(series, "sum", "E"):
                over = Indices.of(session, series)
                one, whole = algebra.summand(series, over.index), algebra(series)
                word = (
                    "word",
                    *letters[:place],
                    put(letter, {series: one.term}),
                    *letters[place + 1 :],
                )
                yield Sign(Polynomial.of(atom) - over.total(algebra(("trace", word))), "==")
                yield Sign(
                    over.size * over.total(algebra.dot(one, one)) - algebra.dot(whole, whole)
                )
