"""Oja's noise against the paper's matrices, and the derived profile against the search."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from tailaudit.audit.claim import Context
from tailaudit.base.settings import Settings
from tailaudit.papers.chou2022.oja.claims import lemma_d9
from tailaudit.papers.chou2022.oja.claims.families import laws
from tailaudit.papers.chou2022.oja.claims.noise import Law, paper_noise, terms
from tailaudit.papers.chou2022.oja.claims.pair import Pair
from tailaudit.papers.chou2022.oja.claims.profile import DerivedProfile
from tailaudit.papers.chou2022.oja.claims.search import MomentSearch
from tailaudit.proofs.exact import rational, real

QUICK = Context(Settings(scale="quick"), {})


def as_in_the_paper(samples, weights, w, eta):
    """N_t and X_t for each sample, from Lemma D.3's matrices in the original basis."""
    k = w.shape[1]
    basis = np.linalg.eigh(samples.T * weights @ samples)[1][:, ::-1]
    v, z = basis[:, :k], basis[:, k:]
    inverse = np.linalg.inv(v.T @ w)
    y = z.T @ w @ inverse
    rows = []
    for x in samples:
        row = x @ w @ inverse
        b, c = np.outer(v.T @ x, row), np.outer(z.T @ x, row)
        after = w + eta * np.outer(x, x @ w)
        rows.append(
            (
                row @ v.T @ x,
                np.trace(y.T @ y @ b),
                np.trace(y.T @ c),
                np.sum((y @ b) ** 2) + np.sum(c**2),
                np.sum((z.T @ after @ np.linalg.inv(v.T @ after)) ** 2),
            )
        )
    a, yyb, yc, squares, next_x = np.array(rows).T
    noise = (
        2 * eta * (-yyb + weights @ yyb + yc - weights @ yc)
        + 2 * eta**2 * a / (1 + eta * a) * (yyb - yc)
        + 2 * eta**2 / (1 + eta * a) ** 2 * squares
    )
    return noise, next_x, y


def run(search):
    return search.check("search", "").run(QUICK)[0]


@pytest.mark.parametrize(("n", "k"), [(2, 1), (5, 2), (7, 5)])
def test_terms_match_the_papers_matrices(n, k):
    rng = np.random.default_rng(n)
    samples = rng.normal(size=(12, n))
    samples /= np.linalg.norm(samples, axis=1, keepdims=True)
    weights = rng.dirichlet(np.ones(12))
    noise, next_x, y = as_in_the_paper(samples, weights, rng.normal(size=(n, k)), 0.07)
    x = np.sum(y**2)
    found = terms(Law.in_eigenbasis(samples, weights, k), y, x, 0.07)
    assert paper_noise(found) == pytest.approx(noise, rel=1e-8)
    assert x + found.change == pytest.approx(next_x, rel=1e-8)


def test_the_mean_witness_written_out_in_441_dimensions():
    n, v, z = 441, 1 / 20, 1 / 21
    axes = np.sqrt(1 - v**2 - z**2) * np.eye(n)[2:]
    samples = np.vstack([axes, -axes, axes, -axes])
    samples[:, 0], samples[:, 1] = v, np.repeat([z, -z], 2 * len(axes))
    w = np.zeros((n, 1))
    w[:2, 0] = 1, 0.09
    noise, next_x, _ = as_in_the_paper(samples, np.full(len(samples), 1 / len(samples)), w, 0.01)
    assert noise.mean() > 2.009 * 0.01**2 * v**2

    exact, state = Pair.read("1/20", "1/21", n), (rational("0.09"), rational("0.01"))
    assert [float(exact.noise(*state, sign)) for sign in (1, -1)] == pytest.approx(noise[[0, -1]])
    assert [float(exact.next_x(*state, sign)) for sign in (1, -1)] == pytest.approx(next_x[[0, -1]])
    short = Law(np.array([[v, z], [v, -z]]), np.array([0.5, 0.5]), 1)
    assert short.n == n
    assert paper_noise(terms(short, np.ones((1, 1)), 0.09**2, 0.01)) == pytest.approx(
        noise[[0, -1]]
    )


def test_every_law_of_the_search_meets_the_lemmas_setting():
    for name, law in laws(np.random.default_rng(0)):
        covariance = law.atoms.T * law.weights @ law.atoms
        assert law.weights.sum() == pytest.approx(1), name
        assert np.linalg.norm(law.atoms, axis=1).max() <= 1 + 1e-12, name
        assert np.abs(covariance - np.diag(law.spectrum)).max() < 1e-12, name
        assert np.diff(law.spectrum).max() < 1e-12, name
        assert law.gap > 0, name


def test_the_search_finds_the_one_percent_excess_of_the_mean():
    # As lambda falls and lambda_2 / lambda rises to 1, the ratio tends to 1 + Lambda.
    assert run(lemma_d9.PRINTED_MEAN).least_slack == pytest.approx(1 / 1.01 - 1, abs=1e-3)


def test_only_falling_thresholds_break_the_range():
    assert run(lemma_d9.PRINTED_DIFFERENCE).violations > 0
    assert run(replace(lemma_d9.PRINTED_DIFFERENCE, drops=(1.0, 0.25))).violations == 0


def test_the_variance_search_notices_a_false_constant():
    # x = (1, +-1) / sqrt(2) has Var N close to eta^2 X = 2 eta^2 lambda X.
    false = replace(
        lemma_d9.PRINTED_VARIANCE,
        bound=lambda s: s.eta**2 * s.lam * (1.9 * s.before + 30 * s.eta**2),
    )
    assert run(false).violations > 0


@pytest.mark.parametrize("moment", ["range", "mean", "variance"])
@pytest.mark.parametrize(("cap", "step"), [("0.01", "0.1"), ("2", "0.031")])
def test_the_derived_profile_survives_the_search(moment, cap, step):
    profile = DerivedProfile(real(cap), real(step))
    root, square, mean, spread, remainder = (
        float(getattr(profile, name))
        for name in ("range_root", "range_square", "mean", "spread", "remainder")
    )
    bounds = {
        "range": lambda s: s.eta * (root * np.sqrt(s.before) + square * s.eta),
        "mean": lambda s: mean * s.eta**2 * s.lam,
        "variance": lambda s: (
            s.lam * (spread * s.eta * (np.sqrt(s.before) + remainder * s.eta)) ** 2
        ),
    }
    # x = (1, +-1) / sqrt(2) has a variance of 2 eta^2 lambda X, of the 4 or so allowed.
    share = Fraction(1, 3 if moment == "variance" else 2)
    ranges = (1e-8, float(cap)), (1e-4, float(step))
    found = run(MomentSearch(moment, bounds[moment], *ranges, false_share=share))
    assert found.violations == 0
    assert found.control_refuted


def test_the_printed_mean_is_off_by_a_factor_of_two_at_threshold_one():
    found = run(replace(lemma_d9.PRINTED_MEAN, thresholds=(0.01, 1)))
    assert found.least_slack < -0.49


def test_no_profile_is_derived_where_the_update_can_be_singular():
    with pytest.raises(ValueError, match="can vanish"):
        _ = DerivedProfile(real(40), real("0.1")).mean
