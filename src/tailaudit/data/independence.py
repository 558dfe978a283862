"""Signs that a log's runs are not independent runs. Each is one that chance all but never gives."""

import re
import warnings

import numpy as np

from tailaudit.data.log import Log

_STEPS_SAMPLED, _MOST_VALUES = 32, 2 * 10**6
_RUNS_SAMPLED = 5000
# Runs this close differ only by rounding. A path that is itself erratic is not met by chance even
# to the second tolerance, whereas independent runs may follow a smooth trend that closely.
_CLOSE, _CLOSE_IF_ERRATIC, _ERRATIC_TURNS = 3e-5, 1e-3, 5
# Among many runs some are close by chance. Copies are this much closer to each other than to any
# other run, and make up this share of the runs.
_APART, _SHARE_COPIED = 100, 0.1
_CORRELATION, _STANDARD_ERRORS = 0.25, 5
_FEWEST_TO_COMPARE = 30
_OVERLAP, _WINDOWS_SAMPLED = 8, 1000
# Independent values turn at two places in three, and sorted ones only between their groups.
_TURNS_IF_SORTED, _TURNS_IF_NOISY = 0.15, 0.55
_SHUFFLES, _FEWEST_SHUFFLED, _PLACES, _LINES = 10_000, 7, 1024, 32


def sample_of(log: Log) -> np.ndarray:
    """`[run, step]` at some steps, early and late, with NaN for what is not a finite number."""
    last, count = len(log.steps) - 1, min(_STEPS_SAMPLED, _MOST_VALUES // len(log.labels))
    early = np.geomspace(1, last + 1, count // 2).astype(int) - 1
    chosen = np.r_[early, np.linspace(last, 0, count // 2).astype(int), last]
    sample = log.values_at(log.steps if last < count else log.steps[np.unique(chosen)])
    sample[np.isinf(sample)] = np.nan
    return sample


def near_copies(sample: np.ndarray, rounding: float) -> np.ndarray:
    """Which rows repeat another but for rounding, or are its beginning, as a checkpoint is."""
    none, known = np.zeros(len(sample), bool), ~np.isnan(sample)
    if len(sample) < 2 or not (sample[known] % 1).any():  # Whole numbers are exact.
        return none
    is_erratic = _is_erratic(sample)
    tolerance = max(_CLOSE_IF_ERRATIC if is_erratic else _CLOSE, 2 * rounding)
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        # Sorted by any mixture of their values, copies become neighbours.
        shared = np.nan_to_num(sample[:, known.sum(axis=0) == known.sum(axis=0).max()])
        mixture = np.random.default_rng(0).uniform(1, 2, shared.shape[1])
        order = np.argsort(shared @ (mixture / (np.abs(shared).mean(axis=0) + 1e-300)))
        rows, lengths = sample[order], known.sum(axis=1)[order]
        # A value that happens to be near 0 is no more exact than the run's others.
        sizes = np.sort(np.abs(rows))[np.arange(len(rows)), lengths // 4]
        scale = np.fmax(np.abs(rows), sizes[:, None]) + 1e-300

        def distance(others: np.ndarray) -> np.ndarray:
            gaps = np.fmax.reduce(np.abs(rows - rows[others]) / scale, axis=1)
            return np.where(np.isnan(gaps), np.inf, gaps)

        gaps = np.r_[np.inf, distance(np.arange(len(rows)) - 1)[1:], np.inf]
        edges = np.flatnonzero(gaps > tolerance)
        starts, group = edges[:-1], (gaps[:-1] > tolerance).cumsum() - 1
        width = np.maximum.reduceat(distance(starts[group]), starts)
        is_tight = (width <= tolerance) & (
            _APART * width <= np.minimum(gaps[starts], gaps[edges[1:]])
        )
    # Runs that agree at the sampled steps may well differ at others.
    is_telling = (
        is_erratic | (width > 0) | (np.bincount(group, lengths != lengths[starts[group]]) > 0)
    )
    copied = (is_tight & is_telling)[group]
    copied[np.lexsort((-lengths, group))[starts]] = False  # The longest stands for its group.
    return copied[order.argsort()] if copied.mean() >= _SHARE_COPIED else none


def neighbour_correlation(log: Log, sample: np.ndarray, runs: np.ndarray) -> float | None:
    """The rank correlation of each of these runs with the next, if it is plainly not chance.

    Sorting makes neighbours alike too, but then a step's values rise, or runs that are a tenth of
    the log apart are nearly as alike.
    """
    # Runs of one setting are alike, so just one setting is looked at.
    for part in sorted(log.parts, key=lambda part: -len(part.runs)):
        if len(within := np.intersect1d(runs, part.runs)) >= _FEWEST_TO_COMPARE:
            runs = within
    ordered = sorted(runs[:_RUNS_SAMPLED].tolist(), key=lambda run: _as_counted(log.labels[run]))
    found = []
    for column in sample[ordered].T:
        values = column[~np.isnan(column)]
        if len(values) < _FEWEST_TO_COMPARE or len(np.unique(values)) < 3:
            continue
        if _turns(values) < _TURNS_IF_SORTED:
            return None
        ranks = _ranks(values) - (len(values) - 1) / 2
        near, far = (np.mean(ranks[k:] * ranks[:-k]) / ranks.var() for k in (1, len(ranks) // 10))
        found.append((near, near - max(far, 0), near * np.sqrt(len(ranks))))
    if not found:
        return None
    near, excess, errors = np.median(found, axis=0)
    return float(near) if excess > _CORRELATION and errors > _STANDARD_ERRORS else None


def are_windows(log: Log, runs: np.ndarray) -> bool:
    """Whether most of these runs begin with a stretch that another has at later steps."""
    runs = runs[:_WINDOWS_SAMPLED]
    if len(log.steps) <= _OVERLAP or len(runs) < 3:
        return False
    values = log.values_at(log.steps[: _MOST_VALUES // _WINDOWS_SAMPLED], runs)
    values[np.isinf(values)] = np.nan
    keys, width = 0.0 * values[:, _OVERLAP - 1 :], values.shape[1] - _OVERLAP + 1
    for place, weight in enumerate(np.random.default_rng(0).uniform(0, 0.1, _OVERLAP)):
        keys += weight * values[:, place : place + width]
    first, later = keys[:, 0], keys[:, 1:]
    # A discrete or smooth stretch recurs by chance, and a cycle recurs in its own run.
    is_rare = [len(set(row)) == _OVERLAP and _turns(row) > 0 for row in values[:, :_OVERLAP]]
    recurs = is_rare & np.isin(first, later) & (later != first[:, None]).all(axis=1)
    return 2 * len(np.unique(first[recurs])) > len(runs)


def may_be_turned(values: np.ndarray) -> bool:
    """Whether an array's rows follow each other as steps do, and its columns do not."""
    rows = values[:: -(-len(values) // _PLACES)]
    down, across = _thinned(values), _thinned(values.T)
    # Equal columns would be copies of one run.
    are_equal = len(across) > 1 and (across == across[:1]).all()
    if are_equal or not _is_in_order(down) or _is_in_order(across):
        return False
    # Runs that were sorted rise exactly in one measure, and in the others only roughly.
    turns = np.array([_turns(column) for column in down.T])
    keys = [column for column in down.T if _is_monotone(column)]
    if len(keys) == down.shape[1] == 1:
        return False
    if 2 * len(keys) > down.shape[1] or not turns.any():
        return True
    if len(rows) >= 4 * rows.shape[1]:  # The mean of many runs may fall at every step, too.
        with np.errstate(all="ignore"):
            keys += filter(_is_monotone, (rows.mean(axis=1), rows.max(axis=1), rows.min(axis=1)))
    return not (keys and np.median(turns[turns > 0]) > _TURNS_IF_NOISY)


def _thinned(values: np.ndarray) -> np.ndarray:
    lines = np.unique(np.linspace(0, values.shape[1] - 1, _LINES).astype(int))
    return np.nan_to_num(values[:: -(-len(values) // _PLACES), lines].astype(float))


def _is_in_order(values: np.ndarray) -> bool:
    """Whether every column rises or falls, or no shuffle of the rows puts them closer together."""
    varying = values[:, (values != values[:1]).any(axis=0)]
    if len(values) < 4 or not varying.size:
        return False
    if (varying[1:] >= varying[:-1]).all() or (varying[1:] <= varying[:-1]).all():
        return True
    if (count := min(len(values), _LINES)) < _FEWEST_SHUFFLED:
        return False
    # Means of neighbouring rows show a weak trend better than single rows do.
    ranks = np.apply_along_axis(_ranks, 0, varying[: len(values) // count * count])
    means = ranks.reshape(count, -1, ranks.shape[1]).mean(axis=1)
    apart = ((means[:, None] - means) ** 2).sum(axis=2)
    own = np.trace(apart, 1)
    if own >= apart.sum() / count * (1 - 1e-9):
        return False
    rng, places = np.random.default_rng(0), np.tile(np.arange(count), (_SHUFFLES // 10, 1))
    for _ in range(10):
        order = rng.permuted(places, axis=1)
        is_new = (np.abs(np.diff(order)) != 1).any(axis=1)
        if (apart[order[:, 1:], order[:, :-1]].sum(axis=1)[is_new] <= own * (1 + 1e-9)).any():
            return False
    return True


def _is_erratic(sample: np.ndarray) -> bool:
    """Whether most runs turn often, by far more than copies differ."""
    turns = []
    for row in sample[:: -(-len(sample) // _LINES)]:
        with np.errstate(all="ignore"):
            rises = np.diff(row := row[~np.isnan(row)])
        rises = rises[np.abs(rises) > 10 * _CLOSE_IF_ERRATIC * np.abs(row[1:])]
        turns.append(np.count_nonzero(np.diff(np.sign(rises))))
    return bool(np.median(turns) >= _ERRATIC_TURNS)


def _turns(values: np.ndarray) -> float:
    """The share of the changes that go the other way from the one before."""
    rises = (values[1:] > values[:-1])[values[1:] != values[:-1]]
    return np.count_nonzero(rises[1:] != rises[:-1]) / max(1, len(rises))


def _is_monotone(values: np.ndarray) -> bool:
    return bool(values[0] != values[-1] and _turns(values) == 0)


def _ranks(values: np.ndarray) -> np.ndarray:
    """From 0, with equal values sharing their mean rank. SciPy's takes a second to import."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - (counts + 1) / 2)[codes]


def _as_counted(label: int | str) -> list[int | str]:
    """A key that puts seed2 before seed10."""
    pieces = re.split(r"([0-9]{1,18})", str(label))
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)]
