"""The textbook facts that a derivation may use without deciding them. There are no others."""

from enum import StrEnum


class Fact(StrEnum):
    """The textbook facts that a derivation may assume. Each value is the name under which results
    and summaries cite the fact.
    """

    CAUCHY_SCHWARZ = "the Cauchy-Schwarz inequality"
    JENSEN = "Jensen's inequality"
    OPTIMALITY = "the first-order condition at the minimum of a convex function"
    SPECTRAL = "the spectral and singular value decompositions"
    DETERMINANTS = "the product rule for determinants"
    NORM_DUALITY = "the duality of the spectral and nuclear norms"
    UNION_BOUND = "the union bound"
    MARKOV = "Markov's inequality"
    HOEFFDING = "Hoeffding's lemma"
    VILLE = "Ville's inequality"
    FREEDMAN = "Freedman's inequality"
