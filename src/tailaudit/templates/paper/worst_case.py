"""Search the instances for the one that needs the largest constant in Theorem 1."""

from tailaudit import Settings
from tailaudit.results import Analysis
from tailaudit.tightness import (
    WINNER,
    Family,
    Parameters,
    Tightness,
    Trial,
    certified_constant,
    checked_row,
    on_fresh_streams,
    search,
    tightness_file,
)

from .certificate import CERTIFIED
from .dynamic import Mean
from .theorem import BOUND, THEOREM

T = 100


def trial(parameters: Parameters, delta: float) -> Trial:
    dynamic = Mean(scale=parameters["scale"])
    return Trial(
        dynamic, lambda t: BOUND.at(t=t, delta=delta) / BOUND.constant, T, T, step_cost=200
    )


def tables(settings: Settings, threads: int) -> list[Tightness]:
    winner = search(Family("yours", {"scale": (0.1, 1.0)}, trial, runs=256), settings, threads)
    rows = []
    for delta in (0.1, 0.01, 1e-6):
        hardest = trial(winner.parameters, delta)
        forced = on_fresh_streams(hardest, delta, WINNER, THEOREM.id, settings, threads)
        certified = certified_constant(CERTIFIED.process.certify(T, delta), hardest)
        rows.append(checked_row(delta, [forced], certified))
    about = {"title": f"Theorem 1, t = {T}", "bound": "c log(2/δ) / t", "note": ""}
    return [Tightness(claim=THEOREM.id, paper=BOUND.constant, winner=winner, rows=rows, **about)]


def analyses(settings: Settings) -> list[Analysis]:
    return [tightness_file("yours", tables, settings)]
