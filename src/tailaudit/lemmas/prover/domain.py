"""What must hold for a term to be defined."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from tailaudit.lemmas.problem import Term, is_whole
from tailaudit.lemmas.prover.algebra import put
from tailaudit.lemmas.prover.averages import Indices
from tailaudit.lemmas.prover.logic import Known, Sign
from tailaudit.lemmas.prover.polynomial import BINDERS
from tailaudit.lemmas.prover.session import Session


@dataclass(frozen=True)
class Need:
    """The term that was `typed` so is defined if, for the indices `within`, one `option` holds.

    An option is a list of signs.
    """

    typed: str
    within: tuple[Sign, ...]
    options: list[list[Sign]]
    is_bound: bool = False  # It is about an index of its own, so about many terms.
    is_of_rule: bool = False  # It is about all terms of a sequence, whichever were asked for.


class Domain:
    """Finds the needs of terms. Those of a recursion are found once, for all its terms."""

    def __init__(self, session: Session, known: Known) -> None:
        self.session, self.known, self._opened = session, known, set[str]()

    def needs(
        self, term: Term, typed: Term, within: tuple[Sign, ...] = (), is_bound: bool = False
    ) -> Iterator[Need]:
        """The inner ones first. `typed` is the same term as the problem has it, for its wording."""
        if not isinstance(term, tuple) or not isinstance(typed, tuple):
            return
        session, algebra = self.session, self.session.algebra
        if term[0] in BINDERS:
            over = Indices.of(session, term)
            for end, typed_end in zip(term[3:], typed[3:], strict=True):
                yield from self.needs(end, typed_end, within, is_bound)
            inside = put(term[1], {term[2]: over.index.term})
            yield from self.needs(inside, typed[1], (*within, *over.holds(over.index)), True)
            return
        for operand, typed_operand in zip(term[1:], typed[1:], strict=True):
            yield from self.needs(operand, typed_operand, within, is_bound)
        words = session.problem.typed.get(typed, "a term")
        if term[0] == "at":
            start = Sign(algebra(term[2]) - session.problem.sequences[term[1]].start)
            yield Need(words, within, [[start]], is_bound)
            yield from self._of_sequence(term[1], term[2], within, is_bound)
        elif (options := self._options(term)) is not None:
            yield Need(words, within, options, is_bound)

    def _options(self, term: Term) -> list[list[Sign]] | None:
        algebra = self.session.algebra
        match term:
            case ("div", _, below):
                return [[Sign(algebra(below), "!=")]]
            case ("log" | "sqrt", inside, *_):
                return [[Sign(algebra(inside), ">" if term[0] == "log" else ">=")]]
            case ("inv", matrix):
                return [[Sign(algebra(("det", matrix)), "!=")]]
            case ("pow", base, exponent):
                x, y = algebra(base), algebra(exponent)
                if is_whole(exponent, self.session.problem.kinds):
                    return [[Sign(y)], [Sign(x, "!=")]]
                return [[Sign(x, ">")], [Sign(x), Sign(y)]]
        return None

    def _of_sequence(
        self, name: str, subscript: Term, within: tuple[Sign, ...], is_bound: bool
    ) -> Iterator[Need]:
        session, sequence = self.session, self.session.problem.sequences[name]
        ruled = Sign(session.algebra(subscript) - sequence.ruled_from)
        is_plain = sequence.rule is not None and name not in session.problem.recursive
        if is_plain and session.surely(self.known.given(*within), ruled):
            yield from self.needs(
                put(sequence.rule, {"#0": subscript}), sequence.rule, within, is_bound
            )
        elif name not in self._opened:
            self._opened.add(name)
            needs = [n for _, value in sequence.fixed for n in self.needs(value, value, (), True)]
            if sequence.rule is not None:
                k = session.fresh()
                rule = put(sequence.rule, {"#0": k.term})
                needs += self.needs(rule, sequence.rule, (Sign(k - sequence.ruled_from),), True)
            yield from (replace(need, is_of_rule=True) for need in needs)
