"""The test that a script makes, in plain NumPy. A script gets the judge and one kind of estimate.

Each kind returns independent estimates that are unbiased and never negative. `excess(state, t)` is
each run's quantity less its bound.
"""

import copy
import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from tailaudit.export.stand_ins import PlainStreams, SeededStreams


class UntilStop:
    """`dynamic`, observed at the first step at which `stop` is positive.

    Until then a run shows NaN, unless its quantity is a count, which cannot fall. The quantity "t"
    is that step itself.
    """

    def __init__(self, dynamic: Any, stop: str, quantity: str, is_count: bool) -> None:
        self.dynamic, self.stop, self.quantity, self.is_count = dynamic, stop, quantity, is_count

    def init(self, runs: int) -> dict:
        return {"own": self.dynamic.init(runs), "stopped at": np.full(runs, np.nan), "kept": {}}

    def observe(self, state: dict) -> dict:
        return state["kept"]

    def advance(self, state: dict, streams: Any, t0: int, t1: int) -> None:
        for t in range(t0 + 1, t1 + 1):
            if not (going := np.isnan(state["stopped at"])).any():
                return
            if "runs" in state["own"] and state["own"]["runs"].dtype == object:
                own = copy.copy(streams)  # Runs that move one by one need not go on.
                own.of_run = list(itertools.compress(streams.of_run, going))
                self.dynamic.advance({"runs": state["own"]["runs"][going]}, own, t - 1, t)
            else:
                self.dynamic.advance(state["own"], streams, t - 1, t)
            now = self.dynamic.observe(state["own"])
            stops = going & (now[self.stop] > 0)
            state["stopped at"][stops] = t
            for name, values in (now | {"t": np.where(stops, t, t + 1)}).items():
                is_kept = going if self.is_count and name == self.quantity else stops
                state["kept"][name] = np.where(is_kept, values, state["kept"].get(name, np.nan))


def crossing_estimates(
    dynamic: Any, excess: Any, first: int, last: int, streams: PlainStreams
) -> Any:
    """For each run, 1 if it exceeds the bound at some step from `first` to `last`."""
    state, crossed = dynamic.init(streams.runs), np.zeros(streams.runs, bool)
    dynamic.advance(state, streams, 0, first - 1)
    for t in range(first, last + 1):
        dynamic.advance(state, streams, t - 1, t)
        crossed |= excess(state, t) > 0
    return crossed.astype(float)


def mean_estimates(dynamic: Any, quantity: str, step: int, streams: PlainStreams) -> Any:
    """Each run's quantity at this step."""
    state = dynamic.init(streams.runs)
    dynamic.advance(state, streams, 0, step)
    return dynamic.observe(state)[quantity]


def forcing_estimates(
    dynamic: Any, excess: Any, first: int, last: int, draws: int, runs: int, rng: Any
) -> Any:
    """Importance sampling, for a crossing that one extreme draw decides.

    In 7 runs of 8, one of the first `draws` uniform numbers is put at a log-uniform distance from 0
    or from 1. A run that crosses counts with the plain density of its numbers over this density.
    """
    runs, least, span = min(runs, 2**24 // draws + 1), 2.0**-45, 44 * np.log(2)
    early = 1 / np.arange(1, draws + 1)
    chance = 0.5 / draws + 0.25 * (early + early[::-1]) / early.sum()  # of being the forced draw
    table, forced = rng.random((draws, runs)), np.flatnonzero(rng.random(runs) < 7 / 8)
    near = least * np.exp(span * rng.random(len(forced)))
    extreme = np.where(rng.random(len(forced)) < 0.5, near, 1 - near)
    table[rng.choice(draws, len(forced), p=chance), forced] = extreme
    distance = np.minimum(table, 1 - table)
    density = 1 / 8 + 7 / 8 * chance @ np.where(distance < least, 0, 1 / (2 * span * distance))

    streams = PlainStreams(rng, runs)
    streams.uniform = itertools.chain(table, map(rng.random, itertools.repeat(runs))).__next__
    rest = iter(rng.random, None)
    streams.of_run = [itertools.chain(map(float, column), rest).__next__ for column in table.T]
    return crossing_estimates(dynamic, excess, first, last, streams) / density


def splitting_estimates(
    dynamic: Any, excess: Any, first: int, last: int, depth: float, rng: Any
) -> Any:
    """One estimate of a chance of crossing near exp(-depth), too small for plain runs to show.

    Now and then, runs that are high for their weight are copied and others are dropped. A copy
    weighs its parent's weight over the expected number of copies, so no expectation changes.
    """
    runs, stages, found, t = 512, 16 + 1.25 * depth, 0.0, 0
    state, streams, weight = dynamic.init(runs), PlainStreams(rng, runs), np.full(runs, 1 / runs)
    while t < last and weight.any():
        span = min(first, 4 * (first - t)) if t < first else min(last, 4 * t)
        start, t = t, min(last, t + max(1, round(span / stages)))
        for step in range(start + 1, t + 1):
            dynamic.advance(state, streams, step - 1, step)
            if step >= first:
                crossed = excess(state, step) > 0
                found, weight = found + weight[crossed].sum(), np.where(crossed, 0, weight)
        if weight.any():
            _, rank = np.unique(-np.nan_to_num(excess(state, max(t, first))), return_inverse=True)
            above = np.cumsum(np.bincount(rank, weight))[rank] / weight.sum() + np.exp(-depth - 3)
            copies = weight / (above * np.sqrt(1.5 - np.log(above)))
            copies *= runs / copies.sum()
            parents = np.searchsorted(np.cumsum(copies)[:-1], np.arange(runs) + rng.random())
            weight = weight[parents] / copies[parents]
            state = {name: array[..., parents] for name, array in state.items()}
            for array in state.values():
                if array.dtype == object:
                    array[:] = [copy.deepcopy(run) for run in array]
    return np.array([found])


def judge_path(dynamic: Any, excess: Any, first: int, last: int, seeds: dict, what: str) -> bool:
    """Takes one run, whose generator is set anew after each step that `seeds` lists."""
    state = dynamic.init(1)
    for t in range(1, last + 1):
        if t - 1 in seeds:
            streams = SeededStreams(seeds[t - 1])
        dynamic.advance(state, streams, t - 1, t)
        if t >= first and (gap := excess(state, t).item()) > 0:
            print(f"Refuted: on this path {what} the bound by {gap:.6g}, by t = {t}.")
            return True
    print("These runs do not refute the claim.")
    return False


def judge_estimates(estimates: Callable[[int], Any], claimed: float, what: str, most: int) -> bool:
    """Draws estimates until they show that their expectation is above `claimed`.

    If it is not, then for each stake s the product of 1 - s + s * estimate / claimed is a
    nonnegative supermartingale, and so is the average over the stakes. By Ville's inequality, the
    chance that this average ever reaches 1e6 is at most 1e-6.
    """
    scale = max(claimed, 1e-250)  # A chance or a mean can be claimed to be 0.
    stakes = np.r_[0.9, 0.5 ** np.arange(1, 40)][:, None]
    log_products, seen = np.zeros(len(stakes)), np.zeros(0)
    for batch in itertools.count():
        drawn = estimates(64 * 2 ** min(batch // 2, 7))
        assert np.all((drawn >= 0) & np.isfinite(drawn)), "a value is negative or not finite"
        log_products += np.log(1 - stakes + stakes * drawn / scale).sum(axis=1)
        seen = np.r_[seen, drawn]
        refuted = np.logaddexp.reduce(log_products) >= np.log(1e6 * len(stakes))
        if batch >= 3 and (refuted or len(seen) >= most):  # Fewer would give a poor figure.
            break
    print(f"{what}\n  claimed:  at most {claimed:.3g}")
    print(f"  measured: {seen.mean():.3g}, the mean of {len(seen):,} independent estimates")
    print(f"  standard error: {seen.std() / np.sqrt(len(seen)):.2g}")
    print("Refuted, at level 1e-6." if refuted else "These runs do not refute the claim.")
    return bool(refuted)
