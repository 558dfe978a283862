"""No verdict where readings of a log disagree or its runs are not independent, and else one."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

T = np.arange(1, 21)
# A squared mean of t normals is chi-squared over t, and exceeds 12/t with a chance of 5e-4.
TRUE, FALSE = "12/t", "0.1/t"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def check(tailaudit):
    """The verdict, or the line that withholds it."""

    def check(log, bound, *options, event="last"):
        if isinstance(log, np.ndarray):
            np.save("log.npy", log)
            log = "log.npy"
        elif isinstance(log, pd.DataFrame):
            log.to_csv("log.csv", index=False)
            log = "log.csv"
        claim = ["--bound", bound, "--event", event, *["--delta", 0.1] * (event != "mean")]
        done = tailaudit("check", log, *claim, *options, "--json")
        assert (done.status == 2) == (done.out == "") == (done.err.count("\n") == 1)
        return done.err or json.loads(done.out)["verdict"]

    return check


def means(rng, runs=200, steps=20):
    return (rng.standard_normal((runs, steps)).cumsum(axis=1) / np.arange(1, steps + 1)) ** 2


def long(values, first=1, clock="step"):
    run, step = np.indices(values.shape).reshape(2, -1)
    return pd.DataFrame({"seed": run, clock: step + first, "error": values.ravel()})


def test_steps_that_fit_both_axes(check, rng):
    # Every column ends at 0.9, and one row in ten does.
    np.savez("log.npz", steps=T[:10], x=T[:10, None] * 0.09 + rng.normal(0, 0.01, (10, 10)))
    assert re.search("--runs-in rows.*refuted.*--runs-in columns", check("log.npz", "0.85"))
    assert check("log.npz", "0.85", "--runs-in", "columns") == "refuted"
    assert check("log.npz", "0.85", "--runs-in", "rows") == "inconclusive"
    assert check("log.npz", "0.01") == "refuted"


TURNED = {
    "running means": lambda rng: means(rng, 10, 500),
    "smooth curves": lambda rng: rng.uniform(1, 2, (10, 1)) / np.arange(1, 501),
    "noise on a trend": lambda rng: rng.exponential(size=(10, 500)) / np.arange(1, 501),
    "one run": lambda rng: means(rng, 1, 500),
    "a square": lambda rng: means(rng, 200, 200),
}


@pytest.mark.parametrize("kind", TURNED)
def test_an_array_with_its_runs_in_columns_gets_no_verdict_by_rows(check, rng, kind):
    values = TURNED[kind](rng).T
    assert "--runs-in columns" in check(values, TRUE)
    assert check(values, TRUE, "--runs-in", "columns") == check(values.T.copy(), TRUE)


def test_an_array_whose_first_column_holds_the_steps(check, rng):
    values = np.c_[T, means(rng).T]
    assert "--t-column 1 --runs-in columns" in check(values, TRUE)
    assert check(values, TRUE, "--t-column", 1, "--runs-in", "columns") == "supported"


@pytest.mark.parametrize("clock", ["epoch", "step", "t"])
def test_step_zero_may_follow_the_first_update(check, rng, clock):
    values = means(rng) / 10
    log = long(np.c_[rng.uniform(50, 60, 200), values[:, 1:]], 0, clock)
    assert re.search("supported.*--from.*refuted.*--t-offset 1", check(log, TRUE, event="uniform"))
    assert check(log, TRUE, "--t-offset", 1, event="uniform") == "refuted"
    for option in (["--from", 1], ["--t-offset", 0]):
        assert check(log, TRUE, *option, event="uniform") == "supported"
    assert "--t-offset 1" in check(log, TRUE, "--sure", 60, event="mean")
    assert check(log, TRUE) == "supported"
    assert check(long(values, 0, clock), TRUE, event="uniform") == "supported"


def test_a_value_that_all_runs_share_may_be_the_start(check, rng):
    values = np.c_[np.full(200, 50), means(rng) / 10]
    assert "--t-offset -1" in check(values, TRUE, event="uniform")
    assert check(values, TRUE, "--t-offset", -1, "--from", 1, event="uniform") == "supported"
    assert check(values, TRUE, "--t-offset", 0, event="uniform") == "refuted"


@pytest.mark.parametrize(("seeds", "noise"), [(1, 1e-7), (1, 1e-4), (5, 1e-6)])
@pytest.mark.parametrize("save", [np.float32, long])
def test_seeds_that_are_repeated_with_rounding_noise(check, rng, seeds, noise, save):
    walks = rng.uniform(0.5, 1.5, (seeds, 20)) / T
    log = save(np.tile(walks, (200 // seeds, 1)) * rng.normal(1, noise, (200, 20)))
    for bound, verdict in ((TRUE, "supported"), (FALSE, "refuted")):
        assert "--allow-copies" in check(log, bound)
        assert check(log, bound, "--allow-copies") == verdict


def test_enough_seeds_keep_their_verdict_though_each_is_repeated(check, rng):
    values = np.repeat(means(rng), 2, axis=0) * rng.normal(1, 1e-7, (400, 20))
    assert check(values, TRUE) == "supported"


def test_checkpoints_of_one_run_are_not_runs(check, rng):
    log = long(np.tile(rng.uniform(1, 2, 20), (10, 1))).query("step <= 2*seed + 2")
    assert "--allow-copies" in check(log, FALSE, event="uniform")


def test_runs_that_continue_each_other(check, rng):
    noise = rng.standard_normal((400, 20))
    for run in range(1, 400):
        noise[run] = 0.8 * noise[run - 1] + 0.6 * noise[run]
    log = long(noise / T)
    assert "not independent" in check(log, TRUE)
    assert "not independent" in check(log.assign(seed="run" + log.seed.astype(str)), TRUE)
    assert check(log, TRUE, "--allow-copies") == "supported"


def in_order(values, key):
    return values[np.argsort(key)]


HONEST = {
    "signs": lambda rng: (rng.choice([-1, 1], (300, 20)).cumsum(axis=1) / T) ** 2,
    "a strong trend": lambda rng: rng.normal(1, 1e-4, (200, 20)) / T,
    "narrow final values": lambda rng: rng.normal(1, 1e-3, (140, 1)),
    "sorted final values": lambda rng: np.sort(means(rng, 200, 1), axis=0),
    "sorted by the end": lambda rng: in_order(x := means(rng), x[:, -1]),
    "short and sorted": lambda rng: in_order(x := means(rng, 200, 3), x.mean(axis=1)),
    "sorted by what is not logged": lambda rng: in_order(x := means(rng), x[:, 7:].sum(axis=1)),
    "sorted levels": lambda rng: np.sort(rng.uniform(1, 2, 200))[:, None] / T[:4],
    "sorted in groups": lambda rng: np.vstack(
        [in_order(x, x[:, -1]) for x in means(rng).reshape(4, 50, 20)]
    ),
}


@pytest.mark.parametrize("kind", HONEST)
def test_independent_runs_keep_their_verdicts(check, rng, kind):
    values = HONEST[kind](rng)
    for log in (values, long(values)):
        assert (check(log, TRUE), check(log, FALSE)) == ("supported", "refuted")


def two_kinds(rng):
    """600 runs below 0.5, and 4 above it."""
    return long(rng.uniform(0, 0.4, (600, 2))), long(rng.uniform(0.6, 1, (4, 2)))


@pytest.mark.parametrize(
    "names", [("sgd.csv", "adam.csv"), ("lr0.1.csv", "lr0.5.csv"), ("a/log.csv", "b/log.csv")]
)
def test_files_of_two_kinds_that_disagree(check, rng, names):
    for name, log in zip(names, two_kinds(rng), strict=True):
        Path("log", name).parent.mkdir(parents=True, exist_ok=True)
        log.to_csv(Path("log", name), index=False)
    assert f"refuted for 4 of them (log/{names[1]})" in check("log", "0.5")
    assert check("log", "0.5", "--together") == "supported"
    assert check("log", "1") == "supported"


def test_training_and_test_files_are_two_kinds_however_few(check, rng):
    Path("log").mkdir()
    for name in ("train", "test"):
        long(means(rng, 1)).to_csv(f"log/{name}.csv", index=False)
    assert "**/test.csv, **/train.csv" in check("log", TRUE)


@pytest.mark.parametrize("kinds", [("sgd", "adam w"), (0.1, 0.5)])
def test_settings_in_a_column_that_disagree(check, rng, kinds):
    many, few = two_kinds(rng)
    log = pd.concat([many.assign(how=kinds[0]), few.assign(how=kinds[1], seed=few.seed + 600)])
    options = ["--value-column", "error"]
    advice = shlex.split(re.search(r"\((--where .*?)\)", check(log, "0.5", *options))[1])
    assert check(log, "0.5", *options, *advice, "--alpha", 0.01) == "refuted"
    assert check(log.assign(how=log.seed % 3), "0.5", *options) == "supported"


@pytest.mark.parametrize("event", ["last", "uniform", "mean"])
def test_a_trackers_means_count_with_their_ranges(check, rng, event):
    def export(low, high):
        columns = {"Step": [1, 2]}
        for run, row in enumerate(rng.uniform(0.3, 0.4, (300, 2))):
            name = f"run{run} - loss"
            columns |= {name: row, f"{name}__MIN": row - low, f"{name}__MAX": row + high}
        return pd.DataFrame(columns)

    def verdicts(log):
        return [check(log, bound, "--sure", 1, event=event) for bound in ("0.6", "0.15")]

    assert verdicts(export(0.01, 0.01)) == ["supported", "refuted"]
    assert verdicts(export(0.29, 0.5)) == ["inconclusive", "inconclusive"]


@pytest.mark.parametrize("first", [np.inf, 1])
def test_runs_that_diverged_are_named_first_and_keep_the_limit_high(tailaudit, rng, first):
    values = means(rng)
    values[::2] = [first, *[np.inf] * 19]
    np.save("log.npy", values)
    out = tailaudit("check", "log.npy", "--bound", TRUE, "--delta", 0.1, "--event", "last").out
    assert out.splitlines()[1].startswith("inconclusive: 100 of 200 runs may have diverged")
    assert min(map(float, re.findall(r"(?:0 to|at most) ([\d.]+)", out))) > 0.5
    assert "more runs alone would not decide" in out


@pytest.mark.parametrize(
    ("column", "words"),
    [("status", (0, 1)), ("converged", (True, False)), ("how", ("ok", "diverged"))],
)
def test_an_outcome_is_no_kind(check, tailaudit, rng, column, words):
    # 10 of 1,000 is far below a tenth, and 60 of 200 far above.
    for runs, crossing, verdict in ((1000, 10, "supported"), (200, 60, "refuted")):
        log = long(rng.uniform(0, 0.4, (runs, 1)) + (rng.permutation(runs) < crossing)[:, None])
        log[column] = np.where(log.error < 0.5, *words)
        assert check(log, "0.5", "--value-column", "error") == verdict
    claim = ["--bound", 0.5, "--delta", 0.1, "--event", "last", "--value-column", "error"]
    assert "--where" not in tailaudit("check", "log.csv", *claim).out
    chosen = tailaudit("check", "log.csv", *claim, "--where", f"{column}={words[0]}")
    assert "for how they went" in chosen.out
    assert check(log.rename(columns={column: "x"}), "0.5", "--value-column", "error") == "refuted"


NAMES = [
    ("sgd_seed{}", "adam_seed{}"),
    ("lr0.01_seed{}", "lr0.5_seed{}"),
    ("{}_lr1e-3_b8", "{}_lr1e-2_b8"),
    ("sgd-{}", "sgd-fast-{}"),
    ("sgd_{:x}x{:x}", "adam_{:x}x{:x}"),
]


def saved(shape, runs):
    """The runs, given by their names, in one of three shapes."""
    if shape == "columns":
        return pd.DataFrame({"step": [1]} | {f"{name} - loss": [x] for name, x in runs.items()})
    if shape == "rows":
        return pd.DataFrame({"run": list(runs), "step": 1, "loss": runs.values()})
    Path("log").mkdir()
    for name, x in runs.items():
        Path(f"log/{name}.csv").write_text(f"step,loss\n1,{x}\n")
    return "log"


@pytest.mark.parametrize("shape", ["columns", "rows", "files"])
@pytest.mark.parametrize("names", NAMES)
def test_kinds_in_the_names_of_runs(check, rng, shape, names):
    runs = {names[0].format(i, 37 * i): rng.uniform(0, 0.4) for i in range(250)}
    runs |= {names[1].format(i, 37 * i): rng.uniform(0.6, 1) for i in range(7)}
    log = saved(shape, runs)
    line = check("log/*" if shape == "files" else log, "0.5")
    bad, good = map(shlex.split, re.search(r"7 of them \((.*?)\);.* by (.*)", line).groups())
    for choice, verdict in ((bad, "refuted"), (good, "supported")):
        given, *options = choice if shape == "files" else [log, *choice]
        assert check(given, "0.5", *options) == verdict


@pytest.mark.parametrize("name", ["seed_{0}", "run-{1}-rep-{2}", "{3}/seed{0}"])
def test_plain_names_and_outcomes_in_names_are_no_kinds(check, rng, name):
    values = np.r_[rng.uniform(0.6, 1, 5), rng.uniform(0, 0.4, 395)]
    outcomes = np.where(values < 0.5, "ok", "diverged")
    runs = {name.format(i, *divmod(i, 20), outcomes[i]): x for i, x in enumerate(values)}
    assert check(saved("rows", runs), "0.5") == "supported"


@pytest.mark.parametrize("stride", [1, 10])
def test_overlapping_windows_are_not_runs(check, rng, stride):
    series = rng.uniform(0, 0.4, 200 * stride + 19)
    windows = rng.permutation(np.lib.stride_tricks.sliding_window_view(series, 20)[::stride])
    assert "overlapping windows" in check(windows, "0.5")
    assert check(windows, "0.5", "--allow-copies") == "supported"
    assert check(rng.integers(0, 12, (200, 500)) / 30, "0.5") == "supported"


def test_steps_beside_the_chosen_table_are_kept_and_settings_are_not_read(check):
    for run in range(10):
        Path(f"log/{run}").mkdir(parents=True)
        metrics = {"steps": [100, 200], "metrics": {"loss": [2, 1 + run / 10]}}
        Path(f"log/{run}/metrics.json").write_text(json.dumps(metrics))
        Path(f"log/{run}/config.json").write_text('{"lr_steps": [1, 2], "gammas": [0.1, 0.2]}')
    # The bound is 0.06 at step 200, and 6 at step 2.
    assert check("log", TRUE, "--table", "metrics") == "refuted"
    rows = [[2, 1 + run / 10] for run in range(10)]
    Path("log.json").write_text(json.dumps({"steps": [100, 200], "all": {"loss": rows}}))
    assert check("log.json", TRUE, "--table", "all.loss", "--runs-in", "rows") == "refuted"


def test_steps_that_do_not_fit_the_values_give_no_verdict(tailaudit):
    Path("log.json").write_text(json.dumps({"steps": [100, 200, 300], "all": {"loss": [2, 1]}}))
    claim = "--bound", "9/t", "--delta", 0.1, "--event", "last"
    done = tailaudit("check", "log.json", "--table", "all", *claim)
    assert done.status == 2 and "no one list of its steps fits the 2 values" in done.err


def test_merged_cells_of_an_index(check, rng):
    long(rng.uniform(1, 2, (10, 3))).set_index(["seed", "step"]).to_excel("log.xlsx")
    assert check("log.xlsx", "0.5") == "refuted"
