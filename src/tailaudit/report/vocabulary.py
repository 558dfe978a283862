"""The words in which results are told, and what they mean."""

import re
from collections.abc import Iterable

from tailaudit.report.blocks import Glossary
from tailaudit.tails.limits import ALPHA

#: The first two open headlines only, in the place of "confirmed".
VERDICTS = {
    "proved": "confirmed, as is every lemma that its proof uses",
    "conditional": "it follows from lemmas that are not proved",
    "confirmed": "derived from the facts and lemmas that it names, by checked steps unless it says "
    "that its own code vouches for them",
    "supported": "passed a test that could have failed; not a proof",
    "refuted": f"false, by an exact witness or by runs in a test at level {ALPHA:g}",
    "vacuous": "nothing meets its hypotheses, or it says no more than what holds surely",
    "inconclusive": "undecided; its entry says what would decide it",
}
#: What each impact means, from the one that matters most.
IMPACTS = {
    "substantive": "the statement or the step needs a real change",
    "corner": "it fails only at the edge of its range",
    "misprint": "the intent is plain",
}
# Each term, a pattern that finds its uses, and its meaning.
_TERMS = [
    (
        "adversary",
        "adversary",
        "Chooses the noise at each step, within the hypotheses, so as to make a crossing likely.",
    ),
    (
        "certificate",
        "certifi",
        "A proof of a bound for a stated horizon and $delta$, which a separate checker repeats.",
    ),
    (
        "control",
        "control",
        "Something false, such as a sabotaged algorithm, that the same test must catch. It shows "
        "that the test could have failed.",
    ),
    ("crossing", "cross", "A run crosses a bound when it is on the wrong side of it."),
    (
        "deep tail",
        "deep tail",
        "The chance of a crossing, where it is too small for plain runs to show. Its lower limit "
        "is rigorous and its upper one approximate, so it can refute a claim and never support it.",
    ),
    (
        "$delta$",
        "δ|delta",
        "Or delta: the chance with which a bound may fail.",
    ),
    (
        "exact law",
        "exact law",
        "The distribution, computed by taking the step once for each outcome of its draws.",
    ),
    (
        "fails above",
        "fails (above|before|outside)",
        "Or before, or outside: there is a counterexample beyond the range that is named. Not "
        "every value there need fail.",
    ),
    (
        "forced constant",
        "force[sd] (?!draw|to)|forced$",
        "With a smaller constant than this, a known instance breaks the bound.",
    ),
    (
        "forcing",
        "forcing|forced (draw|to)",
        "Making one random draw extreme on purpose, and weighting the run by the chance of such a "
        "draw. It finds failures that one large jump causes.",
    ),
    (
        "horizon",
        "horizon|\\bT ?=",
        "The number of steps in a run, written $T$. The steps are counted by $t$.",
    ),
    (
        "informative",
        "informative|tightness only",
        "A bound is informative at the steps where it says more than what holds surely. Runs at "
        "other steps can refute it, but cannot support it.",
    ),
    ("instance", "instance", "One choice of the problem and the parameters that a claim allows."),
    (
        "level",
        r"\blevels?\b",
        "Of a test: the greatest chance with which chance alone leads it to a wrong answer.",
    ),
    (
        "power law",
        "power.law|extrapolat",
        "A curve fitted to the largest steps and carried on beyond them. It can only cast doubt.",
    ),
    (
        "profile",
        "profile",
        "Bounds on the mean, the variance and the size of the noise in one step, given the past.",
    ),
    ("repair", "repair", "A modest change to a claim that fails, which is judged in its turn."),
    ("run", r"\bruns?\b", "One simulation of the process, with random draws of its own."),
    (
        "search",
        "search",
        "Many instances or values are tried, to find the hardest. It proves nothing of the others.",
    ),
    (
        "slack",
        "slack",
        "The room between the two sides of an inequality, as a share of their size.",
    ),
    (
        "splitting",
        "splitting",
        "Runs that come near the bound are copied, again and again, and the others are dropped. "
        "It finds failures that many small steps cause.",
    ),
    (
        "`sure`",
        r"`sure`|\bsure ?=|holds surely|(sure|trivial) bound|vacuous",
        "What the quantity never exceeds on any path, as its study states. Figures call it the "
        "trivial bound, and shade the steps at which a claim says no more.",
    ),
    (
        "witness",
        "witness",
        "A counterexample that is evaluated in exact or interval arithmetic, hypotheses included.",
    ),
]


def key(words: Iterable[str | None]) -> Glossary:
    """What these verdicts and impacts mean."""
    used = set(words)
    used |= {"confirmed"} if "proved" in used else set()
    return Glossary([(word, text) for word, text in (VERDICTS | IMPACTS).items() if word in used])


def glossary(text: str) -> Glossary:
    """The terms that this text uses, and those that their meanings use."""
    found: dict[str, str] = {}
    while new := {
        term: meaning
        for term, pattern, meaning in _TERMS
        if term not in found and re.search(pattern, text, re.I | re.M)
    }:
        found, text = found | new, "\n".join(new.values())
    return Glossary([(term, found[term]) for term, _, _ in _TERMS if term in found])
