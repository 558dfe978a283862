"""How close bounds from the step alone come to the truth, and how long they take.

Usage: python benchmarks/proofs_from_steps.py [GROUP or CLASS ...], or "deep" for the two cases at a
tiny delta. It exits with 1 if runs refute a bound.
"""

import sys
import time

import numpy as np
from reporting import hardware
from scipy.stats import binom
from steps_to_prove import GROUPS, MeanOfSigns, Room

from tailaudit import confidence_limits, sample
from tailaudit.framework import certify_step
from tailaudit.proofs.traced.backward import chance
from tailaudit.proofs.traced.prover import nearest_to
from tailaudit.proofs.traced.tracer import trace
from tailaudit.simulation.functions import FUNCTIONS
from tailaudit.simulation.one_run import draws_used

T, DELTA, RUNS = 1000, 1e-3, 200_000


def compare(group, dynamic):
    """Prints a row, and says whether the bound stands. The truth is the hardest function's."""
    started = time.process_time()
    bound = certify_step(dynamic, T, DELTA).bound
    seconds = time.process_time() - started
    functions = list(FUNCTIONS) if "gradient" in draws_used(dynamic) else ["flat"]
    ends = [sample(dynamic.on_function(name), [T], runs=RUNS)["X"] for name in functions]
    truth, crossed = (
        max(np.quantile(X, 1 - DELTA) for X in ends),
        max((bound < X).sum() for X in ends),
    )
    print(
        f"{group:9}{type(dynamic).__name__:20}{bound:10.4g}{truth:11.4g}{bound / truth:7.2f}"
        f"{seconds:9.1f}{crossed:9}",
        flush=True,
    )
    return confidence_limits(int(crossed), RUNS)[0] <= DELTA


def mean_of_signs(delta=1e-12):
    bound = certify_step(MeanOfSigns(), T, delta).bound
    heads = next(k for k in range(T // 2, T) if 2 * binom.sf(k, T, 0.5) <= delta)
    exact = 2 * heads / T - 1
    print(
        f"mean of signs at delta = {delta}: {bound:.4f}, exactly {exact:.4f}, {bound / exact:.2f}"
    )
    return bound >= exact


def room(low, high, steps=5):
    """The chance of leaving (17, 23), beside importance sampling from the warmest start."""
    step, ceilings, proved = trace(Room()).starting({"x": (low, high)}), np.full(steps, 3.0), 1.0
    # The search stops at the first proof that will do, so ask for ever less.
    for delta in np.geomspace(1e-11, 1e-12, 11):
        if (certificate := nearest_to(step, ceilings, delta, "uniform")).bound_at(
            range(1, 6)
        ).max() > 3:
            break
        proved = chance(step, ceilings, certificate.proofs[0])
    rng, scale = np.random.default_rng(0), 7.0
    x, weight, hit = np.full(4_000_000, high), 1.0, 0.0
    for _ in range(steps):
        noise, valve = rng.exponential(scale, len(x)), 0.8 - 0.0120155 * x
        x = (0.94 - 0.145 * valve) * x + 6.525 * valve - 0.9 + 0.1 * noise
        weight = weight * scale * np.exp(noise / scale - noise)
        hit = np.where((hit == 0) & (x >= 23), weight, hit)
    estimate, error = hit.mean(), hit.std() / len(x) ** 0.5
    print(f"room from [{low}, {high}]: at most {proved:.3g}, sampled {estimate:.3g} +- {error:.1g}")
    return proved >= estimate - 4 * error


def main(wanted):
    certify_step(GROUPS["scalar"][0](), 2, 0.1)  # Compiles, or loads what is compiled.
    print(hardware())
    print(f"{'':29}{'certified':>10}{'simulated':>11}{'ratio':>7}{'seconds':>9}{'crossed':>9}")
    stands = [
        compare(group, kind())
        for group, kinds in GROUPS.items()
        for kind in kinds
        if not wanted or {group, kind.__name__} & set(wanted)
    ]
    if not wanted or "deep" in wanted:
        stands += [mean_of_signs(), room(20.0, 20.0), room(19.5, 20.0)]
    return 0 if all(stands) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
