"""Prove a lemma: that each of its terms is defined, and then each comparison."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from tailaudit.lemmas.problem import Kind, Problem
from tailaudit.lemmas.prover import averages
from tailaudit.lemmas.prover.algebra import Algebra
from tailaudit.lemmas.prover.domain import Need
from tailaudit.lemmas.prover.induction import by_induction
from tailaudit.lemmas.prover.logic import Known, Sign, atoms_of, implies, signed
from tailaudit.lemmas.prover.moments import with_moments
from tailaudit.lemmas.prover.polynomial import BINDERS, Atom, GiveUpError, Polynomial
from tailaudit.lemmas.prover.premises import conditions, stated, with_lemma
from tailaudit.lemmas.prover.session import OUTCOME, Session
from tailaudit.lemmas.prover.slopes import by_slopes
from tailaudit.lemmas.prover.smt import Allowance
from tailaudit.lemmas.prover.solver import Refiner

#: The steps of z3 that one lemma may take, by z3's own count.
BUDGET = 12_000_000
_EFFORTS = 0, 1, 2
_FALSE = Sign(Polynomial.of(-1))


@dataclass(frozen=True)
class Attempt:
    """`steps` say how it went. `unsure` is a term that was not shown to be defined.

    `hints` are values at which the solver thought that the lemma might fail. If it
    `was_timed_out`, a faster machine might find a proof.
    """

    is_proved: bool
    steps: list[str]
    unsure: str = ""
    hints: list[dict[str, str]] = field(default_factory=list)
    was_timed_out: bool = False


def prove(problem: Problem, used: Sequence[Problem] = (), share: float = 1) -> Attempt:
    """`used` holds lemmas that are proved. Failing to prove this one says nothing against it.

    It may spend this `share` of the `BUDGET`.
    """
    session, steps, unsure = _session(problem, int(share * BUDGET)), [], ""
    with suppress(GiveUpError, RecursionError):
        known = conditions(session)
        for lemma in used:
            known = with_lemma(session, known, lemma)
        session.premises = known
        for name, invariant in _invariants(session, known):
            session.premises = known = invariant
            session.signs.clear()
            steps.append(f"{name} for every subscript, by induction")
        outcome = {OUTCOME: session.fresh(OUTCOME).term}
        goals, needs = zip(
            *(stated(session, g, outcome, known) for g in problem.goals), strict=True
        )
        for need in (need for each in needs for need in each):
            unsure = need.typed
            if (met := _met(session, known, need)) is None:
                raise GiveUpError
            known = known if need.is_bound else known.given(*met)
        unsure = ""
        steps += ["every term is defined"] * any(needs)
        hows = _all_of(session, known, goals)
        steps += [f"{goal.text}, {how}" for goal, how in zip(problem.goals, hows, strict=False)]
        if len(hows) == len(goals):
            return Attempt(True, steps)
    numbers = {a.term: str(x) for a, x in session.solver.first_model.items() if a.head == "name"}
    hint = {name: value for name, value in numbers.items() if name in problem.kinds}
    return Attempt(False, steps, unsure, [hint], session.solver.budget.was_timed_out)


def is_contradictory(problem: Problem) -> bool:
    """True only with a proof that nothing meets the conditions."""
    session = _session(problem, BUDGET // 8)
    with suppress(GiveUpError, RecursionError):
        session.premises = known = conditions(session)
        # Conditions on all terms are tried on the first few, and on some outcome.
        starts = [session.fresh(OUTCOME), *map(Polynomial.of, range(4))]
        for universal in known.universals:
            for start in starts:
                values = {i: starts[0] if i == OUTCOME else start for i in universal.indices}
                clause = tuple(
                    signed(session.algebra.at(s.of, values), s.sign) for s in universal.clause
                )
                known = known.with_clauses([clause])
        known = with_moments(session, averages.with_signs(session, known, _FALSE), _FALSE)
        return session.follows(known, _FALSE, 1)
    return False


def _session(problem: Problem, budget: int) -> Session:
    algebra = Algebra(problem.kinds)
    return Session(problem, algebra, Refiner(algebra, Allowance(budget)))


def _invariants(session: Session, known: Known) -> Iterator[tuple[str, Known]]:
    """The signs that recursions keep. Each comes with all that is known by then."""
    problem, holds = session.problem, partial(averages.shown, session)
    for name in sorted(problem.recursive * 2, key=lambda name: -list(problem.kinds).index(name)):
        k = session.fresh()
        term, exists = (
            session.algebra(("at", name, k.term)),
            Sign(k - problem.sequences[name].start),
        )
        if problem.kinds[name] != Kind(sequence=True) or session.follows(
            known.given(exists), Sign(term)
        ):
            continue
        for text, signs in (
            (f"{name} > 0", [Sign(term, ">")]),
            (f"{name} >= 0", [Sign(term)]),
            (f"0 <= {name} <= 1", [Sign(term), Sign(1 - term)]),
        ):
            if by_induction(session, known.given(exists), signs, 0, holds):
                for sign in signs:
                    known = known.with_universal((k.term,), implies([exists], sign))
                yield text, known
                break


def _met(session: Session, known: Known, need: Need) -> list[Sign] | None:
    """The option that holds, if one is shown to."""
    inside = known.given(*need.within)
    for effort in _EFFORTS[:2]:
        for option in need.options:
            if all(_is_nonzero_or_holds(session, inside, sign, effort) for sign in option):
                return option
    return None


def _is_nonzero_or_holds(session: Session, known: Known, sign: Sign, effort: int) -> bool:
    """What is not 0 is mostly positive, and more means can show that."""
    forms = [Sign(sign.of, ">"), sign] if sign.sign == "!=" else [sign]
    return any(averages.shown(session, known, form, effort) for form in forms) or bool(
        _how(session, known, forms[0], effort)
    )


def _all_of(session: Session, known: Known, goals: Sequence[Sign]) -> list[str]:
    """How each of the goals is proved, as far as they are. Each may use those before it."""
    hows: list[str] = []
    session.solver.first_model = {}
    for effort in _EFFORTS:
        while len(hows) < len(goals) and (how := _how(session, known, goals[len(hows)], effort)):
            known = known.given(goals[len(hows)])
            hows.append(how)
        holds = partial(_without_induction, session, effort=effort)
        if len(hows) < len(goals) > 1 and (
            how := by_induction(session, known, goals, effort, holds)
        ):
            return [how] * len(goals)
    return hows


def _how(session: Session, known: Known, goal: Sign, effort: int) -> str | None:
    holds = partial(_without_induction, session, effort=effort)
    if how := holds(known, goal):
        return how
    for inside, each in averages.term_by_term(session, known, goal):
        if how := holds(inside, each):
            return f"term by term, {how}"
    if how := by_induction(session, known, [goal], effort, holds):
        return how
    for atom in goal.of.atoms:  # Induction sees a sum only outside abs.
        if atom.head == "abs" and any(each.head == "sum" for each in atom.inside[0].atoms):
            hows = (_how(session, *case, effort) for case in _cases(session, known, goal, atom))
            if (how := next(hows)) and next(hows):
                return f"by cases, each {how}"
    if averages.series_in(session, known, goal) and effort:
        more = with_moments(session, averages.with_signs(session, known, goal), goal)
        if session.follows(more, goal, effort):
            return "by linearity, Cauchy-Schwarz and tangents, with z3"
    return None


def _without_induction(session: Session, known: Known, goal: Sign, effort: int) -> str | None:
    known = averages.with_signs(session, known, goal, effort)
    if session.follows(known, goal, effort):
        heads = {atom.head for atom in atoms_of([(goal,)])}
        means = ["inner products in every dimension"] * bool(heads & {"trace", "length"})
        means += ["bounds on log and exp"] * bool(heads & {"log", "exp", "pow"})
        means += ["linearity"] * bool(heads & set(BINDERS))
        return (
            "by expanding both sides"
            if goal.truth
            else f"by {' and '.join(means or ['arithmetic'])}, with z3"
        )
    if kink := _kink(goal):
        cases = _cases(session, known, goal, kink)
        hows = [_without_induction(session, *case, effort) for case in cases]
        return f"by cases, each {hows[0]}" if all(hows) else None
    if found := by_slopes(session, known, goal, effort):
        derivatives = f"{found[1]} derivatives" if found[1] > 1 else "the derivative"
        return (
            f"from one point, by the sign of {derivatives}"
            + f" in {found[0]}" * found[0][0].isalpha()
        )
    return None


def _cases(session: Session, known: Known, goal: Sign, kink: Atom) -> list[tuple[Known, Sign]]:
    """The goal for each sign of what is inside an abs."""
    return [
        (known.given(Sign(x)), Sign(session.algebra.at(goal.of, {kink.term: x}), goal.sign))
        for x in (kink.inside[0], -kink.inside[0])
    ]


def _kink(goal: Sign) -> Atom | None:
    """An abs, min or max beside a curve, which keeps derivatives from being taken."""
    atoms = goal.of.all_atoms
    is_curved = any(atom.head in ("log", "exp", "pow") and atom.names for atom in atoms)
    return next((atom for atom in atoms if atom.head == "abs" and is_curved), None)
