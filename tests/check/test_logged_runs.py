"""`tailaudit check` on logs whose violations are planted, so that every count is known."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

T = 10


def table(runs=200):
    """Run r is (1/4 + r/4000) / t: always under the bound 1/t."""
    run, t = np.repeat(np.arange(runs), T), np.tile(np.arange(1, T + 1), runs)
    return pd.DataFrame({"run": run, "t": t, "value": (0.25 + run / 4000) / t})


def planted(runs, t, value, total=200):
    log = table(total)
    log.loc[log.run.isin(runs) & (log.t == t), "value"] = value
    return log


@pytest.fixture
def call(tailaudit, tmp_path):
    def call(log, *options, bound="1/t", event="uniform", delta=0.1):
        path = tmp_path / "runs.csv"
        if isinstance(log, pd.DataFrame):
            log.to_csv(path, index=False, na_rep="nan")
        elif isinstance(log, str):
            path.write_bytes(log.encode())
        else:
            path = log
        return tailaudit(
            "check", path, "--bound", bound, "--delta", delta, "--event", event, *options
        )

    return call


@pytest.fixture
def check(call):
    def check(log, *options, **claim):
        done = call(log, "--json", *options, **claim)
        found = json.loads(done.out)
        assert done.status == {"supported": 0, "refuted": 1}.get(found["verdict"], 3)
        return found

    return check


def test_132_clean_runs_support_and_131_do_not(check):
    enough, few = check(table(132)), check(table(131))
    assert (enough["verdict"], few["verdict"]) == ("supported", "inconclusive")
    assert (enough["violations"], enough["lower"], few["runs_needed"]) == (0, 0, 132)
    assert enough["upper"] == pytest.approx(1 - 1e-6 ** (1 / 132))
    assert any("--sure" in text for text in enough["not_checked"])
    assert check(table(29), "--alpha", 0.05)["verdict"] == "supported"  # 0.9^29 = 0.047
    assert check(table(28), "--alpha", 0.05)["verdict"] == "inconclusive"


def test_a_crossing_at_one_early_step_refutes_only_an_event_that_holds_it(check):
    log = planted(range(100, 160), t=3, value=0.34)
    found = check(log)
    assert (found["verdict"], found["runs"], found["violations"]) == ("refuted", 200, 60)
    assert found["violating_runs"] == list(range(100, 160))
    assert binom.sf(59, 200, found["lower"]) == pytest.approx(1e-6)
    assert binom.cdf(60, 200, found["upper"]) == pytest.approx(1e-6)
    assert check(log, "--from", 3)["verdict"] == "refuted"
    assert check(log, "--from", 4)["verdict"] == "supported"
    assert check(log, event="last")["verdict"] == "supported"
    assert check(log, "--horizon", 3, event="last")["verdict"] == "refuted"


def test_the_smallest_factor_passes_and_nothing_smaller_does(check):
    allowed = int(np.flatnonzero(binom.cdf(np.arange(200), 200, 0.1) < 1e-6)[-1])
    factor = check(table())["smallest_factor"]
    assert factor == pytest.approx(0.25 + (199 - allowed) / 4000, rel=1e-5)
    assert check(table(), "--param", f"c={factor}", bound="c/t")["verdict"] == "supported"
    assert check(table(), bound=f"{factor * 0.9999}/t")["verdict"] == "inconclusive"


def test_capital_t_is_the_horizon(check):
    assert check(table(), bound="T*delta/t") | {"bound": "1/t"} == check(table())


def test_formats_names_and_row_order_do_not_matter(check, tmp_path):
    log = planted([7, 150], t=5, value=2.5)
    shuffled = log.sample(frac=1, random_state=0)
    np.save(tmp_path / "runs.npy", log.value.to_numpy().reshape(-1, T))
    shuffled.to_parquet(tmp_path / "runs.parquet")
    renamed = shuffled.rename(columns={"run": "seed", "t": "step", "value": "loss"})
    saved = "\ufeffLog\r\n\r\n" + log.to_csv(sep=";", decimal=",", lineterminator="\r\n")
    expected = check(log)
    assert expected["violating_runs"] == [7, 150]
    for found in (
        check(shuffled.astype(float)),
        check(tmp_path / "runs.npy"),
        check(tmp_path / "runs.parquet"),
        check(saved),
        check(renamed, "--run-column", "seed", "--t-column", "step", "--value-column", "loss"),
    ):
        assert found | {"notes": [], "read": ""} == expected | {"notes": [], "read": ""}
    assert check(log.assign(run="r" + log.run.astype(str)))["violating_runs"] == ["r150", "r7"]


def _faulty(fault):
    log = table()
    bad = log.run < 80
    return {
        "not_finite": planted(range(80), t=4, value=np.nan),
        "cut_short": log[~(bad & (log.t > 7))],
        "repeated": pd.concat([log, log[bad & (log.t == 4)].assign(value=99.0)]),
        "steps_not_logged": log[~(bad & (log.t == 4))],
        "too_close_to_call": planted(range(80), t=4, value=0.25),
    }[fault]


@pytest.mark.parametrize(
    ("fault", "last", "logged_only"),
    [
        ("not_finite", "inconclusive", "inconclusive"),
        ("cut_short", "inconclusive", "inconclusive"),
        ("repeated", "inconclusive", "inconclusive"),
        ("steps_not_logged", "supported", "supported"),
        ("too_close_to_call", "supported", "inconclusive"),
    ],
)
def test_a_doubtful_run_neither_passes_nor_refutes(check, fault, last, logged_only):
    found = check(_faulty(fault))
    assert (found["verdict"], found["violations"]) == ("inconclusive", 0)
    assert found["doubts"] == {fault: list(range(80))}
    assert (found["possible_violations"], found["runs_needed"]) == (80, None)
    assert check(_faulty(fault), event="last")["verdict"] == last
    assert check(_faulty(fault), "--logged-only")["verdict"] == logged_only


@pytest.mark.parametrize("value", [np.inf, -np.inf, np.nan])
def test_one_broken_run_costs_as_much_as_a_violation(check, value):
    found = check(planted([5], t=T, value=value, total=132))
    assert (found["verdict"], found["doubts"]) == ("inconclusive", {"not_finite": [5]})


def test_sparse_logs_can_refute_and_pass_only_as_logged(check, call):
    sparse = table().assign(t=lambda log: log.t * 10**11)
    assert check(sparse, bound="1e11/t")["verdict"] == "inconclusive"
    assert check(sparse, bound="1e10/t")["verdict"] == "refuted"
    assert call(sparse, "--logged-only", bound="1e11/t").status == 0
    assert "logged steps only" in call(sparse, "--logged-only", bound="1e11/t").out


def test_a_log_written_twice_still_refutes(check):
    found = check(pd.concat([table(), table()]), bound="0.1/t")
    assert (found["verdict"], found["runs"]) == ("refuted", 200)


def test_step_zero_is_judged_only_on_request(check):
    log = pd.concat([table(), table().query("t == 1").assign(t=0, value=50.0)])
    assert check(log, bound="2/(t+1)")["verdict"] == "supported"
    assert check(log, "--from", 0, bound="2/(t+1)")["verdict"] == "refuted"


def test_a_bound_above_what_holds_surely_is_vacuous(check):
    found = check(table(), "--sure", 1, bound="50.5/t")
    assert (found["verdict"], found["informative_from"]) == ("vacuous", 51)
    assert check(table(), "--sure", 1, bound="9/t")["verdict"] == "supported"
    assert any("may be vacuous" in note for note in check(table(), bound="50/t")["notes"])


def test_runs_too_few_to_refute_anything_do_not_support(check):
    # At delta = 0.9 the upper limit of 20 clean runs is 0.5, but 20 violations would not refute.
    found = check(table(20), delta=0.9)
    assert (found["verdict"], found["control_refuted"]) == ("inconclusive", False)
    assert check(table(found["runs_needed"]), delta=0.9)["verdict"] == "supported"


def test_negative_values(check):
    found = check(table().assign(value=-2.0), "--allow-copies", bound="-1")
    assert (found["verdict"], found["smallest_factor"]) == ("supported", None)


def test_the_figure_is_drawn_with_violating_and_broken_runs(call, tmp_path):
    log = planted(range(60), t=3, value=2)
    log.loc[log.run == 199, "value"] = np.nan
    assert call(log, "--figure", tmp_path / "a.png").status == 1
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


ONE_RUN = "run,t,value\n1,1,0.5\n1,2,0.1\n"


@pytest.mark.parametrize(
    ("log", "options", "message"),
    [
        (ONE_RUN, ["--bound", "9**9**9"], "too large"),
        (ONE_RUN, ["--bound", "__import__('os')"], "cannot use the formula"),
        (ONE_RUN, ["--bound", "c/t"], "'c' is not a variable"),
        (ONE_RUN, ["--bound", "log(log(t))"], "at t = 1; start later with --from 2"),
        (ONE_RUN, ["--param", "c=x"], "not NAME=NUMBER"),
        (ONE_RUN, ["--param", "t=1"], "already has a value"),
        (ONE_RUN, ["--sure", "0.2"], "does not hold: run 1 has 0.5 at t = 1"),
        (ONE_RUN, ["--from", "3"], "past the last step"),
        (ONE_RUN, ["--horizon", "1e30"], "past the last step"),
        (ONE_RUN, ["--alpha", "0.95"], "--alpha"),
        (ONE_RUN, ["--delta", "1"], "--delta"),
        (ONE_RUN, ["--figure", "a.gif"], ".png or .pdf"),
        (ONE_RUN, ["--dynamic", "sgd"], "either"),
        (ONE_RUN, ["--value-column", "t"], "three different"),
        ("seed,trial,t,value\n1,1,1,0.5\n", [], "--run-column"),
        (ONE_RUN + "1,2.5,0\n", [], "line 4, column 't': '2.5' is not a step"),
        (ONE_RUN + ",3,0\n", [], "line 4, column 'run': the run is missing"),
        (ONE_RUN + "1,3,diverged\n", [], "line 4, column 'value': 'diverged'"),
    ],
)
def test_bad_input_gets_one_line(call, log, options, message):
    done = call(log, *options)
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert message in done.err


@pytest.mark.parametrize(("bound", "factor"), [(3, 1), (6, 0.5)])
def test_a_count_that_equals_its_bound_needs_no_larger_factor(check, bound, factor):
    found = check(table().assign(value=3), "--allow-copies", bound=bound)
    assert (found["verdict"], found["smallest_factor"]) == ("supported", factor)


def test_a_step_that_is_judged_apart_needs_every_run(check):
    # Half of the runs log the odd steps and half the even ones, so no step has them all.
    log = table().query("t == 10 or (run + t) % 2 == 0")
    assert check(log, "--logged-only")["verdict"] == "supported"
    assert check(log, "--logged-only", event="each")["verdict"] == "inconclusive"
    even = table().query("t % 2 == 0")
    assert check(even, event="each")["verdict"] == "inconclusive"
    assert check(even, "--logged-only", event="each")["verdict"] == "supported"


def test_one_doubtful_run_keeps_a_bound_from_holding_always(tailaudit, tmp_path):
    planted([5], t=3, value=np.nan).to_csv(tmp_path / "runs.csv", index=False, na_rep="nan")
    claim = "check", tmp_path / "runs.csv", "--bound", "1/t", "--event", "always"
    assert "inconclusive: 1 of 200 runs may have diverged" in tailaudit(*claim).out
    assert tailaudit(*claim, "--from", 4).status == 0
    assert "takes no --delta" in tailaudit(*claim, "--delta", 0.1).err


@pytest.mark.parametrize("other", [np.inf, -np.inf, np.nan])
def test_a_crossing_that_is_logged_again_as_not_finite_does_not_refute(check, other):
    again = planted([5], t=3, value=other).query("run == 5 and t == 3")
    found = check(pd.concat([planted([5], t=3, value=2), again]))
    assert (found["violations"], found["doubts"]) == (0, {"not_finite": [5], "repeated": [5]})


def test_runs_with_steps_of_their_own_are_judged_at_once_and_refused_apart(call):
    run = np.arange(50_000)
    log = pd.DataFrame({"run": run, "t": run + 1, "value": 2 + run})
    assert call(log, bound="1").status == 1
    assert "runs x steps to judge apart than the limit" in call(log, event="each").err
