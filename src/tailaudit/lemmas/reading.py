"""Read a statement and what is given as a `Problem`. Whatever could mean two things is refused."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from itertools import product
from typing import Any

from tailaudit.lemmas import problem
from tailaudit.lemmas.given import Given, comparing, sorted_out
from tailaudit.lemmas.problem import (
    Kind,
    Problem,
    Relation,
    Term,
    is_call,
    names_behind,
    offset_of,
    substituted,
)
from tailaudit.lemmas.shapes import ZERO, Scope, ShapeNotKnownError
from tailaudit.lemmas.subscripts import (
    INDEX,
    circular_term,
    constant,
    defined_at,
    extreme_terms,
    least_index,
    offsets,
)
from tailaudit.lemmas.syntax import Line, free_names, refusal, walk

MAX_INDICES = 2
# So many values of an index are looked at, to see where a condition has a meaning.
_TRIED = 6
_ANY = -(10**9)


def read(statement: str, lines: Sequence[str]) -> Problem:
    """Raises an `InputError` that quotes the line and the place of a mistake."""
    return _Reader(comparing(statement), sorted_out(lines)).read()


class _Reader:
    def __init__(self, statement: Line, given: Given) -> None:
        self.statement, self.given = statement, given
        kinds = dict(given.declared)
        for name, _, value in given.terms:
            if (
                name in given.definitions
                or not kinds.setdefault(name, Kind(sequence=True)).sequence
            ):
                raise refusal(value.whole, f"{name} is no sequence, so it takes no subscript")
        values = [value for *_, value in given.terms]
        self.lines = [statement, *given.conditions, *given.definitions.values(), *values]
        has_matrices = any(kind.shape == "matrix" for kind in kinds.values()) or any(
            is_call(part, "outer", "trace", "det")
            for line in self.lines
            for part in walk(line.tree)
        )
        self.kinds, self.named = kinds, {*kinds, *given.definitions, "e", "pi"}
        self.scope = Scope(statement, kinds, given.definitions, has_matrices)
        self.fixed: dict[str, dict[int, Term]] = {n: {} for n, k in kinds.items() if k.sequence}
        self.rules: dict[str, Term] = {}

    def read(self) -> Problem:
        # A subscript of the statement that nothing declares runs over all the terms there are.
        running = self._indices(self.statement.tree)
        self._refuse_double_meanings(running)
        self.kinds |= dict.fromkeys(running, Kind(integer=True))
        self._infer_shapes()
        for name, subscript, value in self.given.terms:
            self._define(name, subscript, value)
        goals = self._scope(self.statement).comparisons(self.statement.tree)
        conditions = [each for line in self.given.conditions for each in self._conditions(line)]
        for line in self.given.definitions.values():
            self._scope(line).shaped(line.tree)  # One that nothing uses may have a mistake too.
        starts = self._starts([*goals, *conditions])
        sequences = {name: self._sequence(name, starts) for name in self.fixed}
        if circle := circular_term(sequences):
            cause = "{}[{}] is defined by itself; give its value a name".format(*circle)
            raise refusal(self._line_of(circle[0]), cause)
        firsts = {n: max(least_index(goal.room, n, starts) for goal in goals) for n in running}
        ranges = [Relation(">=", n, Fraction(i), f"{n} >= {i}") for n, i in firsts.items()]
        conditions += ranges
        used = names_behind([c.room for c in (*goals, *conditions)], sequences)
        whole = Problem(
            tuple(goals),
            tuple(conditions),
            {name: kind for name, kind in self.kinds.items() if name in used or kind.random},
            {name: sequence for name, sequence in sequences.items() if name in used},
            self.scope.typed,
            tuple(each.text for each in ranges),
        )
        return replace(whole, conditions=tuple(_from_its_start(c, whole) for c in conditions))

    def _scope(self, line: Line, indices: Sequence[str] = ()) -> Scope:
        bound = {name: f"#{depth}" for depth, name in enumerate(indices)}
        return replace(self.scope, line=line, indices=bound, sums=len(bound))

    def _indices(self, tree: Any) -> list[str]:
        """The names in its subscripts that nothing declares, defines or sums over."""
        inside = {n for part in walk(tree) if is_call(part, "at") for n in free_names(part)}
        return [name for name in free_names(tree) if name in inside and name not in self.named]

    def _refuse_double_meanings(self, running: list[str]) -> None:
        """A name is either an index or one number."""
        own = {line: self._indices(line.tree) for line in self.given.conditions}
        own |= {value: free_names(subscript.tree) for _, subscript, value in self.given.terms}
        indices = {name for names in own.values() for name in names} - self.named
        for line in self.lines:
            indices |= {p[2] for p in walk(line.tree) if is_call(p, "sum", "prod")} - self.named
        for line in self.lines:
            for name in free_names(line.tree):
                is_running = name in running and line is self.statement
                if name in indices and name not in own.get(line, ()) and not is_running:
                    advice = f"rename one, or define this as a sequence, as in S[{name}] = ..."
                    raise line.mistake(
                        name, f"is one number here, and an index elsewhere; {advice}"
                    )

    def _conditions(self, line: Line) -> Iterator[Relation]:
        """Its indices start where the line says, or else as early as their terms allow."""
        every, since = self._indices(line.tree), self.given.since.get(line, {})
        if stray := [name for name in since if name not in every]:
            raise refusal(line.whole, f"'for' needs a free subscript, and {stray[0]} is none")
        for link in line.comparisons(line.tree):
            indices = [name for name in every if name in free_names(link)]
            if len(indices) > MAX_INDICES:
                raise line.mistake(link, f"has more than {MAX_INDICES} free subscripts")
            if indices and not any(is_call(part, "at") for part in walk(link)):
                advice = f"to say where a condition starts, end it with 'for {indices[0]} >= 3'"
                raise line.mistake(link, f"is about an index alone; {advice}")
            self._refuse_declared_subscripts(line, link)
            (found,) = self._scope(line, indices).comparisons(("and", link))
            if is_call(found.left, "top") and (name := self._bare_matrix(found.left[1])):
                raise line.mistake(link, f"orders matrices, so declare {name} symmetric or psd")
            firsts = [(f"#{depth}", since.get(n, _ANY)) for depth, n in enumerate(indices)]
            yield replace(found, every=tuple(firsts))

    def _bare_matrix(self, term: Term) -> str:
        """A summand that need not be symmetric. Who writes 0 <= A <= I means that A is."""

        def summands(part: Term) -> Iterator[Term]:
            yield part
            if is_call(part, "add", "sub", "neg", "mul", "div", "sum", "E"):
                yield from (each for operand in part[1:] for each in summands(operand))

        parts = list(summands(term))
        names = [p[1] if is_call(p, "at") else p for p in parts if ("transpose", p) not in parts]
        kinds = {n: self.kinds[n] for n in names if n in self.kinds and n not in self.rules}
        return next((n for n, k in kinds.items() if k.shape == "matrix" and not k.symmetric), "")

    def _refuse_declared_subscripts(self, line: Line, tree: Any) -> None:
        summed = {part[2] for part in walk(tree) if is_call(part, "sum", "prod")}
        for part in walk(tree):
            names = free_names(part) if is_call(part, "at") else []
            if names and all(name in self.named - summed for name in names):
                raise line.mistake(part, _one_or_all(names[0], line.typed(part)))

    def _infer_shapes(self) -> None:
        """A sequence that is only defined has the shape of its values."""
        pending = {name for name, *_ in self.given.terms} - self.given.declared.keys()
        for _ in self.given.terms:
            for name, subscript, value in self.given.terms:
                scope = replace(
                    self._scope(value, free_names(subscript.tree)), pending=frozenset(pending)
                )
                with suppress(ShapeNotKnownError):
                    if name in pending and value.tree != ZERO:
                        self.kinds[name] = Kind(scope.shaped(value.tree)[1], sequence=True)
                        pending.remove(name)

    def _define(self, name: str, subscript: Line, value: Line) -> None:
        indices, kind = free_names(subscript.tree), self.kinds[name]
        if indices and indices[0] in self.named:
            typed = f"{name}[{subscript.text.strip()}]"
            raise refusal(value.whole, f"{typed!r} {_one_or_all(indices[0], typed)}")
        place = self._scope(subscript, indices).of_shape(subscript.tree, "number")
        offset = offset_of(place, INDEX) if indices else place
        if len(indices) > 1 or not isinstance(offset, int | Fraction) or offset % 1:
            raise subscript.mistake(subscript.tree, "must be a subscript like 0, t or t + 1")
        if kind != Kind(kind.shape, sequence=True):
            raise refusal(value.whole, f"{name} is defined, so declare at most its shape")
        scope = self._scope(value, indices)
        if indices and offset:  # The rule is kept for the term that it defines.
            scope = replace(scope, indices={indices[0]: ("sub", INDEX, Fraction(offset))})
        term = scope.of_shape(value.tree, kind.shape)
        if any(self.kinds.get(n, Kind()).random for n in free_names(term)):
            raise refusal(value.whole, "a sequence cannot depend on a random name")
        if name in self.rules if indices else offset in self.fixed[name]:
            raise refusal(value.whole, f"{name} is defined twice there")
        if indices:
            self.rules[name] = term
            self._refuse_circles(value)
        elif 0 <= offset <= 100:
            self.fixed[name][int(offset)] = term
        else:
            raise subscript.mistake(subscript.tree, "must lie between 0 and 100")

    def _refuse_circles(self, line: Line) -> None:
        """A term may be defined by earlier terms, and by other sequences that do not use it."""
        uses = {
            name: [p[1] for p in extreme_terms(rule, last=True) if not _is_earlier(p[2])]
            for name, rule in self.rules.items()
        }
        sequences = {name: problem.Sequence(rule=rule) for name, rule in self.rules.items()}
        for name, rule in self.rules.items():
            for part in extreme_terms(rule, last=True):
                # Looking ahead could undo another rule's looking back.
                is_ahead = not _is_earlier(part[2]) and offset_of(part[2], INDEX) != 0
                uses[name] += [name] * (is_ahead and name in names_behind([part], sequences))
        try:
            TopologicalSorter(uses).prepare()
        except CycleError as error:
            cause = f"a term of {error.args[1][0]} must be defined by earlier terms only"
            raise refusal(line.whole, cause) from None

    def _starts(self, comparisons: list[Relation]) -> dict[str, int]:
        """1, or 0 if that term is named, or a sum or a recursion needs it in its first step."""
        starts = {name: int(0 not in fixed) for name, fixed in self.fixed.items()}
        values = [value for fixed in self.fixed.values() for value in fixed.values()]
        steps = [(c.room, i) for c in comparisons for i, _ in c.every[:1]]
        steps += [(("sub", ("at", name, INDEX), rule), INDEX) for name, rule in self.rules.items()]
        needed = [*(c.room for c in comparisons), *values, *self.rules.values()]
        for _ in range(len(starts) + 1):
            for term in needed:
                for _, name, subscript in extreme_terms(term, last=False):
                    if constant(subscript) == 0:
                        starts[name] = 0
            for term, index in steps:
                for name, own in offsets(term, index).items():
                    if len(own) > 1 and starts[name] == 0:
                        needed.append(substituted(term, {index: Fraction(-min(own))}))
            for name, rule in self.rules.items():
                if starts[name] == 0 and 0 not in self.fixed[name] and name not in set(walk(rule)):
                    needed.append(substituted(rule, {INDEX: ZERO}))
        return starts

    def _sequence(self, name: str, starts: dict[str, int]) -> problem.Sequence:
        rule, fixed = self.rules.get(name), self.fixed[name]
        first = 0 if rule is None else max(starts[name], least_index(rule, INDEX, starts))
        while rule is not None and first in fixed:
            first += 1
        if rule is not None and any(index > first for index in fixed):
            cause = f"{name}[{max(fixed)}] is defined both alone and by its rule"
            raise refusal(self._line_of(name), cause)
        if rule is not None and fixed:
            own = max(max(fixed) + 1, starts[name] - min(offsets(rule, INDEX).get(name, {0})))
            if own < first:
                cause = f"{name}[{own}] would need a term before another sequence's first"
                raise refusal(self._line_of(name), f"{cause}; give {name}[{own}] a line")
        return problem.Sequence(starts[name], tuple(sorted(fixed.items())), rule, first)

    def _line_of(self, name: str) -> str:
        return [value.whole for own, _, value in self.given.terms if own == name][-1]


def _from_its_start(condition: Relation, whole: Problem) -> Relation:
    """In a[t] <= C/t, the term C/t does not exist at 0, even if a[0] does."""
    if not condition.every:
        return condition
    starts = {name: sequence.start for name, sequence in whole.sequences.items()}
    firsts = {i: max(i0, least_index(condition.room, i, starts)) for i, i0 in condition.every}
    tried = list(product(*(range(first, first + _TRIED) for first in firsts.values())))
    if not (found := defined_at(whole, condition, tried)):
        return replace(condition, every=tuple(firsts.items()))
    least = [min(values) for values in zip(*found, strict=True)]
    for at in tried:
        if at not in found and all(value >= low for value, low in zip(at, least, strict=True)):
            place = " and ".join(map(str, at))
            raise refusal(condition.text, f"it has no value at the subscript {place}; multiply out")
    return replace(condition, every=tuple(zip(firsts, least, strict=True)))


def _one_or_all(name: str, typed: str) -> str:
    return (
        f"could mean one term or all, since {name} is declared; for all, rename the subscript, "
        f"and for one, define a name for it, as in 'last = {typed}'"
    )


def _is_earlier(subscript: Term) -> bool:
    return not free_names(subscript) or (offset_of(subscript, INDEX) or 0) < 0
