"""A lemma and its witness in words. A terminal shows each line as it was typed."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from flint import arb, ctx, fmpq

from tailaudit.audit.evidence import Replay
from tailaudit.audit.scope import joined, value_in_words
from tailaudit.base.errors import InputError
from tailaudit.base.formula import in_ascii
from tailaudit.base.prose import literal
from tailaudit.base.typeset import as_typed, latex, shorthand_of, symbol
from tailaudit.lemmas.exact import Outcome, Values
from tailaudit.lemmas.given import SINCE, comparing, sorted_out
from tailaudit.lemmas.lemma import Lemma
from tailaudit.lemmas.problem import CHANCES, Problem, is_call, substituted
from tailaudit.lemmas.syntax import free_names, walk

_CLAIMED = {
    **{"<=": "at most", "<": "less than", ">=": "at least", ">": "more than"},
    **{"==": "exactly", "!=": "anything but"},
}
_LONGEST_FRACTION, _MOST_TERMS = 16, 24


def sentence(lemmas: Sequence[Lemma], hypotheses: str = "") -> tuple[str, str]:
    """What they say, and their statements in LaTeX. Lines that are given twice are shown once."""
    by_given: dict[tuple[str, ...], list[str]] = {}
    for lemma in lemmas:
        by_given.setdefault(tuple(_given(lemma)), []).append(marked(lemma.statement))
    sentences = [
        f"Given {'; '.join(given)}: {joined(statements)}."
        if given
        else f"For all real values, {joined(statements)}."
        for given, statements in by_given.items()
    ]
    formulas = r",\quad ".join(latex(comparing(lemma.statement)) for lemma in lemmas)
    return " ".join([*sentences, hypotheses]).strip(), formulas


def marked(line: str) -> str:
    """A statement, or a line of what is given, as marked prose."""
    text = in_ascii(line).replace("**", "^")
    names, rest = re.fullmatch(r"((?:\w+ ?, ?)*)(.*)", text).groups()  # type: ignore[union-attr]
    symbols = "".join(f"{symbol(name)}, " for name in re.findall(r"\w+", names))
    if declared := re.fullmatch(r"(\w+) ([A-Za-z ]+)", rest):
        return f"{as_typed(names + declared[1], symbols + symbol(declared[1]))} {declared[2]}"
    try:
        return as_typed(text, symbols + shorthand_of(comparing(rest)))
    except InputError:  # The replay has hypotheses of its own, in plain words.
        return literal(line)


def _given(lemma: Lemma) -> Iterator[str]:
    """Its lines, with where each index starts."""
    given, problem = sorted_out(lemma.given), lemma.problem
    named = {*given.declared, *given.definitions}
    for line in lemma.given:
        text = since[1] if (since := SINCE.fullmatch(in_ascii(line))) else line
        if "[" not in text or re.match(r"\w+ ?,", text):
            yield marked(text)
            continue
        tree = (read := comparing(text)).tree
        inside = {name for part in walk(tree) if is_call(part, "at") for name in free_names(part)}
        indices = [n for n in free_names(tree) if n in inside - named]
        links = {read.typed(link) for link in read.comparisons(tree)}
        firsts = {first for c in problem.conditions if c.text in links for _, first in c.every}
        start = f" >= {min(firsts)}" if len(firsts) == 1 and len(indices) == 1 else ""
        every = joined([f"${name}{start}$" for name in indices])
        yield marked(text) + f" for all {every}" * bool(indices)
    yield from map(marked, problem.running)


def replay_in_words(problem: Problem, witness: Values, outcome: Outcome) -> Replay:
    hypotheses = {marked(text): holds for text, holds in outcome.hypotheses.items()}
    place = f"at {values_in_words(problem, witness)} " * bool(witness)
    if outcome.left is None:
        observed, claimed = f"{place}{outcome.undefined} has no value", "a value"
    else:
        goal, (left, right) = outcome.goal, sides_in_words(outcome)
        side = "the left side" + f" of {marked(goal.text)}" * (len(problem.goals) > 1)
        if not goal.text.startswith(goal.sides[0]):  # Arrays are compared through one number.
            side = goal.sides[0]
        observed, claimed = f"{place}{side} is {left}", f"{_CLAIMED[goal.sign]} {right}"
    if _has_changing_conditions(problem) and (last := outcome.reach + problem.lookahead):
        observed = f"with the conditions checked up to term {last}, {observed}"
    return Replay(
        hypotheses=hypotheses or {"both sides are defined": not outcome.undefined},
        observed=observed,
        claimed=claimed,
        violated=outcome.violated,
    )


def _has_changing_conditions(problem: Problem) -> bool:
    """If not, a witness meets them for ever by repeating its last terms."""
    own = problem.sequences
    free = {("at", name, "#0"): 1 for name, sequence in own.items() if sequence.rule is None}
    return any("#0" in walk(substituted(c.room, free)) for c in problem.conditions if c.every)


def values_in_words(problem: Problem, witness: Values) -> str:
    """As in "T = 2 and g[1..2] = (1, 1/2)"."""

    def equation(name: str, value: Any, index: str = "") -> str:
        if isinstance(value, list) and len(value) > _MOST_TERMS:
            value = [*value[: _MOST_TERMS // 2], "...", *value[-2:]]
        text = value_in_words(value)
        typed, shown = (
            (f"{name}[{index}]", f"{symbol(name)}_{{{index}}}") if index else (name, symbol(name))
        )
        return as_typed(f"{typed} = {text}", f"{shown} = {text}")

    parts = []
    for name in problem.unknowns:
        if (sequence := problem.sequences.get(name)) is None:
            parts.append(equation(name, witness[name]))
            continue
        terms = dict(enumerate(witness[name], sequence.start))
        free = [index for index in terms if sequence.formula(index) is None]
        if len(free) > 2 and len(free) == free[-1] - free[0] + 1:
            parts.append(equation(name, [terms[i] for i in free], f"{free[0]}..{free[-1]}"))
        else:
            parts += [equation(name, terms[index], str(index)) for index in free]
    chances = f" with chances {value_in_words(witness[CHANCES])}" if problem.is_random else ""
    return joined(parts) + chances


def sides_in_words(outcome: Outcome) -> tuple[str, str]:
    """A short rational is exact. Any other side has enough digits to differ from the other."""
    digits, sides = 6, (outcome.left, outcome.right)
    while len({_rounded(x, digits) for x in sides}) == 1 and digits < 3000 and sides[0] != sides[1]:
        digits += max(2, digits // 4)
    left, right = (_exactly(x) or f"about {_rounded(x, digits + 1)}" for x in sides)
    return left, right


def _exactly(x: Any) -> str:
    """As a witness would spell it, if that is short."""
    if not isinstance(x, fmpq) or len(str(x)) > _LONGEST_FRACTION:
        return ""
    is_decimal = x.q > 1 and 10**6 % x.q == 0
    return f"{Decimal(int(x.p)) / int(x.q):f}" if is_decimal else str(x)


def _rounded(x: Any, digits: int) -> str:
    """Through flint, since an exponent may be too large for any other type."""
    with ctx.workprec(4 * digits + 64):
        return arb(x).mid().str(digits, radius=False)
