"""Steps a second against NumPy, JAX and C, and how they scale: python benchmarks/speed.py

It needs a C compiler and the `benchmark` dependency group; docs/performance.md has the method.
"""

import argparse
import os
import shutil
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import count
from time import process_time

import numpy as np
import scaling
from baselines import c_loops, numpy_batches
from baselines.work import DYNAMICS, HORIZON, INSTANCES, Outcome, Variant
from reporting import hardware, print_table
from scipy.stats import ks_2samp
from threadpoolctl import threadpool_limits

from tailaudit.simulation.runner import simulate
from tailaudit.simulation.runs import checkpoints

COMMAND = "./run uv run --frozen --group benchmark benchmarks/speed.py"
PRODUCT_RUNS, FEWEST_RUNS = 2048, 512
FEWEST_SECONDS, ROUNDS = 0.7, 3
TRIAL_STEPS, TRIALS = 3_000_000, 5
LEVEL = 1e-4
QUANTITIES = ("last X", "largest X", "regret")


def product(name: str) -> Variant:
    """The path of a workflow job: streams, batches, windows and merging included."""

    def run(horizon: int, seed: int) -> Outcome:
        ends = checkpoints(horizon)
        runs = simulate(DYNAMICS[name], ends, range(PRODUCT_RUNS), seed=seed, name="benchmark")
        regret = [runs.values["regret"][:, -1]] if name == "bandit" else []
        return runs.values["X"][:, -1], runs.peaks["X"].max(axis=1), *regret

    return Variant("", PRODUCT_RUNS, run)


def timed(variant: Variant, horizon: int, seed: int) -> tuple[float, Outcome]:
    """CPU nanoseconds for a step of one run."""
    start = process_time()
    outcome = variant.run(horizon, seed)
    return 1e9 * (process_time() - start) / (horizon * variant.runs), outcome


def fastest(variants: list[Variant]) -> Variant:
    """They take turns, as the contenders do. The best trial leaves out the one that compiles."""
    trials = [[timed(v, TRIAL_STEPS // v.runs, 0)[0] for v in variants] for _ in range(TRIALS)]
    return variants[np.min(trials, axis=0).argmin()]


def measure(variant: Variant, horizon: int, seeds: Iterator[int]) -> tuple[float, np.ndarray]:
    """The mean time over one round's runs and seconds, and those runs as `[quantity, run]`."""
    trials, until = [], process_time() + FEWEST_SECONDS
    while ROUNDS * len(trials) * variant.runs < FEWEST_RUNS or process_time() < until:
        trials.append(timed(variant, horizon, next(seeds)))
    times, outcomes = zip(*trials, strict=True)
    return float(np.mean(times)), np.concatenate(outcomes, axis=1)


def agreement(ours: np.ndarray, theirs: np.ndarray) -> float:
    """The two-sample Kolmogorov-Smirnov p-value. Rounding must not tell two equal atoms apart."""
    return ks_2samp(ours.astype(np.float32), theirs.astype(np.float32), method="asymp").pvalue


def compare(horizon: int) -> bool:
    # XLA has no setting for its number of threads; it counts the cores that it may use.
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    from baselines import jax_scans

    baselines = {"NumPy": numpy_batches, "JAX": jax_scans, "C": c_loops}
    speeds, tests, least, seeds = [], [], 1.0, count()
    for name, instance in INSTANCES.items():
        chosen = {"tailaudit": fastest([product(name)])}
        chosen |= {key: fastest(module.variants(name)) for key, module in baselines.items()}
        # A virtual machine's speed drifts, so the contenders take turns and keep their best round.
        rounds = [
            {key: measure(variant, horizon, seeds) for key, variant in chosen.items()}
            for _ in range(ROUNDS)
        ]
        times = {key: min(found[key][0] for found in rounds) for key in chosen}
        outcomes = {key: np.hstack([found[key][1] for found in rounds]) for key in chosen}
        ours = times["tailaudit"]
        speeds.append(
            [
                f"{name} {instance}",
                f"{ours:.2f}",
                *(f"{times[key]:.3g} ({chosen[key].label})" for key in baselines),
                f"{min(times['NumPy'], times['JAX']) / ours:.1f}",
                f"{ours / times['C']:.2f}",
            ]
        )
        for i, sample in enumerate(outcomes["tailaudit"]):
            ps = {key: agreement(sample, outcomes[key][i]) for key in baselines}
            means = [f"{outcomes[key][i].mean():.5g} (p = {p:.2g})" for key, p in ps.items()]
            tests.append([f"{name}, {QUANTITIES[i]}", f"{sample.mean():.5g}", *means])
            least = np.min([least, *ps.values()])
    ratios = ["times faster than NumPy and JAX", "times C's time"]
    print_table([f"ns a step, T = {horizon:,}", "tailaudit", *baselines, *ratios], speeds)
    print_table(["mean over runs", "tailaudit", *baselines], tests)
    return bool(least >= LEVEL)


def main() -> None:
    parts = ("instances", "scaling", "baselines")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--horizon", type=int, default=HORIZON, help="of the baselines' race")
    options = parser.parse_args()
    wanted = [options.only] if options.only else parts
    if "baselines" in wanted and not find_spec("jax"):
        parser.error(f"JAX is missing; run: {COMMAND}")
    if "baselines" in wanted and not shutil.which(c_loops.COMPILER):
        parser.error(f"there is no C compiler '{c_loops.COMPILER}'; install GCC, or set CC")
    print(hardware(*(["jax"] if "baselines" in wanted else [])), end="\n\n")
    with threadpool_limits(1):
        if "instances" in wanted:
            scaling.print_instances()
        if "scaling" in wanted:
            scaling.print_scaling()
        if "baselines" in wanted and not compare(options.horizon):
            sys.exit(f"The contenders disagree: a p-value is below {LEVEL:g}.")


if __name__ == "__main__":
    main()
