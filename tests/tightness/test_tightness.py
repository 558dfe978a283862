"""The forced constants and the search, against values derived by other means."""

import math

import numpy as np
import pytest
from scipy import stats

from tailaudit import Bound, Family, InputError, Settings, Study, Whole
from tailaudit.checks.tightness.results import read_tables
from tailaudit.papers.chou2022.bandit import worst_case as bandit
from tailaudit.papers.chou2022.bandit.beta import paper_beta
from tailaudit.papers.chou2022.bandit.dynamic import BanditInstance
from tailaudit.papers.chou2022.bandit.lure import lured
from tailaudit.papers.chou2022.oja import worst_case as oja
from tailaudit.papers.chou2022.sgd import worst_case as sgd
from tailaudit.papers.chou2022.sgd.log_log import running_maxima
from tailaudit.papers.zhang2016.kernel_pca import worst_case as kernel_pca
from tailaudit.pipeline.catalogue import build_dynamic
from tailaudit.simulation.dynamic import SteppedDynamic
from tailaudit.tails.ladder import Ratio
from tailaudit.tightness import Comparison, Forced, WorstCase

COIN = build_dynamic("sgd", "coin", 1, 0.1)
QUICK = Settings(scale="quick")
TWO = Bound("2", event="last")


def table(family, bound=TWO, settings=QUICK, horizon=1, deltas=(0.1,), **fields):
    among = Study(dynamic=family, horizon=horizon, runs=64, deltas=deltas, deep_deltas=[])
    fields = {"compare": lambda winner: Comparison([winner], math.inf)} | fields
    return WorstCase(claim="toy", title="", bound=bound, among=among, **fields).table(settings)


@pytest.mark.parametrize(("delta", "method"), [(0.1, "sample"), (1e-9, "split")])
def test_a_forced_constant_is_below_the_binomial_quantile_and_near_it(delta, method):
    T = 200
    heads = stats.binom.isf(delta / 2, T, 0.5)
    exact = T * (heads / T - 0.5) ** 2
    (row,) = table(COIN, Bound("9/t", event="last"), Settings(), T, [delta]).rows
    (found,) = row.forced
    assert found.method == method
    # One more head changes the quantile by 17% and 5%.
    assert exact * ((heads - 1 - T / 2) / (heads - T / 2)) ** 2 * 0.99 < found.lower <= exact
    assert found.lower <= found.estimate < exact * 1.2


def test_windows_never_overstate_a_uniform_ratio():
    # On `perpendicular`, t X_t = (t - H_t) / (t - 1) rises, and t^0.8 X_t peaks early.
    t = np.arange(20, 401)
    X = (t - np.cumsum(1 / np.arange(1, 401))[19:]) / (t * (t - 1))
    dynamic = build_dynamic("sgd", "perpendicular", 1, 0.1)
    for power in (1, 0.97, 0.8):
        ratio = Ratio(dynamic, lambda t, power=power: t**-power, 20, 400)
        found, exact = ratio.ratios(2, seed=0, name="windows")[0], np.max(X * t**power)
        assert 0.98 * exact < found <= exact


class Scaled(SteppedDynamic):
    def __init__(self, scale):
        self.scale = scale

    def init(self, runs):
        return {"X": np.zeros(runs)}

    def step(self, state, streams, t):
        state["X"] = self.scale * streams.uniform()

    def observe(self, state):
        return state


def test_the_search_finds_a_known_peak_far_below_the_sampling_noise():
    def make(x, n):
        return Scaled(2 - (x - 0.3) ** 2 - abs(n - 2) / 10)

    winner = table(Family(make, x=(0, 1), n=Whole(0, 5)), settings=Settings()).winner
    assert winner.parameters == pytest.approx({"x": 0.3, "n": 2}, abs=0.01)


def test_the_winner_is_the_hardest_for_its_own_bound_among_those_that_are_covered():
    # The scale is s and the shape is sqrt(s), so the hardest is the largest that is allowed.
    family = Family(lambda s, kind: Scaled(s), "s != 16", s=[1, 9, 4, 16, 25], kind="a word")
    bound = Bound("7*root", event="last", given="root < 5 and delta < 0.4")
    found = table(family, bound, deltas=[0.5, 0.1], supplies=lambda own: {"root": own.scale**0.5})
    assert (found.winner.parameters, found.winner.evaluations) == ({"s": 9, "kind": "a word"}, 3)
    (row,) = found.rows
    assert row.delta == 0.1 and 3 * 0.85 < row.hardest.lower < 3 * 0.9


def test_an_instance_is_judged_at_its_own_horizon_unless_that_is_too_long():
    family, bound = Family(Scaled, scale=[2, 3, 5]), Bound("1/t", event="last")
    (row,) = table(family, bound, horizon=4, own_horizon=lambda own: own.scale).rows
    assert row.hardest.horizon == 3 and 9 * 0.85 < row.hardest.lower < 9 * 0.9


@pytest.mark.parametrize(
    ("formula", "constants", "shown", "constant"),
    [
        ("2.5e2/t*(3 + t)", {}, "c/t*(3 + t)", 250),
        ("1 + 2/t", {}, "c*(1 + 2/t)", 1),
        ("log(b/delta)*a/t", {"a": 4, "b": 2}, "log(2/delta)*c/t", 4),
    ],
)
def test_a_table_shows_the_typed_formula_with_c_for_its_constant(
    formula, constants, shown, constant
):
    found = table(Scaled(1), Bound(formula, event="last", constants=constants))
    assert (found.bound, found.paper) == (shown, constant)


@pytest.mark.parametrize(
    ("bound", "cause"),
    [
        (Bound("2/t", event="mean"), "needs a tail bound"),
        (Bound(lambda t, delta: 1 / t, event="last"), "needs a tail bound"),
        (Bound("1 + c/t", event="last", constants={"c": 2}), "needs a tail bound"),
        (Bound("c/t", event="last", constants={"c": None}), "needs a tail bound"),
        (Bound("2*G", event="last"), "needs a value for G"),
        (Bound("2", event="last", given="delta < 0.01"), "found no instance"),
        (Bound("2*log(t)", event="uniform"), "is not positive"),
    ],
)
def test_a_bound_that_can_have_no_table_is_refused(bound, cause):
    with pytest.raises(InputError, match=cause):
        table(Scaled(1), bound, horizon=3)


def test_a_named_instance_must_meet_the_bounds_conditions():
    def compare(winner):
        return Comparison([winner.rival("large", Scaled(5), scale=5)], math.inf)

    with pytest.raises(InputError, match="large does not meet 'scale < 2'"):
        table(Family(Scaled, scale=1), Bound("2", event="last", given="scale < 2"), compare=compare)


@pytest.mark.parametrize("paper", [sgd, oja, bandit])
def test_every_corner_of_every_family_meets_its_assumptions(paper):
    rng, family = np.random.default_rng(0), Family(paper.member, **paper.RANGES)
    for _ in range(40):
        corner = {name: ends[rng.integers(2)] for name, ends in family.ranges.items()}
        assert all(family.build(family.member(corner, 99, 0.1)).instance.assumptions().values())


def test_certified_regret_is_the_papers_34_without_its_factor_root_2():
    line, T = build_dynamic("bandit", "line", 1, 0.1).instance, 10**6
    beta = paper_beta(line, T, 0.1)
    shape = math.sqrt(2 * T * math.log(10)) * math.log(1 + T)
    assert bandit.certified_regret(line, T, beta, beta) / shape == pytest.approx(24, abs=0.001)


def test_the_lures_regret_is_that_of_algorithm_3_written_out():
    T, L_star = 1500, 6.0
    beta, theta = 288 * L_star**2, np.array([L_star, 0])
    regret, offered = lured(2, L_star, beta, T)
    V, estimate, lost = np.eye(2), np.zeros(2), 0
    for x in offered:
        assert x @ x <= 1 + 1e-12
        if x @ estimate + math.sqrt(beta * x @ np.linalg.solve(V, x)) > 0:
            estimate = estimate + np.linalg.solve(V, x) * (x @ (theta - estimate))
            V, lost = V + np.outer(x, x), lost - x @ theta
    assert regret == pytest.approx(lost, rel=1e-10)
    certified = bandit.certified_regret(BanditInstance(np.eye(2), theta), T, beta, 2 * L_star**2)
    assert regret < certified < 2.5 * regret


def test_a_forced_constant_above_the_certified_one_is_an_error():
    forced = Forced(instance="x", method="sample", horizon=1, lower=2, estimate=2.1)
    with pytest.raises(RuntimeError, match="breaks the certified"):
        table(Scaled(1), compare=lambda winner: Comparison([winner, forced], 1.9))


def test_a_whole_table(tmp_path):
    (analysis,) = kernel_pca.analyses(QUICK)
    analysis.compute(tmp_path / "table.json", 1)
    (table,) = read_tables(tmp_path / "table.json")
    # With xi = +-1, Z_T is a mean with weights in proportion to t: about normal, variance 4 / 3T.
    normal = 4 / 3 * stats.chi2.isf(0.1, 1) / (8 + 6 * math.log(14 / 0.1))
    row = next(row for row in table.rows if row.delta == 0.1)
    assert row.forced[1].estimate == pytest.approx(normal, rel=0.15)
    assert row.hardest.lower < normal < row.certified < table.paper
    assert row.certified < row.forced[2].lower < table.proved[0].constant  # T = 2 forces more.


def test_running_maxima_against_a_walk_taken_step_by_step():
    rng, runs = np.random.default_rng(0), 20_000
    horizons, maxima = running_maxima(2, runs, rng)
    walk = np.cumsum(rng.choice([-1, 1], (runs, 10)), axis=1)
    direct = np.max(walk**2 / np.arange(1, 11), axis=1)
    assert horizons.tolist() == [10, 100] and np.all(maxima[:, 1] >= maxima[:, 0])
    assert maxima[:, 0].mean() == pytest.approx(direct.mean(), abs=6 * direct.std() / runs**0.5)
