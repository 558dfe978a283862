"""The verdicts, and that false versions of the claims would not get them."""

import math
import runpy
from dataclasses import replace
from itertools import product
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from kernel_pca.paths import all_paths
from replaying import evaluated, is_refuted, replayed, unmet

from tailaudit.audit.claim import Context, lemmas_of
from tailaudit.audit.judge import judge
from tailaudit.base.settings import Settings
from tailaudit.checks.bounds.claims import sampled_check, with_readings
from tailaudit.checks.lemmas.claims import with_lemmas
from tailaudit.laws import Formula
from tailaudit.papers.zhang2016.kernel_pca import experiments, instances, on_data, setting
from tailaudit.papers.zhang2016.kernel_pca import figures as drawings
from tailaudit.papers.zhang2016.kernel_pca.claims import (
    equation_5,
    equation_7,
    equation_8,
    equation_9,
    lemma_1,
    lemma_2,
    lemma_3,
    lemma_4,
    sharper,
    theorem_1,
    theorem_2,
    thresholding,
)
from tailaudit.papers.zhang2016.kernel_pca.factored import KernelPCA
from tailaudit.papers.zhang2016.kernel_pca.low_rank import squared_distance
from tailaudit.report.style import save
from tailaudit.simulation.runner import simulate
from tailaudit.simulation.runs import Runs, checkpoints
from tailaudit.tails.quantiles import write_tails

QUICK = Settings(scale="quick")


@pytest.fixture(scope="module")
def results_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("kernel-pca")


@pytest.fixture(autouse=True)
def _share_simulations(results_folder, monkeypatch):
    monkeypatch.chdir(results_folder)


def store(experiment):
    if not experiment.tails_path(QUICK).exists():
        shard, ends = range(experiment.runs), checkpoints(experiment.horizon)
        runs = simulate(experiment.build(), ends, shard, seed=0, name=experiment.name)
        runs.write(experiment.shard_path(QUICK, shard), experiment.name, 0, 0)
        write_tails(experiment.tails_path(QUICK), runs)


def result_of(claim, *beneath):
    claim = with_lemmas(claim) if lemmas_of(claim.says) else with_readings(claim)
    for experiment in claim.experiments(QUICK).values():
        store(experiment)
    bounds = {key: table for check in claim.checks for key, table in check.bounds(QUICK).items()}
    # The tightness tables are another job's output.
    own = [check for check in claim.printed.checks if not check.inputs(QUICK)]
    claim = replace(claim, printed=replace(claim.printed, checks=own))
    return judge(claim, Context(QUICK, bounds, {result.claim: result for result in beneath}))


def judged(claim):
    return result_of(claim).printed


def failed(module):
    """The checks of a claim that found something wrong."""
    return {
        item.check
        for item in judged(module.CLAIMS[0]).evidence
        if not getattr(item, "is_control", False)
        and (getattr(item, "violations", 0) or not getattr(item, "holds", True))
    }


@pytest.mark.parametrize(
    ("module", "verdict"),
    [
        (sharper, "confirmed"),
        (theorem_2, "supported"),
        (lemma_1, "confirmed"),
        (lemma_2, "confirmed"),
        (lemma_3, "supported"),
        (lemma_4, "confirmed"),
        (equation_5, "confirmed"),
        (equation_7, "confirmed"),
        (equation_8, "confirmed"),
        (equation_9, "supported"),
    ],
)
def test_verdict(module, verdict):
    assert judged(module.CLAIMS[0]).verdict == verdict


def test_theorem_1_is_confirmed_only_once_the_sharper_bound_is():
    assert judged(theorem_1.THEOREM).verdict == "supported"
    bound = result_of(sharper.CLAIMS[0])
    proved = result_of(theorem_1.THEOREM, bound)
    assert bound.printed.verdict == proved.printed.verdict == "confirmed"


@pytest.mark.parametrize(
    ("lemma", "old", "new"),
    [
        (lemma_1.ONE_STEP, "S^2", "0.99*S^2"),
        (lemma_2.UNWOUND, " + lambda*gamma", ""),
        (lemma_2.UNWOUND, "S^2", "S^2/3"),
        (lemma_4.ITERATES, "2*C", "1.8*C"),
        (equation_5.MINIMUM, "^2/2", "^2*3/5"),
        (equation_7.UNWOUND, "4*S^2", "2*S^2"),
        (equation_8.SMALL_ERRORS, "G*D*(T - 1)", "0.9*G*D*(T - 1)"),
    ],
)
def test_a_false_version_is_refuted(lemma, old, new):
    assert is_refuted(lemma, old, new)


def breaks_a_path(right_side, first_step):
    """Whether the next error ever exceeds a formula in the terms of Lemmas 1 and 2."""
    for p in all_paths():
        X = p.error[:, :-1]
        terms = {"eta": 2 / p.t, "T": p.t, "S": np.sqrt(p.S2), "delta": p.delta, "X": X}
        terms |= {"nuclear": p.nuclear[:, :-1], "nuclear_next": p.nuclear[:, 1:], "gamma": p.gamma}
        terms["W"] = np.cumsum((p.t - 1) * (2 * p.delta - X), axis=1)
        later = {name: term[..., first_step - 1 :] for name, term in terms.items()}
        claimed = Formula(right_side, None)(**later, **{"lambda": p.lam})
        if np.any(p.error[:, first_step:] > claimed + 1e-12 * p.C**2):
            return True
    return False


def test_lemma_1_holds_along_the_paths_and_not_with_a_smaller_noise_term():
    right_side = lemma_1.ONE_STEP.statement.split(" <= ")[1].replace("norm(Z - K_hat)^2", "X")
    assert not breaks_a_path(right_side, 1)
    assert breaks_a_path(right_side.replace("S^2", "0.99*S^2"), 1)


def test_lemma_2_holds_along_the_paths_and_not_with_a_smaller_constant():
    assert not breaks_a_path(lemma_2.RIGHT_SIDE, 2)
    assert breaks_a_path(lemma_2.RIGHT_SIDE.replace("S^2", "S^2/3"), 2)


def test_lemma_4_holds_along_the_paths_and_fails_in_every_part_with_a_smaller_C():
    least_C = []
    for p in all_paths():
        root_rank = np.sqrt(np.maximum.accumulate(p.rank[:, :-1], axis=1).clip(min=1))
        parts = np.sqrt(p.S2 / 10), p.gamma / (2 * root_rank), p.noise / 2, np.sqrt(p.error) / 3
        least_C.append([part.max() / p.C for part in parts])
    assert all(0.9 < share <= 1 for share in np.max(least_C, axis=0))


@pytest.mark.parametrize("t", [1, 2, 7])
def test_a_step_of_the_algorithm_meets_the_conditions_of_the_lemmas(t):
    p = next(p for p in all_paths() if p.label == "3 x 3, lambda = 0.5")
    (Z, Z_next), xi, eta = p.Z[0, t - 1 : t + 1], p.xi[0, t - 1], 2 / t
    K_hat = thresholding.threshold(p.K, p.lam)
    U, V = ((1 - eta) * Z + eta * xi - Z_next) / (eta * p.lam), (p.K - K_hat) / p.lam
    matrices = {"Z": Z, "xi": xi, "K": p.K, "K_hat": K_hat, "U": U, "V": V}
    at = {name: matrix.ravel() for name, matrix in matrices.items()}
    at |= {"eta": eta, "lambda": p.lam, "S": np.sqrt(p.S2[0, t - 1]) + 1e-9, "C": p.C + 1e-9}
    at |= {"nuclear": p.nuclear[0, t - 1], "nuclear_hat": np.linalg.norm(K_hat, "nuc")}
    at["r"] = p.rank[0, t - 1] + 1e-9
    for term, value in {
        "norm(Z_next - K_hat)^2": p.error[0, t],
        "nuclear_next": p.nuclear[0, t],
        "nuclear_hat": at["nuclear_hat"],
        "delta": p.delta[0, t - 1],
    }.items():
        assert evaluated(lemma_1.ONE_STEP, term, **at) == (pytest.approx(value), [])
    assert not unmet(replayed(equation_5.MINIMUM, **at))
    assert not unmet(replayed(lemma_4.CONSTANTS, **at))


def test_the_paths_meet_the_conditions_of_the_unwound_lemmas():
    for p in all_paths():
        X, delta, nuclear = p.error[-1, :10], p.delta[-1, :10], p.nuclear[-1, :10]
        at = {"T": 7, "X": X, "delta": delta, "nuclear": nuclear, "r": np.sqrt(X), "lambda": p.lam}
        at |= {"S": np.sqrt(p.S2[-1, 9]) + 1e-9, "G": p.noise[-1].max() + 1e-9}
        at |= {"gamma": p.gamma[-1, 6], "D": np.sqrt(X[:7] @ np.arange(7)) + 1e-9}
        for lemma in equation_7.UNWOUND, lemma_2.UNWOUND, equation_8.SMALL_ERRORS:
            assert not unmet(replayed(lemma, **at)), p.label
        if len(p.K) <= 3:  # Exact norms of larger matrices are slow.
            Z, xi = (each[-1, :10].reshape(10, -1) for each in (p.Z, p.xi))
            assert not unmet(replayed(lemma_4.ITERATES, T=7, Z=Z, xi=xi, C=p.C + 1e-9)), p.label


def test_displays_7_and_8_hold_along_the_algorithms_paths():
    for p in all_paths():
        T, t, error = p.t[-1], p.t[1:], p.error[:, 1:-1]
        weights = np.array([np.prod([(i - 2) / i for i in np.arange(s + 1, T + 1)]) for s in t])
        drop = -np.diff(p.nuclear[:, 1:])
        terms = (4 * p.S2[:, -1:] / t + 4 * p.lam * drop + 2 * (2 * p.delta[:, 1:] - error)) / t
        assert np.all(p.error[:, -1] <= terms @ weights)
        least_D = np.sqrt(error @ (t - 1))
        assert np.all(p.delta[:, 1:] @ (t - 1) <= p.noise.max() * least_D * (T - 1))


def test_the_quantiles_of_display_9_against_every_sign_pattern():
    sums = np.array(list(product((-1, 1), repeat=8))) @ np.arange(1, 9)
    deltas = np.array([0.9999, 0.5, 0.1, 1 / 256, 1e-3])
    expected = [min(x for x in sums if np.mean(sums > x) <= delta) for delta in deltas]
    assert equation_9.signed_sum_quantiles(9, deltas).tolist() == expected


def test_display_9_with_a_fifth_of_its_bound_fails(monkeypatch):
    fifth = Formula(f"({equation_9.RIGHT_SIDE.text})/5", None)
    monkeypatch.setattr(equation_9, "RIGHT_SIDE", fifth)
    assert failed(equation_9) == {"fair signs", "peeling"}


def test_theorem_2_without_its_range_term_fails(monkeypatch):
    monkeypatch.setattr(theorem_2, "FIRST_EXPONENT", Formula("x^2/(2*nu)", None))
    assert "first form" in failed(theorem_2)


@pytest.mark.parametrize("claim", [theorem_1.THEOREM, *lemma_3.CLAIMS])
def test_a_bound_a_thousand_times_smaller_is_refuted(claim):
    smaller = replace(claim.says, formula=f"{claim.says.formula}/1000")
    assert judged(replace(claim, says=smaller)).verdict == "refuted"


def test_the_worst_martingale_with_unit_steps_obeys_the_reflection_principle():
    table = theorem_2.worst_crossing(1, 40)
    for n, x in [(1, 1), (10, 4), (11, 4), (40, 13), (40, 40)]:
        ends = {2 * heads - n: math.comb(n, heads) / 2**n for heads in range(n + 1)}
        expected = ends.get(x, 0) + 2 * sum(p for end, p in ends.items() if end > x)
        assert table[n - 1, x - 1] == pytest.approx(expected)


def test_the_second_form_is_tested_at_its_own_threshold():
    threshold = math.sqrt(2 * 7 * 3) + 2 / 3 * 5 * 3
    assert theorem_2.second_exponent(threshold, 7, 5) == pytest.approx(3)


def bound_of_theorem_1(instance, t, rank):
    return theorem_1.ERROR.at(t=t, delta=0.1, **setting.parameters(instance) | {"r": rank})


def test_theorem_1_by_hand():
    instance = replace(instances.scalar(), high=2, lam=5)
    expected = 8 / 100 * (2 * 5 * 3 + 4 * (8 + 6 * math.log(14 / 0.1)))
    assert bound_of_theorem_1(instance, 100, rank=9) == pytest.approx(expected)


def test_each_run_meets_the_bound_for_its_own_rank():
    check = sampled_check(with_readings(on_data.data_claim("ranks", few_rows)))
    windows, t = replace(check.tested(QUICK)[0].windows(), first_step=1000), np.array([1, 1000])
    between = bound_of_theorem_1(instances.on_rows(few_rows()), 1000, rank=2)
    for rank, crossings in (1, 1), (4, 0):
        values = {"X": np.array([[1e9, between]]), "max rank": np.array([[0, rank]])}
        needs = windows.needs(Runs(t, values, values), windows.tabulate(t), None)
        assert needs.counts(8) == (crossings, crossings)


def test_the_sure_bound_holds_from_T_2_and_not_before():
    for p in all_paths():
        if p.label in ("scalar", "edge", "skewed"):
            sure, worst = setting.sure_bound(instances.INSTANCES[p.label]()), p.error[:, 2:].max()
            assert worst <= sure * (1 + 1e-12) < p.error[:, 1].max()
            # It is attained but for the thresholding of Z and of K, by lambda each.
            assert np.sqrt(worst) + 2 * p.lam >= np.sqrt(sure) - 1e-12


def few_rows():
    return np.random.default_rng(0).standard_normal((8, 3))


def test_a_short_budget_on_a_users_data_is_vacuous_and_still_drawn(tmp_path):
    result = judged(on_data.data_claim("short", few_rows, horizon=50))
    test, control, _ = result.evidence
    assert result.verdict == "vacuous"
    assert control.lower > control.delta

    instance = instances.on_rows(few_rows())
    steps = np.array([test.informative_from - 1, test.informative_from])
    before, after = bound_of_theorem_1(instance, steps, rank=8)
    assert before >= 8**2 + np.sum(instance.sampler.matrix() ** 2) > after

    store(experiments.data_experiments("short", few_rows, QUICK, 50).ranks)
    for drawing in drawings.data_drawings("short", few_rows, QUICK, 50):
        save(drawing, tmp_path / f"{drawing.name}.png", tmp_path / "figure.pdf")
    assert {path.name for path in tmp_path.glob("*.png")} == {"short-error.png", "short-rank.png"}


def test_the_timed_methods_all_aim_at_the_same_matrix():
    script = Path(__file__).parents[2] / "benchmarks/kernel_pca_time.py"
    kernel_pca_time = SimpleNamespace(**runpy.run_path(str(script)))
    rows, lam = instances.digit_rows()[:80], 1.6
    target = KernelPCA(kernel_pca_time._sampler(rows, 1), lam).target
    size = target.values @ target.values
    assert squared_distance(kernel_pca_time.exact(rows, lam), target) < 1e-12 * size
    assert squared_distance(kernel_pca_time.nystroem(rows, lam, 80, 0), target) < 1e-12 * size
    _, last = kernel_pca_time.stochastic(rows, lam, 8, 256, 0)[-1]
    assert squared_distance(last, target) < 0.1 * size
