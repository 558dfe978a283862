"""A paper's `Lemma` at values that a test computed, and with its statement edited."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from tailaudit import Lemma
from tailaudit.lemmas.exact import replay
from tailaudit.lemmas.search.hunt import search

_exact = np.vectorize(lambda x: str(Fraction(x)), otypes=[object])


def replayed(lemma, **values):
    """Floats are taken exactly, so values on the edge of a condition need a margin."""
    problem = lemma.problem
    names = [*problem.unknowns, *["Pr"] * problem.is_random]
    return replay(problem, {name: _exact(values[name]).tolist() for name in names})


def unmet(outcome):
    return [text for text, holds in outcome.hypotheses.items() if not holds]


def evaluated(lemma, term, **values):
    """The value of a term in a lemma's symbols, and which of its conditions the values fail."""
    outcome = replayed(Lemma(f"{term} <= 0", lemma.given), **values)
    return float(outcome.left), unmet(outcome)


def changed(lemma, old, new):
    """The lemma with other text in its statement and its conditions."""
    assert old in "; ".join([lemma.statement, *lemma.given])
    given = [line.replace(old, new) for line in lemma.given]
    return replace(lemma, statement=lemma.statement.replace(old, new), given=given, uses=())


def is_refuted(lemma, old="", new="", given=""):
    """Whether the search breaks it, with `new` for `old` in its statement and more `given`."""
    assert old in lemma.statement
    variant = Lemma(lemma.statement.replace(old, new), [*lemma.given, given])
    return search(variant.problem, thorough=False).witness is not None
