"""Each job's threads, memory and time, from the sizes of the experiments that it touches."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from tailaudit.base.data_limits import MOST_BYTES
from tailaudit.base.settings import Settings
from tailaudit.pipeline.jobs import Job
from tailaudit.simulation.experiment import Experiment
from tailaudit.simulation.limits import WORKFLOW, Request, check_workflow

# Shorter jobs fill the cores better side by side, since parts of each use only one.
_SECONDS_PER_THREAD = 60
_MOST_THREADS = 16
# For Python, the libraries and an instance; and for each byte of a user's data file.
_BASE_BYTES, _BYTES_PER_DATA_BYTE = 10**9, 16
# An analysis may split, with an ensemble of particles on each thread.
_BYTES_PER_SPLITTING_THREAD = 3 * 10**8
_SECONDS_PER_BYTE_KEPT = 3e-9
#: A uniform bound is evaluated at every step, at a few deltas.
BOUND_SECONDS_PER_STEP = 1e-7


def checked_requests(experiments: Iterable[Experiment], settings: Settings) -> dict[str, Request]:
    """What each experiment asks for. Raises past a limit, before any shard is listed."""
    requests, shards = {}, 0
    knobs = "runs_factor" if settings.data is None else "runs_factor or data_steps"
    for e in sorted(experiments, key=lambda e: -e.runs * e.horizon * e.step_cost):
        runs = e.runs * settings.runs_factor
        requests[e.name] = Request.of(e.name, e.build(), runs, e.horizon, step_cost=e.step_cost)
        requests[e.name].check(f"make the experiment smaller or lower {knobs}", WORKFLOW)
        shards += e.shard_count(settings)
    check_workflow(list(requests.values()), shards)
    return requests


def with_costs(job: Job, requests: Mapping[str, Request], settings: Settings) -> Job:
    seconds, threads = job.seconds, 1
    memory = _BASE_BYTES
    if settings.data is not None:
        memory += _BYTES_PER_DATA_BYTE * _unpacked_size(Path(settings.data))
    if job.step == "simulate":
        name, span = job.name.split("/")
        shard = replace(requests[name], runs=len(range(*map(int, span.split("-")))))
        seconds = shard.seconds
        threads = min(_threads(seconds), math.ceil(shard.runs / shard.batch_size))
        memory += shard.bytes_kept + threads * shard.bytes_per_thread
    elif job.step == "analyse":
        threads = _threads(seconds)
        memory += threads * _BYTES_PER_SPLITTING_THREAD
    # Experiments are read one at a time, each with all its runs.
    folders = {Path(path).parent for path in job.inputs}
    read = [requests[f.name].bytes_kept for f in folders if f.parent == settings.results / "runs"]
    return job.model_copy(
        update={
            "seconds": seconds + _SECONDS_PER_BYTE_KEPT * sum(read),
            "threads": threads,
            "megabytes": math.ceil((memory + max(read, default=0)) / 1e6),
        }
    )


def _unpacked_size(data: Path) -> int:
    """An estimate: tables of numbers seldom shrink more than tenfold."""
    is_packed = data.suffix.lower() in (".gz", ".bz2", ".npz", ".xlsx")
    return min(data.stat().st_size * (10 if is_packed else 1), MOST_BYTES)


def _threads(seconds: float) -> int:
    return max(1, min(_MOST_THREADS, math.ceil(seconds / _SECONDS_PER_THREAD)))
