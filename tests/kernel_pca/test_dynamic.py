"""The factored algorithm against a dense transcription and against the exact kernel matrix."""

import tracemalloc
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from tailaudit.base.errors import InputError
from tailaudit.papers.zhang2016.kernel_pca import instances
from tailaudit.papers.zhang2016.kernel_pca.factored import KernelPCA
from tailaudit.papers.zhang2016.kernel_pca.kernels import Gaussian, Laplacian
from tailaudit.papers.zhang2016.kernel_pca.low_rank import LowRank, step
from tailaudit.papers.zhang2016.kernel_pca.samplers import Centred, Columns, FourierFeatures
from tailaudit.papers.zhang2016.kernel_pca.sweep import RankSweep
from tailaudit.simulation.runner import simulate
from tailaudit.simulation.streams import Streams

ROWS = np.random.default_rng(0).standard_normal((12, 3))


def sigmoid(a, b):
    """Its matrix has large negative eigenvalues."""
    return np.tanh(a @ b.T - 1)


SAMPLERS = {
    "gaussian": FourierFeatures(ROWS, Gaussian(1.5)),
    "laplacian": FourierFeatures(ROWS, Laplacian(4.0), count=3),
    "wider than n": FourierFeatures(ROWS, Gaussian(1.5), count=10),
    "repeated rows": FourierFeatures(ROWS[[0, 1] * 6], Gaussian(1.5), count=2),
    "columns": Columns(ROWS, Laplacian(4.0), count=2),
    "indefinite": Columns(ROWS, sigmoid),
    "centred": Centred(FourierFeatures(ROWS, Gaussian(1.5))),
}
every_sampler = pytest.mark.parametrize("sampler", SAMPLERS.values(), ids=SAMPLERS)


def threshold(A, amount):
    left, singular, right = np.linalg.svd(A)
    return left @ np.diag(np.maximum(singular - amount, 0)) @ right


def streams(runs=1):
    return Streams.for_runs(0, "test", 0, runs)


@every_sampler
def test_factors_follow_the_dense_algorithm_on_the_same_draws(sampler):
    lam, K = 0.3, sampler.matrix()
    dynamic = KernelPCA(sampler, lam, measures_martingale=True)
    state, used, copy = dynamic.init(1), streams(), streams()
    Z, K_hat, M, ranks = np.zeros_like(K), threshold(K, lam), 0, []
    assert dynamic.observe(state)["X"] == pytest.approx(np.sum(K_hat**2))
    for t in range(1, 150):
        xi = sampler.draw(np.random.default_rng(int(copy.words()[0]))).dense()
        M += (t - 1) * (np.sum((xi - K) * (Z - K_hat)) - np.sum((Z - K_hat) ** 2) / 2)
        ranks.append(np.linalg.matrix_rank(Z, tol=1e-10))
        Z = threshold((1 - 2 / t) * Z + 2 / t * xi, 2 / t * lam)
        dynamic.advance(state, used, t - 1, t)
        np.testing.assert_allclose(dynamic.iterate(state).dense(), Z, atol=1e-11)
        assert {name: value[0] for name, value in dynamic.observe(state).items()} == pytest.approx(
            {
                "X": np.sum((Z - K_hat) ** 2),
                "rank": np.linalg.matrix_rank(Z, tol=1e-10),
                "max rank": max(ranks),
                "M": M,
            }
        )


@every_sampler
def test_the_limit_is_the_thresholded_kernel_matrix(sampler):
    # E X_T <= 4 G^2 / (3 (T - 1)), since D is non-expansive. Allow 20 times that.
    T, lam, K = 2_000, 1.0, sampler.matrix()
    dynamic = KernelPCA(sampler, lam, measures_error=False)
    state = dynamic.init(1)
    dynamic.advance(state, streams(), 0, T)
    Z = dynamic.iterate(state)
    miss = np.sum((Z.dense() - threshold(K, lam)) ** 2)
    assert miss < 20 * 4 * sampler.G**2 / (3 * T)
    assert miss < np.sum((Z.dense() - K) ** 2) / 3
    np.testing.assert_allclose(Z.vectors @ Z.vectors.T, np.eye(len(Z.values)), atol=1e-11)


@every_sampler
def test_draws_are_unbiased_and_within_their_bounds(sampler):
    rng, K = np.random.default_rng(1), sampler.matrix()
    draws = np.array([sampler.draw(rng).dense() for _ in range(3_000)])
    standard_error = draws.std(axis=0) / np.sqrt(len(draws))
    assert np.all(np.abs(draws.mean(axis=0) - K) <= 5 * standard_error + 1e-12)
    assert np.linalg.norm(draws, axis=(1, 2)).max() <= sampler.C * (1 + 1e-12)
    assert np.linalg.norm(draws - K, axis=(1, 2)).max() <= sampler.G * (1 + 1e-12)


def test_fourier_features_come_close_to_their_C():
    sampler, rng = FourierFeatures(ROWS[:, :1], Gaussian(1.0)), np.random.default_rng(2)
    assert max(np.linalg.norm(sampler.draw(rng).dense()) for _ in range(200)) > 0.999 * sampler.C


def test_columns_attain_their_C_and_G_across_blocks():
    rows = np.random.default_rng(3).standard_normal((70, 2))
    sampler, K = Columns(rows, sigmoid), sigmoid(rows, rows)
    draws = np.array([35 * (np.outer(K @ e, e) + np.outer(e, K @ e)) for e in np.eye(70)])
    largest = [np.linalg.norm(draws - centre, axis=(1, 2)).max() for centre in (0, K)]
    assert largest == pytest.approx([sampler.C, sampler.G])


def test_kernels_centring_and_digits_agree_with_scikit_learn():
    from sklearn.datasets import load_digits
    from sklearn.metrics.pairwise import laplacian_kernel, rbf_kernel
    from sklearn.preprocessing import KernelCenterer

    K = rbf_kernel(ROWS, gamma=1 / 4.5)
    np.testing.assert_allclose(SAMPLERS["gaussian"].matrix(), K)
    np.testing.assert_allclose(SAMPLERS["columns"].matrix(), laplacian_kernel(ROWS, gamma=1 / 4))
    np.testing.assert_allclose(SAMPLERS["centred"].matrix(), KernelCenterer().fit_transform(K))
    np.testing.assert_array_equal(instances.digit_rows() * 16, load_digits().data)


@pytest.mark.parametrize(
    "dynamic",
    [instances.digits_columns(), instances.edge(), RankSweep(SAMPLERS["gaussian"], (4, 40))],
)
def test_a_path_depends_on_its_own_stream_alone(dynamic):
    together = simulate(dynamic, np.array([7, 8, 30]), range(3), seed=0, name="test")
    alone = simulate(dynamic, np.array([30]), range(2, 3), seed=0, name="test")
    for name, values in together.values.items():
        assert values[2, -1] == alone.values[name][0, 0]
    for name, peaks in together.peaks.items():
        assert peaks[2].max() == alone.peaks[name][0, 0]


def test_a_copied_state_goes_on_as_the_original_does():
    dynamic, noise = instances.digits_columns(), streams(3)
    state = dynamic.init(3)
    dynamic.advance(state, noise, 0, 10)
    copy = {name: array[..., [2]] for name, array in state.items()}
    dynamic.advance(copy, Streams(noise.state[:, [2]]), 10, 20)
    dynamic.advance(state, noise, 10, 20)
    for name, array in state.items():
        np.testing.assert_array_equal(copy[name], array[..., [2]])


def test_the_sweep_shows_each_lambda_on_the_same_draws():
    sampler, ends = SAMPLERS["gaussian"], np.arange(1, 30)
    swept = simulate(RankSweep(sampler, (4, 40)), ends, range(1), seed=0, name="test").values
    for d in (4, 40):
        single = simulate(KernelPCA(sampler, 12 / d), ends, range(1), seed=0, name="test")
        np.testing.assert_array_equal(swept[f"rank {d}"], single.values["rank"])
        rank = np.linalg.matrix_rank(threshold(sampler.matrix(), 12 / d))
        assert np.all(swept[f"target rank {d}"] == rank)


@pytest.mark.parametrize("name", ["scalar", "edge", "skewed"])
def test_a_scalar_instance_is_the_factored_algorithm_at_n_1(name):
    scalar = instances.INSTANCES[name]()
    for draws in product((scalar.low, scalar.high), repeat=5):
        state, Z = scalar.init(1), LowRank(np.zeros(0), np.zeros((0, 1)))
        for t, xi in enumerate(draws, start=1):
            scalar.update(state, np.array([xi]), t)
            Z = step(Z, LowRank(np.array([xi]), np.ones((1, 1))), 2 / t, scalar.lam)
            assert state["Z"][0] == pytest.approx(Z.dense()[0, 0], abs=1e-14)


@pytest.mark.parametrize("p", [0.5, 0.95])
def test_without_shrinking_a_scalar_is_a_weighted_mean(p):
    T, scalar = 50, replace(instances.scalar(), p=p, lam=1e-12)
    runs = simulate(scalar, np.arange(1, T + 1), range(8_000), seed=0, name="test").values
    weights = np.arange(T) / np.arange(T).sum()
    X = runs["X"][:, -1]
    assert abs(X.mean() - 4 * p * (1 - p) * weights @ weights) < 5 * X.std() / np.sqrt(len(X))
    # delta_t has mean zero, so M + (1/2) sum (t - 1) |Z_t - K_hat|^2 has too.
    B = runs["M"][:, -1] + runs["X"][:, :-1] @ np.arange(1, T) / 2
    assert abs(B.mean()) < 5 * B.std() / np.sqrt(len(B))


@pytest.mark.parametrize("make", [FourierFeatures, Columns])
def test_no_n_by_n_matrix_is_formed(make):
    n = 4_000
    sampler = make(np.random.default_rng(4).standard_normal((n, 2)), Gaussian(2.0))
    sampler.kernel(ROWS, ROWS)  # Imports are not what is measured.
    dynamic = KernelPCA(sampler, n / 20, rank_limit=64, measures_error=False)
    tracemalloc.start()
    dynamic.advance(dynamic.init(1), streams(), 0, 30)
    assert n <= dynamic.C
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * n**2 / 10


def test_outgrowing_the_rank_limit_is_an_error():
    dynamic = KernelPCA(SAMPLERS["gaussian"], 0.01, rank_limit=3)
    with pytest.raises(InputError, match="reached rank 4 at step 3, past its limit of 3"):
        dynamic.advance(dynamic.init(1), streams(), 0, 10)


def test_large_data_is_subsampled_from_end_to_end():
    rows = np.arange(5_000.0)[:, None] + 1e12
    instance = instances.on_rows(rows)
    used = instance.sampler.rows[:, 0]
    assert len(np.unique(used)) == instance.n == 1_000
    assert np.ptp(used) > 4_900
    assert instance.sampler.kernel.bandwidth == pytest.approx(5_000 * (1 - 0.5**0.5), rel=0.1)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([[1.0, 2.0]], "two different rows"),
        ([[1.0], [1.0]], "two different rows"),
        ([[1.0], [np.nan]], "finite"),
        ([[1e300], [-1e300]], "overflow"),
    ],
)
def test_unusable_rows_are_refused(rows, cause):
    with pytest.raises(InputError, match=cause):
        instances.on_rows(np.array(rows))
