"""Quantiles of simulated runs over time, with exact limits, and the rates fitted to them."""

from pathlib import Path

import numpy as np

from tailaudit.base.storage import read_table, write_table
from tailaudit.simulation.runs import Runs
from tailaudit.tails.limits import allowed_violations

#: The columns "X q0.9" and so on hold these quantiles.
LEVELS = (0.01, 0.1, 0.5, 0.9, 0.99)
SHOWN_PATHS = 5
_TAILS = np.array([0.3, 0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001])
_FEWEST_BEYOND = 10


def write_tails(path: Path, runs: Runs) -> None:
    """Store each quantity's quantiles, limits for the upper ones, first paths and fitted rates."""
    columns, rates = {"t": runs.t}, {}
    for name, values in runs.values.items():
        ordered = np.sort(np.where(np.isfinite(values), values, np.inf), axis=0)
        for level in LEVELS:
            columns[f"{name} q{level}"] = quantile_of(ordered, level)
        for level in LEVELS[-2:]:
            lower, upper = quantile_limits(ordered, level)
            columns |= {f"{name} q{level} lower": lower, f"{name} q{level} upper": upper}
        columns |= {f"{name} run {run}": row for run, row in enumerate(values[:SHOWN_PATHS])}
        rates[name] = {
            "t": rate_in_t(runs.t, columns[f"{name} q0.9"]),
            "log_delta": rate_in_log_delta(ordered[:, -1]),
        }
    write_table(path, "tails", columns, runs=len(runs), rates=rates)


def read_tails(path: Path) -> tuple[dict[str, np.ndarray], dict]:
    """An experiment's stored quantiles: the columns, and its `runs` and fitted `rates`."""
    return read_table(path, "tails")


def quantile_limits(ordered: np.ndarray, level: float) -> tuple[np.ndarray, np.ndarray]:
    """Order statistics that bracket the quantile; infinite where the runs are too few."""
    unbounded = np.full(ordered.shape[1:], np.inf)
    below = allowed_violations(len(ordered), level)
    above = allowed_violations(len(ordered), 1 - level)
    return (
        ordered[below] if below >= 0 else -unbounded,
        ordered[-1 - above] if above >= 0 else unbounded,
    )


def rate_in_t(t: np.ndarray, quantile: np.ndarray) -> float | None:
    """The exponent p in quantile ~ t^p, over the last 1.5 decades."""
    late = t >= t[-1] / 10**1.5
    return _exponent(t[late], quantile[late])


def rate_in_log_delta(ordered: np.ndarray) -> float | None:
    """The exponent p in (1 - delta)-quantile ~ log(1/delta)^p, as deep as the runs reach."""
    tails = _TAILS[len(ordered) * _TAILS >= _FEWEST_BEYOND]
    return _exponent(-np.log(tails), np.array([quantile_of(ordered, 1 - tail) for tail in tails]))


def quantile_of(ordered: np.ndarray, level: float) -> np.ndarray:
    """Of values that ascend along their first axis."""
    return ordered[int(np.ceil(level * len(ordered))) - 1]


def _exponent(x: np.ndarray, y: np.ndarray) -> float | None:
    if len(x) < 3 or not np.all(np.isfinite(y) & (y > 0)):
        return None
    return round(float(np.polyfit(np.log(x), np.log(y), 1)[0]), 4) + 0.0  # Never -0.0.
