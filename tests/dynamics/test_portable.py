"""The named instances are the same bits whichever code NumPy, BLAS and the C library choose."""

import hashlib
import json
import os
import platform
import subprocess
import sys

import numpy as np
import pytest
from flint import arb, ctx

from tailaudit.base.settings import Settings
from tailaudit.data.digits import unit_digits
from tailaudit.papers.chou2022.bandit.beta import paper_beta
from tailaudit.papers.chou2022.bandit.certificate import circle_experiment
from tailaudit.papers.chou2022.bandit.instances import INSTANCES as BANDIT
from tailaudit.papers.chou2022.oja.dynamic import OjaInstance
from tailaudit.papers.chou2022.oja.instances import INSTANCES as OJA
from tailaudit.papers.chou2022.oja.schedule_d31 import schedule_d31
from tailaudit.papers.chou2022.oja.schedule_d32 import schedule_d32
from tailaudit.papers.chou2022.sgd.instances import INSTANCES as SGD
from tailaudit.papers.zhang2016.kernel_pca.instances import INSTANCES as KERNEL_PCA
from tailaudit.simulation import portable
from tailaudit.simulation.streams import Streams

# Without AVX and fused multiply-adds.
OLD_PROCESSOR = {
    "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX512_ICL AVX512_SPR",
    "OPENBLAS_CORETYPE": "Nehalem",
    "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA",
}


def numbers_of_instances():
    for name, build in SGD.items():
        sgd = build()
        yield f"sgd {name}", [sgd.G, sgd.start, sgd.optimum, getattr(sgd.oracle, "rows", 0)]
    for name, build in OJA.items():
        oja = build()
        yield f"oja {name}", [oja.eigenvalues, oja.start, 0 if oja.rows is None else oja.rows]
        for schedule in (schedule_d31, schedule_d32):
            phases = schedule(oja, 0.1)
            yield f"oja {name} {schedule.__name__}", [phases.ends, phases.etas]
    for name, build in BANDIT.items():
        bandit = build()
        beta = paper_beta(bandit, 3_000_000, 0.1)
        yield f"bandit {name}", [bandit.arms, bandit.means, bandit.L, bandit.L_star, beta]
    yield "certified beta", [circle_experiment(Settings()).build().beta]
    for name, build in KERNEL_PCA.items():
        pca = build()
        yield f"kernel-pca {name}", [pca.lam, pca.C, pca.G]
        if sampler := getattr(pca, "sampler", None):
            yield f"kernel-pca {name} K", [sampler.kernel(sampler.rows[:20], sampler.rows)]


def digests():
    return {
        name: hashlib.sha256(np.concatenate([np.ravel(x) for x in numbers]).tobytes()).hexdigest()
        for name, numbers in numbers_of_instances()
    }


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the switches are those of x86")
def test_every_named_instance_is_the_same_on_an_older_processor():
    command = [sys.executable, __file__]
    printed = subprocess.check_output(command, env=os.environ | OLD_PROCESSOR)
    assert json.loads(printed) == digests()


def test_exp_is_right_to_the_last_place_or_so():
    x = np.concatenate([np.linspace(-700, 700, 1001), np.linspace(-2, 2, 9001)])
    with ctx.workprec(128):
        exact = np.array([float(arb(value).exp()) for value in x.tolist()])
    np.testing.assert_array_max_ulp(portable.exp(x), exact, maxulp=1)
    np.testing.assert_array_equal(portable.exp([0, -np.inf, np.nan]), [1, 0, np.nan])


@pytest.mark.parametrize("function", ["log", "log1p", "cos", "sin"])
def test_nearest_agrees_with_numpy(function):
    x = np.geomspace(1e-20, 6, 50).reshape(5, 10)
    np.testing.assert_array_max_ulp(portable.nearest(function, x), getattr(np, function)(x), 4)


@pytest.mark.parametrize("n", [1, 2, 7, 20])
def test_jacobis_rotations_diagonalise(n):
    factor = np.random.default_rng(n).normal(size=(n, max(1, n - 2)))
    matrix = portable.matmul(factor, factor.T)
    values, vectors = portable.eigh(matrix)
    np.testing.assert_allclose(values, np.linalg.eigvalsh(factor @ factor.T), atol=1e-12)
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(n), atol=1e-13)
    np.testing.assert_allclose(matrix @ vectors, vectors * values, atol=1e-12)


def test_the_digits_are_what_lapack_makes_of_them():
    ours, lapacks = OJA["digits"](), OjaInstance.from_rows(unit_digits()[0], k=1)
    np.testing.assert_allclose(ours.eigenvalues, lapacks.eigenvalues, atol=1e-13)
    np.testing.assert_allclose(ours.rows, lapacks.rows, atol=1e-10)


def test_the_spheres_arms_are_their_seeds_normal_draws():
    normals = Streams.for_runs(0, "bandit sphere arms", 0, 64).normal().reshape(16, 4)
    arms = normals / np.linalg.norm(normals, axis=1, keepdims=True)
    np.testing.assert_allclose(BANDIT["sphere"]().arms, arms, rtol=0, atol=1e-15)


if __name__ == "__main__":
    print(json.dumps(digests()))
