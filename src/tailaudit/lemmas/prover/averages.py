"""Sums and means are linear and keep inequalities, so what holds of each term holds of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from tailaudit.lemmas.problem import Term
from tailaudit.lemmas.prover.algebra import ONE, put
from tailaudit.lemmas.prover.logic import Clause, Known, Sign, atoms_of, implies, signed
from tailaudit.lemmas.prover.polynomial import BINDERS, Atom, Polynomial, total
from tailaudit.lemmas.prover.session import OUTCOME, Session

_MOST_SERIES = 8


@dataclass(frozen=True)
class Indices:
    """The terms between two `ends`, or with no ends all outcomes. `index` is any one of them."""

    session: Session
    ends: tuple[Term, ...]
    index: Polynomial

    @classmethod
    def of(cls, session: Session, series: Term) -> "Indices":
        return cls(session, series[3:], session.fresh("#k" if series[3:] else OUTCOME))

    def holds(self, index: Polynomial) -> list[Sign]:
        """What makes this index one of its own."""
        ends = list(map(self.session.algebra, self.ends))
        return [Sign(index - ends[0]), Sign(ends[1] - index)] if ends else []

    @cached_property
    def size(self) -> Polynomial:
        return self.total(ONE)

    def total(self, summand: Polynomial) -> Polynomial:
        """The sum, or the mean, of a polynomial in the index."""
        term = put(summand.term, {self.index.term: "#all"})
        return self.session.algebra(("sum" if self.ends else "E", term, "#all", *self.ends))

    def has(self, atom: Atom) -> bool:
        return atom.head in ("sum", "E") and atom.term[3:] == self.ends

    def summand(self, atom: Atom) -> Polynomial:
        return self.session.algebra.summand(atom.term, self.index)

    def opened(self, polynomial: Polynomial) -> tuple[Polynomial, Polynomial]:
        """A summand and a rest, of which the total of the first and the second add up to it."""
        summands, rest = [], polynomial
        for atom in filter(self.has, polynomial.atoms):
            # Of a product of totals, each in turn varies, which turns Var(X) into (X - E X)^2.
            parts = polynomial.split({atom}.__contains__)
            factor = total(
                m[0][1] * Polynomial.of(atom) ** (m[0][1] - 1) * c for m, c in parts if m
            )
            summands.append(factor * self.summand(atom))
            rest -= factor * Polynomial.of(atom)
        return total(summands), rest

    def each(self, known: Known, sign: Sign, effort: int = 0) -> bool:
        """Whether the sign holds at every index."""
        return shown(self.session, known.given(*self.holds(self.index)), sign, effort)


def shown(session: Session, known: Known, goal: Sign, effort: int = 0) -> bool:
    """Whether the goal follows, given also the signs of the sums in it."""
    return bool(goal.truth) or session.follows(
        with_signs(session, known, goal, effort), goal, effort
    )


def series_in(session: Session, known: Known, goal: Sign) -> list[Atom]:
    """The sums, products and means in the goal and in what is known, the goal's first."""
    atoms = atoms_of(session.unfolded(known, [(goal,), *known.clauses]))
    return [atom for atom in atoms if atom.head in BINDERS][:_MOST_SERIES]


def ranges_of(session: Session, series: Sequence[Atom]) -> list[Indices]:
    """One for each range over which these are summed."""
    first = {atom.term[3:]: atom for atom in series if atom.head != "prod"}
    return [Indices.of(session, atom.term) for atom in first.values()]


def with_signs(session: Session, known: Known, goal: Sign, effort: int = 0) -> Known:
    """Adds the sign of each sum whose terms have one. With effort, a sum also bounds its parts."""
    series, clauses = series_in(session, known, goal), list[Clause]()
    for atom in series:
        value, ends = Polynomial.of(atom), list(map(session.algebra, atom.term[3:]))
        way, is_strict = _sign_of_terms(session, known, atom)
        if atom.head == "prod" and way > 0:
            beyond_one = _sign_of_terms(session, known, atom, 1)[0]
            clauses += [
                (Sign(value, ">" if is_strict else ">="),),
                (Sign(beyond_one * (value - 1)),),
            ]
        if atom.head == "prod" or not way:
            continue
        clauses.append((Sign(way * value),))
        if is_strict:
            clauses.append(
                implies([Sign(ends[1] - ends[0])] if ends else [], Sign(way * value, ">"))
            )
        if effort and ends:
            over = Indices.of(session, atom.term)
            one = implies(over.holds(over.index), Sign(way * (value - over.summand(atom))))
            known = known.with_universal((over.index.term,), one)
            for part in (other for other in series if other.term[:3] == atom.term[:3]):
                first, last = map(session.algebra, part.term[3:])
                within = [Sign(first - ends[0]), Sign(ends[1] - last)]
                clauses.append(implies(within, Sign(way * (value - Polynomial.of(part)))))
    return known.with_clauses(clauses)


def _sign_of_terms(session: Session, known: Known, atom: Atom, less: int = 0) -> tuple[int, bool]:
    """1, -1 or 0 for not known, and whether no term is 0. The terms are taken `less` this much.

    What the premises give from the first term on serves for every length, and is kept.
    """
    over = Indices.of(session, atom.term)
    term, inside = over.summand(atom) - less, over.holds(over.index)
    attempts = [((*atom.term[:4], less), session.premises.given(*inside[:1]))]
    attempts += [((atom.term, less), known.given(*inside))] * bool(inside)
    for key, given in attempts:
        if key not in session.signs:
            session.signs[key] = 0, False  # So that this sum among the premises starts no circle.
            way = next((w for w in (1, -1) if shown(session, given, Sign(w * term))), 0)
            found = way, bool(way) and shown(session, given, Sign(way * term, ">"))
            # What more than the premises gave may not hold where the sum is met next.
            if key is attempts[0][0]:
                session.signs[key] = found
            elif way:
                del session.signs[key]
                return found
        if session.signs[key][0]:
            return session.signs[key]
    return 0, False


def term_by_term(session: Session, known: Known, goal: Sign) -> Iterator[tuple[Known, Sign]]:
    """Goals about one term, any of which gives this one. Each may use up a condition or two."""
    if goal.sign == "!=":  # Terms that are not 0 can add up to 0.
        return
    for over in ranges_of(session, [a for a in goal.of.atoms if a.head in BINDERS]):
        about = [s for s in known.signs if s.sign != "!=" and any(map(over.has, s.of.atoms))]
        about = [s for s in about if not (len(s.of.parts) == 1 and s.sign != "==")][:2]
        ways = [(0, 1, -1) if s.sign == "==" else (0, 1) for s in about if goal.sign != "=="]
        for weights in product(*ways):
            room = goal.of - total(w * s.of for w, s in zip(weights, about, strict=False))
            summand, rest = over.opened(room)
            inside = known.given(*over.holds(over.index))
            if goal.sign != ">" and shown(session, known, Sign(rest, goal.sign)):
                yield inside, Sign(summand, goal.sign)
            if rest != 0 and session.surely(known, signed(over.size, ">")):
                yield inside, Sign(summand * over.size + rest, goal.sign)
