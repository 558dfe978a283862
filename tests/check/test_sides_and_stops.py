"""`check --side lower` and `--stop`, on logs whose crossings are planted."""

import json

import numpy as np
import pandas as pd
import pytest

RUNS, T = 400, 10


def rewards():
    """Run r earns between t and 2 t, by a fixed shuffle."""
    run, t = np.repeat(np.arange(RUNS), T), np.tile(np.arange(1, T + 1), RUNS)
    share = (np.random.default_rng(0).permutation(RUNS) + 0.5) / RUNS
    return pd.DataFrame({"run": run, "t": t, "value": t * (1 + share[run])})


def episodes(wrong=0, endless=0, after=True):
    """Run r stops at 1 + r % 8. Until then, and `after` it, its error is large."""
    log = rewards()
    stop = np.where(log.run >= RUNS - endless, 99, 1 + log.run % 8)
    is_right = (log.t == stop) & (log.run >= wrong)
    noise = np.random.default_rng(1).random(len(log))
    log = log.assign(value=np.where(is_right, 0, 5) + noise, done=1 * (log.t >= stop))
    return log[(log.t <= stop) | after]


@pytest.fixture
def call(tailaudit, tmp_path):
    def call(log, bound, *options, event="last"):
        log.to_csv(path := tmp_path / "runs.csv", index=False)
        delta = ["--delta", 0.1] * (event not in ("mean", "always"))
        return tailaudit("check", path, f"--bound={bound}", "--event", event, *delta, *options)

    return call


@pytest.fixture
def check(call):
    return lambda *given, **event: json.loads(call(*given, "--json", **event).out)


@pytest.mark.parametrize("event", ["last", "each", "uniform"])
@pytest.mark.parametrize(("c", "verdict"), [(1.01, "supported"), (1.3, "refuted")])
def test_a_lower_tail(check, event, c, verdict):
    found = check(rewards(), f"{c}*t", "--side", "lower", event=event)
    assert (found["verdict"], found["violations"]) == (verdict, round((c - 1) * RUNS))
    assert found["smallest_factor"] is None and 1.02 < c * found["largest_factor"] < 1.1
    again = check(rewards(), f"{found['largest_factor']}*{c}*t", "--side", "lower", event=event)
    assert again["verdict"] == "supported"


def test_a_lower_bound_counts_as_the_mirrored_upper_one(check):
    log = rewards()
    upper = check(log, "1.93*t", event="uniform")
    lower = check(log.assign(value=-log.value), "-1.93*t", "--side", "lower", event="uniform")
    for key in ("verdict", "violating_runs", "lower", "upper", "smallest_factor"):
        assert lower[key] == upper[key]


@pytest.mark.parametrize(
    ("bound", "options", "verdict"),
    [
        ("1.2*t", ["--sure", "2*t"], "supported"),
        ("1.8*t", ["--sure", "2*t"], "refuted"),
        ("1.8*t", [], "inconclusive"),
        ("0.5*t", ["--sure", "2*t", "--least", "t"], "vacuous"),
    ],
)
def test_a_lower_mean(check, bound, options, verdict):
    assert check(rewards(), bound, "--side", "lower", *options, event="mean")["verdict"] == verdict


def test_a_missing_reward_never_supports(check):
    log = rewards()
    log.loc[(log.run < 60) & (log.t == 5), "value"] = np.inf
    found = check(log, "t", "--side", "lower", event="uniform")
    assert (found["verdict"], found["possible_violations"]) == ("inconclusive", 60)


def test_what_holds_surely_is_checked_on_both_sides(call):
    assert "goes in --least" in call(rewards(), "t", "--side", "lower", "--sure", 0).err
    assert "--least '2*t' does not hold" in call(rewards(), "t", "--least", "2*t").err


@pytest.mark.parametrize("after", [True, False])
@pytest.mark.parametrize(
    ("wrong", "endless", "verdict"),
    [(3, 2, "supported"), (99, 2, "refuted"), (0, 99, "inconclusive")],
)
def test_a_run_is_judged_where_it_stops(check, after, wrong, endless, verdict):
    found = check(episodes(wrong, endless, after), "1", "--stop", "done")
    assert (found["verdict"], found["violating_runs"]) == (verdict, list(range(wrong)))
    assert found["doubts"] == {"not_stopped": list(range(RUNS - endless, RUNS))}


def test_a_stop_may_be_written_as_true_and_false(check):
    log = episodes(3)
    assert check(log.assign(done=log.done > 0), "1", "--stop", "done")["violations"] == 3


def test_the_bound_is_taken_at_each_runs_own_stop(check):
    found = check(episodes(wrong=RUNS), "4.5 + 2*(t - 1)", "--stop", "done")
    assert found["violating_runs"] == list(range(0, RUNS, 8))


def test_a_run_still_going_past_a_bound_on_its_time_has_crossed(check):
    options = "--stop", "done", "--value-column", "t", "--allow-copies"
    found = check(episodes(endless=104), "8", *options)
    assert (found["verdict"], found["violations"], found["doubts"]) == ("refuted", 104, {})
    assert check(episodes(endless=104), "11", *options)["verdict"] == "inconclusive"


def test_a_mean_at_the_stop(check):
    options = "--stop", "done", "--sure", 6
    assert check(episodes(), "1", *options, event="mean")["verdict"] == "supported"
    assert check(episodes(endless=99), "1", *options, event="mean")["verdict"] == "inconclusive"
    assert check(episodes(), "0.2", *options, event="mean")["verdict"] == "refuted"


def test_a_stop_that_is_no_column_is_named(call):
    done = call(episodes(), "1", "--stop", "over")
    assert done.status == 2 and "'over'" in done.err and "--value-column" not in done.err


def test_the_steps_may_be_formulas(check):
    options = "--from", "log(1/delta)", "--horizon", "n/2", "--param", "n=15"
    found = check(rewards(), "2*t", *options, event="uniform")
    assert (found["from"], found["horizon"]) == (3, 8)


def test_one_row_for_each_run_shows_no_count(check):
    run = np.arange(RUNS)
    log = pd.DataFrame({"run": run, "t": 1 + run % 50, "value": 1, "done": run % 2})
    options = "--stop", "done", "--allow-copies", "--value-column"
    assert check(log, "1", *options, "value", "--side", "lower")["verdict"] == "inconclusive"
    assert check(log.assign(done=1), "49", *options, "t")["verdict"] == "supported"


@pytest.mark.parametrize(
    ("bound", "options", "verdict"),
    [
        (70, [], "inconclusive"),
        (90, ["--side", "lower"], "inconclusive"),
        (40, [], "refuted"),
        (100, [], "supported"),
        (70, ["--logged-only"], "refuted"),
    ],
)
def test_a_stop_may_lie_anywhere_in_a_gap_of_the_log(check, bound, options, verdict):
    t = np.tile([1, 50, 100, 150], RUNS)
    log = pd.DataFrame({"run": np.repeat(np.arange(RUNS), 4), "t": t, "done": 1 * (t > 55)})
    found = check(log, bound, "--stop", "done", "--value-column", "t", "--allow-copies", *options)
    assert found["verdict"] == verdict


def test_a_sure_bound_in_t_says_nothing_of_a_later_stop(call, check):
    options = "--stop", "done", "--sure", "7*t"
    assert check(episodes(endless=99), "100", *options)["verdict"] == "inconclusive"
    assert "without t" in call(episodes(endless=99), "100", *options, event="mean").err
