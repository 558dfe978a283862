"""Lemmas D.3 and D.9 against the paper's matrices, and the derived profile against hard laws."""

from fractions import Fraction

import numpy as np
import pytest
from replaying import evaluated, is_refuted, replayed

from tailaudit.papers.chou2022.oja.claims import equation_d1, lemma_d3, lemma_d9
from tailaudit.papers.chou2022.oja.claims.families import directions, laws
from tailaudit.papers.chou2022.oja.claims.noise import Law, paper_noise, terms
from tailaudit.papers.chou2022.oja.claims.profile import DerivedProfile
from tailaudit.proofs.exact import real

PRINTED_DIFFERENCE, PRINTED_MEAN = (claim.says for claim in lemma_d9.CLAIMS[:2])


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


def random_law(n, k):
    """Unit samples in the eigenbasis, and a state just inside the threshold of 0.01."""
    rng = np.random.default_rng(n)
    samples = rng.normal(size=(8, n))
    samples /= np.linalg.norm(samples, axis=1, keepdims=True)
    law = Law.in_eigenbasis(samples, np.ones(8), k)
    Y = rng.normal(size=law.state_shape)
    return law, 0.09 * Y / np.linalg.norm(Y)


@pytest.mark.parametrize(("n", "k"), [(2, 1), (5, 2), (5, 3)])
def test_lemma_d3_is_about_the_algorithm_and_the_papers_noise(n, k):
    (law, Y), eta, size = random_law(n, k), 0.07, max(k, n - k)
    W = np.vstack([np.eye(k), Y])
    noise, next_x, _ = as_in_the_paper(law.atoms, law.weights, W, eta)

    def padded(array):
        return np.pad(array, [(0, size - length) for length in array.shape])

    v, z, A = law.atoms[0, :k], law.atoms[0, k:], law.atoms[0] @ W
    step = {"Y": padded(Y), "eta": eta}
    X = "trace(transpose(Y_t)*Y_t)"
    assert evaluated(lemma_d3.D5, X, v=padded(v), z=padded(z), **step) == (
        pytest.approx(next_x[0]),
        [],
    )
    m = np.sum((law.spectrum[k:, None] - law.spectrum[:k]) * Y**2)
    step |= {"YB": padded(Y @ np.outer(v, A)), "C": padded(np.outer(z, A)), "a": A @ v}
    found = evaluated(lemma_d3.ONE_STEP, "N", m=m, gap=0.999 * law.gap, **step)
    assert found == (pytest.approx(noise[0]), [])


def test_the_recursion_holds_at_hard_laws_and_not_with_twice_the_gap():
    rng, needed = np.random.default_rng(0), []
    X, eta, _ = np.ix_(np.geomspace(1e-6, 4, 5), np.geomspace(1e-3, 0.49, 4), np.zeros(1))
    for _, law in laws(rng):
        for _, direction in directions(law, rng):
            step = terms(law, direction, X, eta)
            needed.append(np.min((paper_noise(step) - step.change) / (2 * eta * law.gap * X)))
    assert 1 - 1e-6 < min(needed) < 2


@pytest.mark.parametrize(("n", "k"), [(2, 1), (3, 2), (16, 2)])
def test_equation_d1_is_about_the_papers_matrices(n, k):
    W, (claim,) = np.random.default_rng(n).normal(size=(n, k)), equation_d1.CLAIMS
    Y = W[k:] @ np.linalg.inv(W[:k])
    both = np.sum(np.linalg.qr(W).Q[k:] ** 2), np.sum(Y**2)
    outcomes = [replayed(claim.repair.says, k=k, s=np.abs(np.linalg.eigvalsh(Y.T @ Y)))]
    if n == 2:
        outcomes.append(replayed(claim.says, top=W[0, 0], bottom=W[1, 0]))
    for outcome in outcomes:
        assert (float(outcome.left), float(outcome.right)) == pytest.approx(both)


@pytest.mark.parametrize(
    ("lemma", "old", "new"),
    [
        (lemma_d3.D5, "+ eta", "- eta"),
        (lemma_d3.MEAN, "-gap", "-2*gap"),
        (lemma_d3.ONE_STEP, " + N", ""),
        (lemma_d3.UNFOLDED, "M[T]", "M[T]/2"),
    ],
)
def test_false_variants_of_lemma_d3_are_refuted(lemma, old, new):
    assert is_refuted(lemma, old, new)


@pytest.mark.parametrize(("n", "k"), [(5, 2), (6, 4)])
def test_the_papers_matrices_meet_the_conditions_of_lemma_d9(n, k):
    (law, Y), eta, y = random_law(n, k), Fraction(1, 16), Fraction(1, 10)
    W = np.vstack([np.eye(k), Y])
    v, z, A = law.atoms[:, :k], law.atoms[:, k:], law.atoms @ W
    a, p = np.sum(A * v, axis=1), np.sum((z - v @ Y.T) @ Y * A, axis=1)
    S = np.sum((v @ Y.T) ** 2 + z**2, axis=1) * np.sum(A**2, axis=1)
    # A shade shorter, so that rounding leaves the sample inside the sphere.
    lengths = [np.linalg.norm(each, axis=1) * (1 - 1e-12) for each in (v, z, A)]
    outcomes = []
    for row in zip(*lengths, a, p, S, strict=True):
        at = dict(zip(["v", "z", "A", "a", "p", "S"], map(Fraction, row), strict=True))
        g = 1 / (1 + eta * at["a"])
        at |= {"eta": eta, "y": y, "R": g**2 * at["S"] - g * at["a"] * at["p"]}
        at["K"] = at["z"] ** 2 + y * at["v"] * at["z"] + 2 * (y * at["v"]) ** 2
        for lemma in lemma_d9.SAMPLE_STEPS.values():
            assert replayed(lemma, **at).is_feasible
        outcomes.append(at)
    values = {name: [at[name] for at in outcomes] for name in ("A", "p", "R")}
    values |= {"Pr": law.weights, "eta": eta, "y": y, "lambda": law.lam}
    noise = as_in_the_paper(law.atoms, law.weights, W, float(eta))[0]
    assert evaluated(lemma_d9.MEAN, "E(N)", **values) == (pytest.approx(noise.mean()), [])
    assert evaluated(lemma_d9.MEAN, "Var(N)", **values) == (pytest.approx(noise.var()), [])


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

    at = {"v": v, "z": z, "y": 0.09, "eta": 0.01, "threshold": "0.01"}
    # The sign of s = 2 is that of the first sample.
    for term, expected in (("N[2]", noise[0]), ("N[1]", noise[-1]), ("X[2]", next_x[0])):
        assert evaluated(PRINTED_MEAN, term, **at) == (pytest.approx(expected), [])
    short = Law(np.array([[v, z], [v, -z]]), np.array([0.5, 0.5]), 1)
    assert short.n == n
    assert paper_noise(terms(short, np.ones((1, 1)), 0.09**2, 0.01)) == pytest.approx(
        noise[[0, -1]]
    )


def test_every_structured_law_meets_the_lemmas_setting():
    for name, law in laws(np.random.default_rng(0)):
        covariance = law.atoms.T * law.weights @ law.atoms
        assert law.weights.sum() == pytest.approx(1), name
        assert np.linalg.norm(law.atoms, axis=1).max() <= 1 + 1e-12, name
        assert np.abs(covariance - np.diag(law.spectrum)).max() < 1e-12, name
        assert np.diff(law.spectrum).max() < 1e-12, name
        assert law.gap > 0, name


def test_the_mean_exceeds_the_printed_bound_by_about_one_percent():
    # As lambda falls and lambda_2 / lambda rises to 1, the ratio tends to 1 + X.
    at = {"v": "0.001", "z": "0.000999", "y": "0.099", "eta": "0.001", "threshold": "0.01"}
    ratio = "(N[1] + N[2])/(4*eta^2*v^2)"
    assert evaluated(PRINTED_MEAN, ratio, **at) == (pytest.approx(1.0098, abs=1e-4), [])
    assert is_refuted(lemma_d9.MEAN, "2.03", "2")


def test_only_falling_thresholds_break_the_range():
    assert is_refuted(PRINTED_DIFFERENCE)
    assert not is_refuted(PRINTED_DIFFERENCE, given="now >= before/4")


def test_a_false_constant_in_the_variance_is_refuted():
    # x = (1, +-1) / sqrt(2) has Var N close to eta^2 X = 2 eta^2 lambda X.
    assert is_refuted(lemma_d9.VARIANCE, "45", "1.9")


def plane_laws(rng):
    """Lopsided laws of three samples, which the symmetric families lack."""
    for angles in rng.uniform(0, np.pi, (100, 3)):
        atoms = np.transpose([np.cos(angles), np.sin(angles)])
        yield Law.in_eigenbasis(atoms, rng.exponential(size=3), 1)


def largest_share(moment, bound, cap, step):
    """The most of bound(eta, X, lambda) that a moment of N takes, over laws that strain it."""
    rng, shares = np.random.default_rng(0), []
    X, eta = np.ix_(np.geomspace(1e-8, cap, 7), np.geomspace(1e-4, step, 7))
    for law in [*(law for _, law in laws(rng)), *plane_laws(rng)]:
        for _, direction in directions(law, rng):
            noise = paper_noise(terms(law, direction, X[..., None], eta[..., None]))
            mean = noise @ law.weights
            variance = (noise - mean[..., None]) ** 2 @ law.weights
            moments = {"range": np.abs(noise).max(-1), "mean": np.abs(mean), "variance": variance}
            shares.append(np.max(moments[moment] / bound(eta, X, law.lam)))
    return max(shares)


@pytest.mark.parametrize("moment", ["range", "mean", "variance"])
@pytest.mark.parametrize(("cap", "step"), [("0.01", "0.1"), ("2", "0.031")])
def test_the_derived_profile_survives_hard_laws(moment, cap, step):
    profile = DerivedProfile(real(cap), real(step))
    root, square, mean, spread, remainder = (
        float(getattr(profile, name))
        for name in ("range_root", "range_square", "mean", "spread", "remainder")
    )
    bounds = {
        "range": lambda eta, X, lam: eta * (root * np.sqrt(X) + square * eta),
        "mean": lambda eta, X, lam: mean * eta**2 * lam,
        "variance": lambda eta, X, lam: lam * (spread * eta * (np.sqrt(X) + remainder * eta)) ** 2,
    }
    # x = (1, +-1) / sqrt(2) has a variance of 2 eta^2 lambda X, of the 4 or so allowed.
    least = 1 / 3 if moment == "variance" else 1 / 2
    assert least < largest_share(moment, bounds[moment], float(cap), float(step)) <= 1


def test_the_printed_mean_is_off_by_a_factor_of_two_at_threshold_one():
    assert largest_share("mean", lambda eta, X, lam: 2 * eta**2 * lam, 1, 0.1) > 1.96


def test_no_profile_is_derived_where_the_update_can_be_singular():
    with pytest.raises(ValueError, match="can vanish"):
        _ = DerivedProfile(real(40), real("0.1")).mean
