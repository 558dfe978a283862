"""Studies over families, of means, of bounds that follow the path, and of rates."""

import math
from pathlib import Path

import numpy as np
import pytest
from judging import results_of
from matplotlib.figure import Figure
from scipy.stats import binom, norm

from tailaudit import InputError
from tailaudit.audit.claim import Context
from tailaudit.audit.judge import judge
from tailaudit.audit.result import claim_path
from tailaudit.base.settings import Settings
from tailaudit.base.storage import in_memory
from tailaudit.checks.bounds.space import marks
from tailaudit.checks.verify import verify_result
from tailaudit.pipeline.catalogue import own_folders
from tailaudit.pipeline.jobs import Plan
from tailaudit.pipeline.studies.planning import with_studies
from tailaudit.report.claim_figures import figures_of
from tailaudit.report.text import describe

SETTINGS = Settings(scale="quick")
SOURCE = """
from dataclasses import dataclass
import numpy as np
from tailaudit import Bound, Family, SteppedDynamic, Study

@dataclass
class Coin(SteppedDynamic):
    p: float
    bias: float = 0

    def init(self, runs):
        return dict(heads=np.zeros(runs), mean=np.zeros(runs))

    def step(self, state, streams, t):
        state["heads"] += streams.uniform() < self.p + self.bias
        state["mean"] = state["heads"] / t

    def observe(self, state):
        mean = state["mean"]
        return dict(X=abs(mean - self.p), heads=state["heads"], var=mean * (1 - mean))

@dataclass
class Noise(SteppedDynamic):
    "At each step, afresh, X is scale t^power |Z|, or that times a uniform number."
    scale: float = 1
    power: float = 0
    is_bounded: bool = False

    def init(self, runs):
        return dict(X=np.zeros(runs))

    def step(self, state, streams, t):
        size = streams.uniform() if self.is_bounded else abs(streams.normal())
        state["X"] = self.scale * t**self.power * size

    def observe(self, state):
        return state

STUDY = Study({}, claims=dict(a={}))
"""
COINS = {"dynamic": "Family(Coin, p=(0, 0.5))", "control": "Family(Coin, p=0.2, bias=0.7)"}
HOEFFDING = 'Bound("c*sqrt(log(2/delta)/t)", event="last", constants={"c": 0.75})'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("studies").mkdir()


@pytest.fixture(autouse=True)
def tables():
    """What `judge` computes stays at hand for figures."""
    with in_memory():
        yield


def write(bound, **fields):
    fields = {"horizon": 20, "runs": 2048, "deltas": [0.05], "deep_deltas": []} | COINS | fields
    given = ", ".join(f"{name}={value}" for name, value in fields.items())
    Path("studies/mine.py").write_text(SOURCE.format(given, bound))


def claim():
    return own_folders()[0].offers("claims", SETTINGS)[0][0]


def audit(bound, **fields):
    write(bound, **fields)
    return results_of("studies/mine.py", scale="quick")["a"]


def plan():
    return with_studies(Plan(settings=SETTINGS, jobs={}))


def of_kind(result, kind):
    return [e for e in result.printed.evidence if e.kind == kind]


def verifies(result):
    return all(finding.passed for finding in verify_result(result, claim()))


def is_drawn(result):
    result.write(claim_path(SETTINGS, result.claim))
    figure = Figure()
    figures_of(claim(), SETTINGS)[0].draw(figure)
    return np.isfinite([axes.get_ylim() for axes in figure.axes]).all() and bool(figure.axes)


def chance(p, t, bound):
    heads = np.arange(t + 1)
    return binom.pmf(heads, t, p)[abs(heads / t - p) > bound].sum()


def test_a_failure_confined_to_a_sliver_of_the_range_is_found_and_replayed():
    def bound(p):
        return math.sqrt(2 * p * math.log(40) / 20)

    assert all(chance(p, 20, bound(p)) < 0.05 for p in np.linspace(0.02, 0.5, 500))
    result = audit('Bound("sqrt(2*p*log(2/delta)/T)", event="last")', sure=1, runs=8192)
    found = result.counterexample
    assert (result.printed.verdict, found.T, found.delta, found.step) == ("refuted", 20, 0.05, 20)
    assert chance(found.parameters["p"], 20, bound(found.parameters["p"])) > 0.05
    assert "every instance with p in [0, 0.5]" in result.printed.statement
    assert "would pass" not in result.summary
    assert verifies(result)
    assert is_drawn(result)

    write('Bound("sqrt(2*p*log(2/delta)/T)", event="last")', dynamic="Family(Coin, p=(0.02, 0.5))")
    assert "outside the family" in verify_result(result, claim())[0].detail


def test_a_true_bound_names_its_hardest_instance_and_a_constant_that_it_does_force():
    result = audit(HOEFFDING, sure=1)
    assert (result.printed.verdict, result.counterexample) == ("supported", None)
    test = max((e for e in of_kind(result, "tail") if not e.is_control), key=lambda e: e.forced)
    p, shape = test.parameters["p"], math.sqrt(math.log(40))
    assert max(chance(p, t, test.forced * shape / t**0.5 * 0.999) for t in range(1, 21)) > 0.05
    assert f"The hardest instance is p = {p:g}, which forces c above" in result.summary
    assert "in place of 0.75" in result.summary
    assert "hardest instances that a search found" in result.printed.statement
    assert is_drawn(result)
    assert "refute the bound with c = 0.375" in audit(HOEFFDING, sure=1, control=None).summary


def test_the_search_keeps_to_the_assumption():
    family = 'Family(Coin, p=(0, 0.5), assume="p*T >= 2 and p < 0.3")'
    result = audit('Bound("sqrt(2*p*log(2/delta)/T)", event="last")', sure=1, dynamic=family)
    assert result.printed.verdict == "supported"
    assert all(0.1 <= test.parameters["p"] < 0.3 for test in of_kind(result, "tail"))


def test_a_bound_that_says_nothing_where_it_is_tightest_is_not_called_vacuous():
    family = "Family(lambda s: Noise(s, 0, True), s=(0.1, 1))"
    control = "Family(lambda s: Noise(9), s=1)"
    result = audit('Bound("1.1*s^0.5", event="last")', dynamic=family, control=control, sure=1)
    assert result.printed.verdict == "supported"


@pytest.mark.parametrize(("floor", "verdict"), [(1e-9, "supported"), (1e-3, "refuted")])
def test_an_algorithm_is_built_anew_for_each_horizon_and_each_delta(floor, verdict):
    # Its scale is right for the T and the delta that it is told of, down to a floor.
    scale = f"1 / T / np.sqrt(2 * np.log(2 / max(delta, {floor})))"
    assert 2 * norm.sf(math.sqrt(2 * math.log(2e3))) > 50 * 1e-6
    result = audit(
        'Bound("1/T", event="last")',
        dynamic=f"Family(lambda T, delta: Noise({scale}))",
        control="Noise()",
        horizon=[2, 5],
        deltas=[0.02, 0.1],
        deep_deltas=[1e-6],
    )
    assert result.printed.verdict == verdict
    for test in of_kind(result, "tail")[:4]:
        exact = 2 * norm.sf(math.sqrt(2 * math.log(2 / test.delta)))
        assert test.lower < exact < test.upper < test.delta
    assert "T = 2 and 5" in result.printed.statement
    assert verdict == "supported" or (result.counterexample.delta == 1e-6 and verifies(result))


@pytest.mark.parametrize(
    ("formula", "sure", "verdict"),
    [
        ("0.4*t", '"t"', "supported"),
        ("0.4*t", None, "inconclusive"),
        ("0.301*t", '"t"', "inconclusive"),
        ("0.2*t", None, "refuted"),
        ("2*t", '"t"', "vacuous"),
    ],
)
def test_a_mean_is_refuted_by_runs_alone_and_supported_only_if_bounded(formula, sure, verdict):
    bound = f'Bound("{formula}", event="mean", quantity="heads")'
    # No exact law reaches this horizon, and there are no further runs.
    coins = {"dynamic": "Coin(0.3)", "control": "Coin(0.9)", "horizon": 70, "budget": 0}
    result = audit(bound, sure=sure, **coins)
    test = of_kind(result, "mean")[0]
    assert result.printed.verdict == verdict
    assert test.lower < 0.3 < (test.upper or math.inf)
    assert "E heads_t <=" in result.printed.statement
    assert "delta" not in result.printed.statement + result.summary
    assert verifies(result)
    assert "needed" in describe(result)


def test_a_mean_that_fails_at_one_step_between_checkpoints_is_refuted_there():
    bound = 'Bound("min(t, 1 + 99*abs(t - 71))", event="mean", quantity="heads")'
    result = audit(bound, dynamic="Coin(0.3)", control=None, horizon=100, runs=256)
    assert result.counterexample.step == 71
    assert is_drawn(result)


def test_a_bound_that_follows_the_path_is_judged_at_every_step():
    # Until the first head the variance seems 0, and the error p exceeds 1/t from t = 34 on.
    wald = 'Bound("c*sqrt(var/t) + 1/t", event="uniform", constants={"c": 9})'
    result = audit(wald, dynamic="Coin(0.03)", control=None, horizon=40)
    (test,) = of_kind(result, "tail")
    assert result.counterexample.step == 34
    assert test.lower < 0.97**34 < test.upper
    assert "X is 0.03 at t = 34, where the bound is 0.02941" in result.summary
    assert is_drawn(result)
    # Maurer and Pontil's inequality, for both sides.
    true = "sqrt(2*var*log(4/delta)/(t - 1)) + 7*log(4/delta)/(3*(t - 1))"
    bound = f'Bound("{true}", event="last", first_step=2)'
    result = audit(bound, dynamic="Coin(0.3)", control="Coin(0, 1)", horizon=40, sure=1)
    assert result.printed.verdict == "supported"


@pytest.mark.parametrize(("constant", "verdict"), [(0.25, "inconclusive"), (0.75, "refuted")])
def test_a_larger_constant_can_tighten_a_bound(constant, verdict):
    # X is uniform on (0, 1), and the bound 1.5 - c.
    bound = f'Bound("1.5 - c", event="last", constants={{"c": {constant}}})'
    result = audit(bound, dynamic="Noise(1, 0, True)", control=None, horizon=2)
    assert result.printed.verdict == verdict


RATE = {"control": "Noise(1, 1)", "horizon": [2, 20, 200], "runs": 4096}


def test_a_true_rate_is_supported_with_its_constant_and_its_blind_spot():
    bound = 'Bound("C*sqrt(log(2/delta)/T)", event="last", constants={"C": None})'
    result = audit(bound, dynamic="Noise(3, -0.5)", **RATE)
    assert result.printed.verdict == "supported"
    for row in of_kind(result, "growth")[0].needed:
        assert row.lower < 3 * norm.isf(0.025) / math.sqrt(math.log(40)) < row.upper
    assert "could not have been seen" in result.summary
    assert is_drawn(result)
    alone = audit(bound, dynamic="Noise(3, -0.5)", **RATE | {"control": None})
    assert alone.printed.verdict == "supported" and "faster by T^0.5" in alone.summary
    loose = {"control": None, "dynamic": "Noise(3, -1)"}
    assert audit(bound, **RATE | loose).printed.verdict == "inconclusive"
    for changes in ({"control": "Noise(9, -0.5)"}, {"horizon": [20, 200]}):
        undecided = audit(bound, dynamic="Noise(3, -0.5)", **RATE | changes)
        assert undecided.printed.verdict == "inconclusive"


@pytest.mark.parametrize(
    ("formula", "event", "fields", "variable", "exponent"),
    [
        ("C/T", "last", {}, "T", 0.5),
        # The first step needs so much that the largest constant is the same at every horizon.
        ("C*min(t^9/99, 1/t)", "uniform", {}, "t", 0.5),
        ("C/sqrt(T)", "last", {"dynamic": "Family(Noise, scale=[2, 8], power=-0.5)"}, "scale", 1),
        ("C/T", "mean", {"dynamic": "Noise(1, -0.5, True)", "sure": '"t^-0.5"'}, "T", 0.5),
    ],
)
def test_a_false_rate_is_never_refuted_and_its_growth_is_measured(
    formula, event, fields, variable, exponent
):
    bound = f'Bound("{formula}", event="{event}", constants={{"C": None}})'
    result = audit(bound, **RATE | {"dynamic": "Noise(1, -0.5)"} | fields)
    assert (result.printed.verdict, result.counterexample) == ("inconclusive", None)
    trend = next(t for t in of_kind(result, "growth")[0].trends if t.variable == variable)
    assert 0.7 * exponent < trend.lower < exponent < trend.upper
    assert f"grows like {variable}^{round(trend.exponent, 2):g}" in result.summary


@pytest.mark.parametrize(("power", "verdict"), [(0.5, "supported"), (0.01, "inconclusive")])
def test_a_wrong_rate_in_delta_is_seen_deep_in_the_tail(power, verdict):
    bound = f'Bound("C*log(1/delta)^{power}", event="last", constants={{"C": None}})'
    fields = RATE | {"horizon": 100, "deep_deltas": [1e-4, 1e-8]}
    # Splitting needs a process that builds its tail up over the steps.
    walk = """type("Walk", (Noise,), dict(step=lambda self, s, streams, t: s.update(
        X=s["X"] * (1 - 1 / t) ** 0.5 + streams.normal() / t**0.5)))()"""
    result = audit(bound, dynamic=walk, **fields)
    assert result.printed.verdict == verdict
    assert ("grows like log(1/delta)^0." in result.summary) == (verdict == "inconclusive")


def test_growth_that_is_likely_but_not_sure_withholds_support():
    # The factor 1.1 between the two scales is within the limits, and its exponent is 1.
    bound = 'Bound("C/sqrt(T)", event="last", constants={"C": None})'
    family = "Family(Noise, scale=[2, 2.2], power=-0.5)"
    result = audit(bound, dynamic=family, **RATE)
    assert result.printed.verdict == "inconclusive"
    assert "seems to grow like scale^1 " in result.summary


def test_an_edit_to_a_bound_reruns_only_what_rests_on_it():
    def steps_changed(bound):
        write(f"{bound}, b={other}", deep_deltas=[1e-4])
        new = [job for key, job in plan().jobs.items() if job != before.jobs.get(key)]
        assert not any("mine-b" in job.name for job in new)
        return {job.step for job in new}

    other = 'Bound("1/t", event="mean")'
    write(f"{HOEFFDING}, b={other}", deep_deltas=[1e-4])
    before = plan()
    assert steps_changed(HOEFFDING.replace("0.75", "0.9")) & {"analyse", "verdict"} == {"verdict"}
    assert "analyse" in steps_changed(HOEFFDING.replace("2/delta", "3/delta"))

    write(HOEFFDING, dynamic="Coin(0.3)", control="Coin(0.9)")
    before = plan()
    write('Bound("9/t^0.4", event="uniform")', dynamic="Coin(0.3)", control="Coin(0.9)")
    assert plan().of("simulate") == before.of("simulate") != []


def test_another_constant_that_passes_takes_no_step(monkeypatch):
    fields = {"dynamic": "Family(Coin, p=0.5)", "sure": 1, "deep_deltas": [1e-3]}
    audit(HOEFFDING, **fields)
    monkeypatch.setattr("tailaudit.checks.bounds.guard.Guarded.advance", None)
    write(HOEFFDING.replace("0.75", "0.8"), **fields)
    result = judge(claim(), Context(SETTINGS, {}))
    assert result.printed.verdict == "supported"
    assert "Splitting found no failure at delta = 0.001" in result.summary


def test_a_dynamic_that_reads_its_bound_is_simulated_again_with_it():
    fields = {
        "dynamic": 'Coin((b := Bound("c", event="last", constants={"c": 0.3})).constants["c"])'
    }
    write("b", control=None, **fields)
    before = plan().of("simulate")
    write("b", control=None, dynamic=fields["dynamic"].replace("0.3", "0.4"))
    assert plan().of("simulate") != before


@pytest.mark.parametrize(
    ("bound", "fields", "message"),
    [
        (HOEFFDING, {"dynamic": "Family(Coin, p=[])"}, "the family is empty: p lists no value"),
        (HOEFFDING, {"dynamic": "Family(Coin, p=(1, 0))"}, "the family is empty"),
        (HOEFFDING, {"dynamic": "Family(Coin, p=(0, 1, 2))"}, "is no range"),
        (HOEFFDING, {"dynamic": "Family(Coin, q=1)"}, "do not fit its function"),
        (HOEFFDING, {"dynamic": "Family(Coin(1))"}, "a class or a function"),
        (HOEFFDING, {"dynamic": "Family(lambda: 3)"}, "must return a dynamic"),
        (HOEFFDING, {"dynamic": 'Family(Coin, "p > 2", p=(0, 1))'}, "meets the assumption 'p > 2'"),
        (HOEFFDING, {"dynamic": 'Family(Coin, "q > 2", p=(0, 1))'}, "'q' is not a variable"),
        (HOEFFDING, {"dynamic": 'Family(Coin, "p", p=(0, 1))'}, "write comparisons"),
        (HOEFFDING, {"dynamic": "Family(lambda p: Coin(1 / p), p=0)"}, "(on the instance p = 0)"),
        (HOEFFDING, {"dynamic": "Family(Coin, p=[*range(2000)])"}, "2,000 combinations"),
        (HOEFFDING, {"horizon": 1e8}, "core-hours to search"),
        (HOEFFDING, {"horizon": []}, "horizon lists no"),
        (HOEFFDING, {"sure": {"Y": 1}}, "the quantity of no claim"),
        ('Bound("n/t", event="last")', {}, "the variables are t, T, delta, p, X, heads, var"),
        ('Bound("p/t", event="last")', {"control": "Coin(1)"}, "control must be a Family"),
        ('Bound("var", event="mean")', {}, "differs from run to run"),
        ('Bound("1", event="last", quantity="Y")', {}, 'must return {"Y": values}'),
        ('Bound("1/t", event="last", constants={"c": 1})', {}, "'c' is no constant"),
        ('Bound("p/t", event="last", constants={"p": 1})', {}, "both a constant and a parameter"),
        ('Bound("t^C", event="last", constants={"C": None})', {}, "must multiply the formula"),
    ],
)
def test_a_mistake_gets_one_line(bound, fields, message):
    write(bound, **fields)
    with pytest.raises(InputError) as caught:
        plan()
    assert str(caught.value).startswith("studies/mine.py")
    assert message in str(caught.value)
    assert "\n" not in str(caught.value)


def test_a_mean_of_a_quantity_that_is_negative_is_refused():
    with pytest.raises(InputError, match="needs a quantity that is never negative"):
        audit('Bound("1", event="mean")', dynamic="Noise(-1)", control=None)


@pytest.mark.parametrize(
    ("ends", "wanted"),
    [
        ((0, 1), [0, 1e-6, 0.01, 0.5, 0.999, 1]),
        ((1e-8, 1), [1e-8, 1e-7, 1e-4]),
        ((-1, 1), [-1, -1e-3, 0, 1e-3]),
    ],
)
def test_a_range_is_marked_at_its_ends_and_its_small_decades(ends, wanted):
    assert set(wanted) <= set(marks(*map(float, ends)))


def test_the_version_is_the_projects(tailaudit):
    outcome = tailaudit("--version")
    project = (Path(__file__).parents[2] / "pyproject.toml").read_text()
    assert outcome.status == 0
    assert f'version = "{outcome.out.removeprefix("tailaudit ").strip()}"' in project


# X exceeds x >= scale with chance (x / scale)^-power, afresh at each step.
PARETO = """type("Pareto", (Noise,), dict(step=lambda self, s, streams, t: s.update(
    X=self.scale * (1 - streams.uniform()) ** (-1 / self.power))))"""


def test_the_heaviest_instance_is_forced_though_another_is_the_hardest_when_sampled():
    def needs(power, delta):
        return power**2 / 100 * delta ** (-1 / power) / math.log(1 / delta)

    assert needs(3, 0.05) < needs(20, 0.05) < 2 < needs(3, 1e-9) and needs(20, 1e-9) < 2
    result = audit(
        'Bound("2*log(1/delta)*T/T", event="last")',
        dynamic=f"Family(lambda power: {PARETO}(power**2 / 100, power), power=(3, 20))",
        control="Noise(1000)",
        deep_deltas=[1e-9],
    )
    split, forced = of_kind(result, "deep tail")
    assert (split.parameters, forced.parameters) == ({"power": 20}, {"power": 3})
    assert 1e-9 < forced.lower < (0.09 / (2 * math.log(1e9))) ** 3 < forced.upper
    assert result.counterexample.parameters == {"power": 3} and verifies(result)


def test_a_rate_in_log_delta_grows_under_heavy_tails():
    bound = 'Bound("C*log(1/delta)", event="last", constants={"C": None})'
    result = audit(bound, dynamic=f"{PARETO}(1, 3)", **RATE, deep_deltas=[1e-8])
    (deep,) = [row for row in of_kind(result, "growth")[0].needed if row.delta == 1e-8]
    exact = 1e-8 ** (-1 / 3) / math.log(1e8)
    assert 0.01 ** (-1 / 3) / math.log(100) < deep.lower < exact
    assert result.printed.verdict == "inconclusive" and "grows like log(1/delta)" in result.summary


def test_the_manuals_example_gets_the_verdicts_that_the_page_gives():
    page = (Path(__file__).parents[2] / "docs/studies.md").read_text()
    Path("studies/mine.py").write_text(page.split("```python\n")[1].partition("```")[0])
    results = results_of("studies/mine.py", scale="quick")
    for names, verb, verdict in [
        (["hoeffding", "empirical", "mean"], "come out", "supported"),
        (["normal"], "is", "refuted"),
        (["rate"], "is", "inconclusive"),
    ]:
        assert f"`{names[-1]}` {verb} `{verdict}`" in page
        assert [results[name].printed.verdict for name in names] == [verdict] * len(names)


@pytest.mark.parametrize(
    ("formula", "verdict"),
    [("3", "supported"), ("0.1*30*T/T", "supported"), ("2.9999999999", "inconclusive")],
)
def test_a_count_may_equal_its_bound(formula, verdict):
    # Three heads in three tosses have chance 1/8, which is above delta.
    bound = f'Bound("{formula}", event="last", quantity="heads")'
    result = audit(bound, dynamic="Coin(0.5)", control=DOUBLE_HEADS, horizon=3)
    assert result.printed.verdict == verdict


DOUBLE_HEADS = """type("Twice", (Coin,), dict(step=lambda self, s, streams, t: s.update(
    heads=s["heads"] + 2)))(1)"""


# The sign of theta is guessed from one normal number, whose mean is 20 theta.
GUESS = """type("Guess", (Noise,), dict(step=lambda self, s, streams, t: s.update(
    X=abs(self.scale) * (20 * abs(self.scale) + streams.normal() < 0))))"""


@pytest.mark.parametrize("ends", [(-5, 5), (-3, 0.01), (-0.02, 7)])
def test_a_failure_just_short_of_a_cliff_near_zero_is_found(ends):
    result = audit(
        'Bound("0.085", event="last")',
        dynamic=f"Family({GUESS}, scale={ends})",
        control="Noise(9)",
        horizon=1,
        runs=16384,
        deltas=[0.01],
    )
    theta = abs(result.counterexample.parameters["scale"])
    assert theta > 0.085 and norm.sf(20 * theta) > 0.01


def rate_over(scale, parameters):
    bound = 'Bound("C/sqrt(T)", event="last", constants={"C": None})'
    family = f"Family(lambda x: Noise({scale}, -0.5), {parameters})"
    return audit(bound, dynamic=family, **RATE | {"horizon": [1, 10, 100]})


@pytest.mark.parametrize(
    ("scale", "parameters", "variable", "exponent"),
    [
        ("x**-2", "x=(0.001, 1)", "(1/x)", 2),
        ("x**-0.5", 'x=(0, 1), assume="x > 0"', "(1/x)", 0.5),
        ("x", "x=(1, 100)", "x", 1),
        ("-x", "x=[-100, -10, -1]", "|x|", 1),
        ("1/(1 - x)", "x=[0.9, 0.99, 0.999]", "(1/(1 - x))", 1),
        ("1/(1 - x)", "x=(0, 0.99)", "(1/(1 - x))", 1),
        ("1/(x - 1)", "x=[1.001, 1.1, 2]", "(1/(x - 1))", 1),
        ("1/(0.3 - x)", 'x=(0, 1), assume="x < 0.3"', "(1/(0.3 - x))", 1),
        ("1/abs(x)", 'x=(-1, 1), assume="abs(x) >= 0.001"', "(1/|x|)", 1),
        ("1/(1 - 2*x)", "x=[0.3, 0.4, 0.45, 0.475]", "(1/(0.5 - x))", 1),
        ("1/(1 - 3*x)", "x=[0.3, 0.333]", "(1/(0.333333333333 - x))", 1),
        ("1/(0.45 - x)", "x=[0.4, 0.44, 0.448]", "(1/(0.45 - x))", 1),
        ("1/(2 - x)", "x=[1.9, 1.99]", "(1/(2 - x))", 1),
    ],
)
def test_a_rate_is_followed_to_the_ends_of_ranges_and_lists(scale, parameters, variable, exponent):
    result = rate_over(scale, parameters)
    trend = next(t for t in of_kind(result, "growth")[0].trends if t.variable == variable)
    assert result.printed.verdict == "inconclusive"
    assert 0.2 < trend.lower < exponent < trend.upper
    assert f"like {variable}^" in result.summary
    assert is_drawn(result)


@pytest.mark.parametrize(
    ("scale", "parameters"),
    [
        ("x", "x=(0, 1)"),
        ("(x*(1 - x))**0.5", "x=[0.01, 0.1, 0.5]"),
        ("1/x", "x=(1, 50)"),
        ("1/x", "x=[1, 2, 4]"),
        ("1 - x*x", "x=(-1, 1)"),
    ],
)
def test_a_constant_that_is_largest_at_an_ordinary_end_is_supported(scale, parameters):
    assert rate_over(scale, parameters).printed.verdict == "supported"


def test_a_logarithm_in_a_listed_parameter_is_growth():
    result = rate_over("np.log(x)", "x=[100, 10**4, 10**6]")
    assert result.printed.verdict == "inconclusive"
    assert "grows without levelling off" in result.summary
