"""A log whose runs each end at the first step at which another column is positive."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from tailaudit.base.data_options import Layout, LogColumns
from tailaudit.base.errors import InputError
from tailaudit.data.log import LAST_STEP, Log
from tailaudit.data.logs import read_log
from tailaudit.data.rounding import Rounding
from tailaudit.data.table import quoted


def read_stopped_log(paths: Sequence[Path], layout: Layout, given: LogColumns, stop: str) -> Log:
    """Each run up to its stop. If the value's column is that of the steps, X is the step itself."""
    try:
        done = read_log(paths, layout, replace(given, value=stop))
    except InputError as error:
        raise InputError(str(error).replace("--value-column", "--stop")) from None
    if done.axis != "known":
        raise InputError(
            "with --stop, say how an array is laid out: give --runs-in rows or columns"
        )
    if given.value and given.value in (given.t, done.clock):
        words = done.in_words.rpartition("; X is")[0] + "; X is t"
        log = replace(done, values=done.steps[done.step] * 1.0, in_words=words, rounding=Rounding())
        log = replace(log, least=None, most=None, repeated=None)
    elif (log := read_log(paths, layout, given)).in_words == done.in_words:
        raise InputError(f"X would be {quoted(stop)} too; say what is bounded with --value-column")
    elif log.clock != done.clock:
        raise InputError("with --stop, say which column holds the steps: give --t-column")

    stops, is_done = np.full(len(done.labels), LAST_STEP + 1), done.values > 0
    np.minimum.at(stops, done.run[is_done], done.steps[done.step[is_done]])
    by_label = dict(zip(done.labels, stops.tolist(), strict=True))
    stops = np.array([by_label.get(label, LAST_STEP + 1) for label in log.labels])
    t, ends = log.steps[log.step], stops[log.run]
    words = f"{log.in_words}; a run stops where {quoted(stop)} is first positive"
    return replace(log, stopping=t == ends, in_words=words).rows(t <= ends)
