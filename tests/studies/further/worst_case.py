"""Search the instances for the one that needs the largest constant in Theorem 1."""

from dataclasses import replace

from tailaudit import Settings
from tailaudit.results import Analysis
from tailaudit.tightness import Comparison, Contender, WorstCase, tightness_file

from .algorithm import CERTIFIED
from .theorem import THEOREM


def compare(winner: Contender) -> Comparison:
    """The instances to measure at the winner's delta, and the constant that is certified."""
    certificate = CERTIFIED.process.certify(winner.T, winner.delta)
    return Comparison([winner], winner.certified_by(certificate))


def cases(settings: Settings) -> list[WorstCase]:
    among = replace(THEOREM.about, horizon=100, runs=256, deltas=[0.1, 0.01, 1e-6])
    title = f"Theorem 1, t = {among.horizon}"
    return [
        WorstCase(claim=THEOREM.id, bound=THEOREM.says, among=among, compare=compare, title=title)
    ]


def analyses(settings: Settings) -> list[Analysis]:
    return [tightness_file("third", cases, settings)]
