"""Chou, Sandhu, Wang and Yu: a stopping-time framework, applied to three algorithms."""

from tailaudit import Paper

from .symbols import SYMBOLS

PAPER = Paper(
    title="A General Framework for Analyzing Stochastic Dynamics in Learning Algorithms",
    authors="Chou, Sandhu, Wang and Yu",
    version="arXiv 2006.06171, the version dated 29 September 2022",
    caveat="The text was extracted from PDF, so a misprint may be the copy's: compare each with "
    "the original.",
    groups=("Headline", "Framework", "SGD", "k-PCA", "Bandit"),
    default_groups={"general": "Framework", "sgd": "SGD", "oja": "k-PCA", "bandit": "Bandit"},
    folders=("sgd", "oja", "bandit"),
    topics={
        "dice": "The dice puzzle",
        "sgd": "SGD",
        "oja": "Oja's k-PCA",
        "bandit": "The linear bandit",
        "general": "The framework",
    },
    symbols=SYMBOLS,
)
