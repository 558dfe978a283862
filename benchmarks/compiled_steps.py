"""Compiled steps against their NumPy forms: python benchmarks/compiled_steps.py"""

import sys
import time
from functools import partial
from importlib import import_module

import numpy as np
from baselines import stepped
from reporting import hardware, print_table

from tailaudit import sample
from tailaudit.pipeline.files import ROOT

HORIZON, ROUNDS = 2000, 5
# A search tries each instance on few runs, and measures the hardest on many.
RUNS = 256, 8192
ADAM = {"G": 4.0, "p": 0.35, "alpha": 5.0, "beta1": 0.5, "beta2": 0.3, "lam": 0.9}
CASES = [
    ("adam.theorem", "Adam", ADAM),
    ("ucb1", "Ucb1", {"K": 2, "gap": 0.2}),
    ("ucb1", "Ucb1", {"K": 4, "gap": 0.2}),
]


def seconds(work) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def main() -> None:
    rows = []
    sys.path.append(str(ROOT / "examples"))
    for module, name, parameters in CASES:
        compiled = getattr(import_module(module), name)
        forms = [form(**parameters) for form in (compiled, getattr(stepped, name))]
        regrets = [sample(form, [200], 64)["regret"] for form in forms]
        np.testing.assert_allclose(*regrets, rtol=1e-6, err_msg="the two forms differ")
        label = name + (f", {parameters['K']} arms" if "K" in parameters else "")
        for runs in RUNS:
            works = [partial(sample, form, [HORIZON], runs) for form in forms]
            best = np.min([list(map(seconds, works)) for _ in range(ROUNDS)], axis=0)
            fast, slow = 1e9 * best / (runs * HORIZON)
            rows.append([label, f"{runs:,}", f"{fast:.1f}", f"{slow:.0f}", f"{slow / fast:.1f}"])
    print(hardware(), end="\n\n")
    print_table(["example", "runs", "compiled, ns", "NumPy, ns", "times as fast"], rows)


if __name__ == "__main__":
    main()
