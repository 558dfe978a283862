"""Every plausible reading of a log is judged, and a verdict is given only if they agree."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from tailaudit.audit.verdict import Verdict
from tailaudit.base.errors import InputError
from tailaudit.checks.logs.judging import check_log
from tailaudit.checks.logs.question import Question
from tailaudit.checks.logs.ruling import Ruling
from tailaudit.data.independence import (
    are_windows,
    may_be_turned,
    near_copies,
    neighbour_correlation,
    sample_of,
)
from tailaudit.data.log import Log
from tailaudit.data.table import WARNING

# A few runs of one kind can speak against a verdict without being enough for one of their own.
_ALPHA_OF_A_PART = 0.01


@dataclass(frozen=True)
class _Other:
    """Another reading. `usual` and `instead` each say "if ...", and name their option."""

    log: Log
    usual: str
    instead: str


def judge_readings(log: Log, question: Question, *, knows_start: bool, together: bool) -> Ruling:
    """The ruling on the usual reading, unless another reading would change the verdict.

    The user may have said which step is the start, and that runs of several kinds go `together`.
    """

    def verdict_on(other: Log, alpha: float) -> Verdict | None:
        try:
            return check_log(other, replace(question, alpha=alpha)).verdict
        except InputError:  # It does not fit the options, as when its steps lack --horizon.
            return None

    if not question.allow_copies:
        log = _as_independent(log)
    found, alpha, notes = check_log(log, question), question.alpha, []
    for other in _other_readings(log, knows_start):
        if (verdict := verdict_on(other.log, alpha)) == found.verdict:
            notes.append(f"the verdict is the same {other.instead}")
        elif verdict:
            raise InputError(
                f"the log can be read in two ways, so say which: the verdict is {found.verdict} "
                f"{other.usual}, and {verdict} {other.instead}"
            )
    alpha = max(alpha, _ALPHA_OF_A_PART) if found.verdict == "supported" else alpha
    parts = () if together else log.parts
    if parts and found.verdict == "refuted":
        notes.append(
            f"{WARNING}the runs may be of several kinds; the bound fails for at least one, and "
            "perhaps not for each"
        )
        parts = ()
    for part in parts:
        # A kind that supports the bound proves nothing, as it may be the runs that went well.
        if verdict_on(log.of_runs(part.runs), level := alpha / len(parts)) == "refuted":
            raise InputError(
                f"the log holds runs of several kinds, so say which to judge: the verdict is "
                f"{found.verdict} for all {len(log.labels):,} runs (--together), and at level "
                f"{level:.2g} it is refuted for {len(part.runs):,} of them ({part.choice}); "
                f"only if the kinds were set before the runs, choose others by {part.others}"
            )
    return replace(found, notes=found.notes + notes)


def _as_independent(log: Log) -> Log:
    """With its near copies marked. Runs that follow from each other are refused."""
    sample, runs = sample_of(log), log.distinct_runs()
    copied = near_copies(sample[runs], log.rounding.relative)
    if correlation := neighbour_correlation(log, sample, runs[~copied]):
        turned = "--runs-in columns if each column is a run, or " * (log.axis != "known")
        raise InputError(
            f"the {len(log.labels):,} runs are not independent: each is like the one before it, "
            f"with a rank correlation of {correlation:.2f}, as the steps of one run are; give "
            f"{turned}--allow-copies to count them as independent"
        )
    if are_windows(log, runs[~copied]):
        raise InputError(
            f"the {len(log.labels):,} runs are not independent: most begin with values that "
            "another has at later steps, as overlapping windows of one series do; give "
            "--allow-copies to count them as independent"
        )
    return replace(log, distinct=runs[~copied], near_copies=runs[copied])


def _other_readings(log: Log, knows_start: bool) -> Iterator[_Other]:
    """Each combination of the answers to the open questions, but the usual one."""
    others: list[_Other] = []
    for reading in (_other_axis, _other_copies, *[_other_start] * (not knows_start)):
        for earlier in [None, *others]:
            if other := reading(earlier.log if earlier else log):
                if earlier:
                    usual = f"{earlier.usual} and {other.usual}"
                    other = _Other(other.log, usual, f"{earlier.instead} and {other.instead}")
                others.append(other)
                yield other


def _other_axis(log: Log) -> _Other | None:
    if log.axis == "known" or (log.axis == "assumed" and not may_be_turned(log.values)):
        return None
    steps = log.steps if log.axis == "either" else log.steps[0] + np.arange(len(log.labels))
    return _Other(
        replace(Log.from_array(log.values.T, steps, []), clock=log.clock, rounding=log.rounding),
        "if each row is a run (--runs-in rows)",
        "if each column is a run (--runs-in columns)",
    )


def _other_copies(log: Log) -> _Other | None:
    if log.near_copies is None or not len(log.near_copies):
        return None
    return _Other(
        replace(log, distinct=np.union1d(log.distinct_runs(), log.near_copies)),
        f"if {len(log.near_copies):,} runs are copies, as they differ from others only in "
        "rounding or length",
        "if nearly equal runs are independent (--allow-copies)",
    )


def _other_start(log: Log) -> _Other | None:
    # Rows without steps are numbered from 1. With 101 of them, one may be the start.
    has_spare_row = log.clock is None and len(log.steps) % 10 == 1 < len(log.steps)
    if log.steps[0] != 0 and not has_spare_row:
        return None
    first = log.values_at(log.steps[:1])
    is_shared = len(first) > 1 and bool((first == first[0]).all())
    if log.steps[0] != 0 and is_shared:
        return _Other(
            replace(log, steps=log.steps - 1),
            "if the first value follows the first step (--t-offset 0)",
            "if the first value, which all runs share, is the start (--t-offset -1)",
        )
    # A column called t is the bound's own t, unless the runs have already parted at t = 0.
    if log.steps[0] != 0 or (log.clock == "t" and is_shared):
        return None
    return _Other(
        replace(log, steps=log.steps + 1),
        "if step 0 is the start (--t-offset 0, or --from 1)",
        "if step 0 follows the first update (--t-offset 1)",
    )
