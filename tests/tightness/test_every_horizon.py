"""A constant that is given for all T is one that the proofs give and that no instance breaks."""

import itertools
import math

import numpy as np
import pytest

from tailaudit import Settings, sample
from tailaudit.audit.constant import rounded_up
from tailaudit.papers.chou2022.bandit import worst_case as bandit
from tailaudit.papers.chou2022.bandit.dynamic import Bandit, BanditInstance
from tailaudit.papers.chou2022.bandit.lure import lured
from tailaudit.papers.chou2022.oja import worst_case as oja
from tailaudit.papers.chou2022.oja.dynamic import Harmonic, Oja
from tailaudit.papers.chou2022.oja.instances import INSTANCES
from tailaudit.papers.chou2022.sgd import worst_case as sgd
from tailaudit.papers.chou2022.sgd.bellman import forced_constant
from tailaudit.papers.zhang2016.kernel_pca import worst_case as kernel_pca

ELL = math.log(10)


@pytest.fixture(scope="module")
def proved():
    cases = [*sgd.cases(Settings()), *oja.cases(Settings()), *kernel_pca.cases(Settings())]
    cases += [*bandit.cases(True, Settings()), *bandit.cases(False, Settings())]
    each = [constant for case in cases for constant in case.proved]
    return {item.claim: item.constant for item in each}


def test_each_is_the_supremum_of_the_sharper_bound_over_the_printed_shape(proved):
    """The formulas are typed again from the papers' pages, and `size` is lambda / gap^2 or d."""
    log = np.log
    t = np.r_[1:40, np.geomspace(40, 1e30, 90).round()][:, None, None]
    ell = np.r_[np.geomspace(ELL, 100, 150), np.geomspace(100, 1e8, 20)][:, None]
    size = np.r_[1:6, np.geomspace(6, 1e6, 10).round()]
    chi_square = 1 + 2 * ell + log(1 + 2 * np.sqrt(ell) + 2 * ell)
    L, v = ell + 2 * log(np.log2(4 * t)), log(log(t + 1))
    t_0, D, T = 36 * size * (ell + 1), size * np.log1p(t / size), t + 1
    oja_last = 2 * t_0 * t / (t + t_0) / size
    ratios = {
        "theorem-1.1-last": chi_square / ell,
        "theorem-4.1-last": chi_square / ell,
        "theorem-1.1-uniform": (2 + 2 * L + log(1 + 4 * L)) / (ell + v),
        "theorem-4.1-uniform": (2 + 2 * L + log(1 + 4 * L)) / (ell + 2 * v),
        "theorem-d.2-last": oja_last / ell,
        "theorem-d.2-uniform": oja_last
        * (1 + log(1 + log(1 + t / t_0)) / (ell + 1))
        / (ell + 2 * v),
        "theorem-e.2": 2 * np.sqrt(288 * (D + np.minimum(size, D)) / (2 * D)),
        "theorem-e.3": 1 + (D + np.minimum(3 * size, 2 * D) + 2 * ell) / (D * ell),
        "kpca-theorem-1": (2 * (2 * T - 1) / (3 * (T - 1)) * chi_square)
        / (8 + 6 * (log(np.ceil(2 * np.log2(T))) + ell)),
    }
    assert ratios.keys() == proved.keys()
    for claim, ratio in ratios.items():
        assert proved[claim] * (1 - 1e-4) < ratio.max() < proved[claim] * (1 + 1e-9), claim
    assert rounded_up(proved["theorem-4.1-last"]) == 3.38


@pytest.mark.parametrize("delta", [0.1, 1e-3])
def test_no_short_horizon_of_sgd_forces_more(proved, delta):
    ell = -math.log(delta)
    for T in (1, 2, 3, 4, 8, 30):
        last = forced_constant(lambda t: ell / t, T, T, delta)
        assert 0 < last < min(proved["theorem-1.1-last"], proved["theorem-4.1-last"])
        for claim, c in (("theorem-1.1-uniform", 1), ("theorem-4.1-uniform", 2)):
            forced = forced_constant(
                lambda t, c=c: (ell + c * np.log(np.log(t + 1))) / t, 1, T, delta
            )
            assert 0 < forced < proved[claim]


def test_no_early_step_of_oja_forces_more(proved):
    plane = INSTANCES["plane"]()
    scale, t = plane.lam / plane.gap**2, np.arange(1, 1001)
    X = sample(Oja(plane, Harmonic(plane.gap, 36 * scale * (ELL + 1))), t, 256)["X"]
    last = np.quantile(X * t / (scale * ELL), 0.9, axis=0).max()
    uniform = np.quantile((X * t / (scale * (ELL + 2 * np.log(np.log(t + 1))))).max(axis=1), 0.9)
    # The start alone leaves t X_t at t_0 / 4 when t = t_0.
    assert 9 < last < proved["theorem-d.2-last"]
    assert 3 < uniform < proved["theorem-d.2-uniform"]


def test_no_short_horizon_of_the_bandit_forces_more(proved):
    """Play e_1 to e_T with theta* along e_(T+1). Each round adds 2 to X, whatever the noise."""
    forced = {}
    for T in (1, 2, 5, 40):
        level = (T + 1) * math.log1p(T / (T + 1)) * ELL
        V, estimate = np.eye(T + 1), np.zeros(T + 1)
        theta = math.sqrt(level) * V[T]
        for x in np.eye(T + 1)[:T]:
            estimate = estimate + np.linalg.solve(V, x) * (x @ (theta - estimate) + 1)
            V = V + np.outer(x, x)
        forced[T] = (estimate - theta) @ V @ (estimate - theta) / level
    assert max(forced.values()) < proved["theorem-e.3"]
    assert {T: bandit.fresh_axes(T, 0.1).lower for T in forced} == pytest.approx(forced)
    assert 2.07 < forced[1] < 2.08

    for T in (1, 2, 5, 40):
        D = 2 * math.log1p(T / 2)
        regret, _ = lured(2, math.sqrt(D * ELL), 288 * D * ELL, T)
        assert 0 < regret / math.sqrt(2 * T * D * D * ELL) < proved["theorem-e.2"]


def test_the_first_round_is_one_of_algorithm_3():
    level = 2 * math.log(1.5) * ELL
    instance = BanditInstance(np.array([[1.0, 0], [-1, 0], [0, 0]]), np.r_[0, math.sqrt(level)])
    X = sample(Bandit(instance, 288 * level), [1], 8)["X"]
    assert X / level == pytest.approx(bandit.fresh_axes(1, 0.1).lower)


def test_no_short_horizon_of_kernel_pca_forces_more(proved):
    """As lambda tends to 0, the iterate is the mean of the draws with weights t - 1."""
    forced = {}
    for T, p in itertools.product(range(2, 9), (0.1000001, 0.2, 0.32, 0.5)):
        draws = np.array(list(itertools.product((1, -1), repeat=T - 1)))
        chance = np.where(draws > 0, p, 1 - p).prod(axis=1)
        X = (np.average(draws, axis=1, weights=np.arange(1, T)) - (2 * p - 1)) ** 2
        reached = max(x for x in X if chance[x <= X].sum() > 0.1)
        forced[T, p] = reached * T / (8 + 6 * math.log(math.ceil(2 * math.log2(T)) / 0.1))
    assert max(forced.values()) < proved["kpca-theorem-1"]
    assert kernel_pca.rare_draw(0.1).lower == pytest.approx(forced[2, 0.1000001], rel=1e-5)
    assert 0.249 < forced[2, 0.1000001] < 0.25
