"""Compile loops.c for this processor, with the instances as constants."""

import ctypes
import os
import subprocess
import tempfile
from functools import cache, partial
from pathlib import Path

import numpy as np
from numpy._core._multiarray_umath import __cpu_features__ as features

from baselines.work import BANDIT, OJA, SGD, Outcome, Variant, streams

FLAGS = ["-O3", "-march=native", "-ffp-contract=fast", "-fno-math-errno"]
COMPILER = os.environ.get("CC", "cc")
_RUNS = 1024


def _header() -> str:
    sgd, oja, bandit = SGD.instance, OJA.instance, BANDIT.instance
    means = bandit.arms @ bandit.theta
    numbers = {
        "SGD_D": len(sgd.start),
        "SGD_RADIUS": sgd.radius,
        "SGD_NOISE": sgd.oracle.noise,
        "OJA_N": len(oja.eigenvalues),
        "OJA_K": oja.k,
        "BANDIT_K": len(bandit.arms),
        "BANDIT_D": bandit.d,
        "BANDIT_BETA": BANDIT.beta,
        "BANDIT_NOISE": bandit.noise,
    }
    tables = {
        "OJA_START": oja.start,
        "OJA_SIZES": np.sqrt(oja.eigenvalues),
        "BANDIT_ARMS": bandit.arms,
        "BANDIT_THETA": bandit.theta,
        "BANDIT_GAPS": means.max() - means,
    }
    return "".join(f"#define {name} {value}\n" for name, value in numbers.items()) + "".join(
        f"static const double {name}[] = {{{', '.join(map(str, table.ravel()))}}};\n"
        for name, table in tables.items()
    )


@cache
def _library(lanes: int, groups: int) -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "work.h").write_text(_header())
        library, source = Path(folder, "loops.so"), Path(__file__).with_name("loops.c")
        sizes = [f"-DLANES={lanes}", f"-DGROUPS={groups}"]
        command = [COMPILER, *FLAGS, *sizes, "-I", folder, "-shared", "-fPIC", source, "-lm"]
        subprocess.run([*command, "-o", library], check=True)
        return ctypes.CDLL(str(library))


def _run(name: str, lanes: int, groups: int, horizon: int, seed: int) -> Outcome:
    outcome = tuple(np.empty((3 if name == "bandit" else 2, _RUNS)))
    arrays = list(outcome)
    if name == "sgd":
        arrays.append(1 / np.arange(1.0, horizon + 1) ** 2)
    if name == "oja":
        arrays.append(OJA.schedule.rates(0, horizon))
    getattr(_library(lanes, groups), name)(
        streams(seed, _RUNS).ctypes,
        ctypes.c_long(_RUNS),
        ctypes.c_long(horizon),
        *(array.ctypes for array in arrays),
    )
    return outcome


def variants(name: str) -> list[Variant]:
    widths = [4, 8] if features.get("AVX512F") else [4] if features.get("AVX2") else [2]
    return [
        Variant(f"{groups} x {lanes} lanes", _RUNS, partial(_run, name, lanes, groups))
        for lanes in widths
        for groups in (1, 2, 4)
    ]
