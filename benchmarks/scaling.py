"""The parts of benchmarks/speed.py that measure tailaudit alone."""

import os
import tempfile
import tracemalloc
from time import perf_counter, process_time
from unittest.mock import patch

import numpy as np
from baselines.work import INSTANCES
from reporting import print_table

from tailaudit.papers.chou2022.bandit.instances import INSTANCES as BANDITS
from tailaudit.papers.chou2022.oja.instances import INSTANCES as OJAS
from tailaudit.papers.chou2022.sgd.instances import INSTANCES as SGDS
from tailaudit.pipeline.catalogue import build_dynamic
from tailaudit.simulation.dynamic import Dynamic
from tailaudit.simulation.runner import simulate
from tailaudit.simulation.runs import checkpoints
from tailaudit.simulation.streams import Streams

_ROUNDS = 8
# Runs and horizon, for about a sixth of a second.
_BASES = {"sgd": (1024, 100_000), "oja": (128, 100_000), "bandit": (64, 100_000)}


def _step_nanoseconds(dynamic: Dynamic) -> float:
    """Past the first steps, which are a small and untypical part of an experiment."""
    runs, steps, warm_up = 128, 4096, 2**16
    state, streams = dynamic.init(runs), Streams.for_runs(0, "benchmark", 0, runs)
    dynamic.advance(state, streams, 0, warm_up)
    seconds = []
    for t in range(warm_up, warm_up + 5 * steps, steps):
        start = process_time()
        dynamic.advance(state, streams, t, t + steps)
        seconds.append(process_time() - start)
    return 1e9 * min(seconds) / (runs * steps)


def print_instances() -> None:
    """The source of the step costs in each setting.py. The first row also starts Numba."""
    rows = []
    with tempfile.TemporaryDirectory() as empty, patch.dict(os.environ, NUMBA_CACHE_DIR=empty):
        for name, instances in {"sgd": SGDS, "oja": OJAS, "bandit": BANDITS}.items():
            for instance in instances:
                dynamic = build_dynamic(name, instance, 10**6, 0.1)
                compiling, cost = _seconds(dynamic, 2, 2000)[0], _step_nanoseconds(dynamic)
                rows.append([f"{name} {instance}", f"{cost:.1f}", f"{compiling:.1f}"])
    print_table(["instance", "ns a step", "compilation, s"], rows)


def _simulate(dynamic: Dynamic, runs: int, horizon: int, threads: int = 1) -> None:
    simulate(dynamic, checkpoints(horizon), range(runs), seed=0, name="benchmark", threads=threads)


def _seconds(*work) -> tuple[float, float]:
    """CPU and wall."""
    cpu, wall = process_time(), perf_counter()
    _simulate(*work)
    return process_time() - cpu, perf_counter() - wall


def _megabytes(*work) -> float:
    """Tracing slows the run, so it is not the one that is timed."""
    tracemalloc.start()
    _simulate(*work)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def print_scaling() -> None:
    rows = []
    for name, (runs, horizon) in _BASES.items():
        dynamic = build_dynamic(name, INSTANCES[name], 10 * horizon, 0.1)
        _simulate(dynamic, runs, 1)
        sizes = [(runs, horizon), (10 * runs, horizon), (runs, 10 * horizon)]
        works = [*sizes, (runs, 10 * horizon, 2)]
        rounds = [[_seconds(dynamic, *work) for work in works] for _ in range(_ROUNDS)]
        # Not the best round: a short run, or one on a single core, is more often undisturbed.
        cpu, wall = np.mean(rounds, axis=0).T
        memory = [_megabytes(dynamic, *size) for size in sizes]
        rows.append(
            [
                f"{name} {INSTANCES[name]}",
                f"{runs} x {horizon:,}: {cpu[0]:.2f} s, {memory[0]:.1f} MB",
                *(f"{cpu[i] / cpu[0]:.1f} x, {memory[i]:.1f} MB" for i in (1, 2)),
                f"{wall[2] / wall[3]:.2f} x",
                f"{cpu[3] / wall[3]:.2f}",
            ]
        )
    header = ["", "runs x steps", "ten times the runs", "ten times the horizon"]
    print_table([*header, "two threads' speed", "cores kept busy"], rows)
