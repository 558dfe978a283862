"""The same runs, in each shape that tools write, and the faults that such logs have."""

import bz2
import gzip
import json
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat
from scipy.stats import binom

from tailaudit.base.data_options import Layout, LogColumns
from tailaudit.base.errors import InputError
from tailaudit.data.logs import read_log

STEPS = np.array([1, 2, 3, 4])
CLAIM = ["--bound", "1/t", "--delta", "0.1", "--event", "uniform"]


def values(runs=3):
    """Different runs, all under 1/t."""
    return (0.25 + np.arange(runs)[:, None] / 1024) / STEPS


def long(runs=3):
    run, t = np.repeat(np.arange(runs), len(STEPS)), np.tile(STEPS, runs)
    return pd.DataFrame({"run": run, "t": t, "value": values(runs).ravel()})


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def check(tailaudit):
    def check(log, *options):
        if isinstance(log, pd.DataFrame):
            log.to_csv("log.csv", index=False)
            log = "log.csv"
        done = tailaudit("check", log, *CLAIM, *options, "--json")
        return json.loads(done.out) if done.out else done.err

    return check


def per_file(name, text):
    for run, row in enumerate(values()):
        path = Path("log", name.format(run))
        path.parent.mkdir(parents=True, exist_ok=True)
        content = text(run, row).encode()
        packers = {".gz": gzip.compress, ".bz2": bz2.compress}
        path.write_bytes(packers.get(path.suffix, bytes)(content))


def lines(form, row):
    return "".join(form.format(t=t, t0=t - 1, x=x) + "\n" for t, x in zip(STEPS, row, strict=True))


# A file's name, its header, its rows, and what must be said.
FILES = [
    ("seed{}.csv", "Wall time,Step,Value\n", "{t}.5,{t},{x}", {}),
    ("seed{}.csv.gz", "step,loss\n", "{t},{x}", {}),
    ("seed{}.tsv.bz2", "step\tloss\n", "{t}\t{x}", {}),
    ("{}/history.csv", "epoch,loss,val\n", "{t0},{x},9", {"value": "loss", "t_offset": 1}),
    ("{}/m.csv", "epoch,step,a,b\n", "0,{t},{x},\n,{t},,9", {"value": "a", "t": "step"}),
    (
        "{}.monitor.csv",
        '#{"start": RUN, "a": 1, "b": 2}\nr,l,t\n',
        "{x},{t}0,{t}.5",
        {"value": "r"},
    ),
    ("{}/loss.txt", "", "1700000000{t} {x} {t}", {"value": "2", "t": "3"}),
    ("{}.txt", "", "{x}", {}),
    ("{}.jsonl", '{"lr": 1}\n', '{{"_step": {t}, "a": {{"b": {x}}}}}', {"value": "a.b"}),
]


@pytest.mark.parametrize(("name", "header", "form", "given"), FILES)
def test_a_run_per_file(name, header, form, given):
    per_file(name, lambda run, row: header.replace("RUN", str(run)) + lines(form, row))
    Path("log", "settings.yaml").write_text("lr: 1")
    log = read_log([Path("log")], Layout(), LogColumns(**given))
    assert log.labels == [name.format(run) for run in range(3)]
    np.testing.assert_array_equal(log.values_at(STEPS), values())


def wide():
    columns = {f"try-{run} - loss": row for run, row in enumerate(values())}
    return pd.DataFrame({"Step": STEPS, **columns, **{f"{c}__MAX": 9 for c in columns}})


def tagged():
    return pd.concat([long().assign(tag="loss"), long().assign(tag="lr", value=1e-4)])


def vectors():
    Path("v").mkdir()
    for run, row in enumerate(values()):
        np.save(f"v/{run}.npy", row)


ROWS, COLUMNS = {"runs_in": "rows"}, {"runs_in": "columns"}
SHAPES = [
    ("w.csv", lambda f: wide().to_csv(f, index=False), {}),
    ("w.csv", lambda f: wide().assign(**{"try-0 - lr": 1}).to_csv(f), {"value": "loss"}),
    ("w.csv", lambda f: wide().assign(remark="ok", best=1).to_csv(f, index=False), {}),
    ("w.txt", lambda f: np.savetxt(f, values().T, "%30.20f", header="three runs"), COLUMNS),
    ("w.csv", lambda f: np.savetxt(f, values(), delimiter=","), ROWS),
    ("w.csv", lambda f: pd.DataFrame(values(), columns=[f"t{t}" for t in STEPS]).to_csv(f), ROWS),
    ("l.csv", lambda f: tagged().to_csv(f), {"where": ("tag=loss",)}),
    ("l.csv", lambda f: long().drop(columns="t").to_csv(f, index=False), {}),
    ("l.parquet", lambda f: long().set_index(["run", "t"]).to_parquet(f), {}),
    ("l.xlsx", lambda f: long().to_excel(f, index=False), {}),
    ("l.npz", lambda f: np.savez(f, **long()), {}),
    ("a.npy", lambda f: np.save(f, values().T), COLUMNS),
    ("a.npz", lambda f: np.savez_compressed(f, error=values(), settings={"lr": 1}), {}),
    ("a.npz", lambda f: np.savez(f, a=values(), b=values() * 2), {"value": "a"}),
    ("a.mat", lambda f: savemat(f, {"err": values().T, "steps": STEPS, "lr": 1}), {}),
    ("v", lambda _: vectors(), {}),
]


@pytest.mark.parametrize(("name", "write", "given"), SHAPES)
def test_every_shape_gives_the_same_runs(name, write, given):
    write(name)
    log = read_log([Path(name)], Layout(), LogColumns(**given))
    assert log.in_words.startswith("3 runs, t = 1 to 4")
    np.testing.assert_allclose(log.values_at(STEPS), values(), rtol=1e-15)


def test_values_at_chosen_steps():
    long().drop(index=5).to_csv("log.csv", index=False)
    log = read_log([Path("log.csv")], Layout(), LogColumns())
    expected = [[np.nan, values()[1, 3], np.nan], [*values()[0, [1, 3]], np.nan]]
    np.testing.assert_array_equal(log.values_at(np.array([2, 4, 7]), np.array([1, 0])), expected)


def test_rows_are_numbered_across_blocks(monkeypatch):
    monkeypatch.setattr("tailaudit.data.delimited.BLOCK_BYTES", 64)
    long(9).sort_values("t").drop(columns="t").to_csv("log.csv", index=False)
    log = read_log([Path("log.csv")], Layout(), LogColumns())
    np.testing.assert_array_equal(log.values_at(STEPS), values(9))


def test_following_the_advice_sorts_out_solvers_and_repetitions(check):
    log = pd.concat([long().assign(solver="a[b=1]"), long().assign(solver="c", value=9.5)])
    log = log.rename(columns={"run": "idx", "t": "stop", "value": "objective"})
    log = log.assign(time=np.arange(len(log)) / 7)
    options = ["--value-column", "objective"]
    assert "--t-column NAME, or give --number-rows" in check(log, *options)
    options += ["--t-column", "stop"]
    options += shlex.split(re.search("--where [^,]+", check(log, *options))[0])
    options += re.search(r"--run-column \w+", check(log, *options))[0].split()
    found = check(log, *options)
    assert (found["runs"], found["violations"], found["doubts"]) == (3, 0, {})


@pytest.mark.parametrize(
    ("log", "options", "message"),
    [
        (tagged(), [], "column tag tells apart ('loss', 'lr'); choose one with --where tag=loss"),
        (tagged(), ["--where", "tag=acc"], "holds 'loss', 'lr'"),
        (tagged(), ["--where", "tag"], "not COLUMN=VALUE"),
        (long().rename(columns={"value": "a"}).assign(b=0.5), [], "--value-column NAME"),
        (long().rename(columns={"t": "step"}).assign(epoch=0), [], "--t-column NAME"),
        (wide().assign(**{"try-0 - lr": 1}), [], "quantities 'loss', 'lr'"),
        (long().rename(columns={"value": "Wall time"}), [], "--value-column 'Wall time'"),
        (long().assign(value=np.nan), [], "only empty cells"),
        (long(), ["--t-offset", "-2"], "below 0"),
    ],
)
def test_a_log_that_can_be_read_in_two_ways_is_refused(check, log, options, message):
    assert message in check(log, *options)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("1.csv", "t,value\n1,0.5\n\n2,oops\n", r"1\.csv, line 4, column 'value'"),
        ("1.csv", "t,value\n", r"1\.csv is empty"),
        ("1.csv", "t,lr\n1,0.5\n", r"1\.csv .* is unlike the files before it"),
        ("1.jsonl", '{"t": 1}', "several kinds: .*csv.*jsonl.*; choose the runs by a pattern"),
    ],
)
def test_one_odd_file_is_named_and_never_dropped(name, content, message):
    per_file("{}.csv", lambda _, row: "t,value\n" + lines("{t},{x}", row))
    Path("log", name).write_text(content)
    with pytest.raises(InputError, match=message):
        read_log([Path("log")], Layout(), LogColumns())


def test_two_files_in_each_runs_folder_are_not_two_runs(check):
    for name in ("{}/train.csv", "{}/test.csv"):
        per_file(name, lambda _, row: "t,value\n" + lines("{t},{x}", row))
    assert check(re.search("as in '(.*?)'", check("log"))[1])["runs"] == 3


def test_an_empty_cell_is_not_logged_unless_the_run_stays_blank(check):
    log = long(140)
    gap = log.assign(value=log.value.mask(log.t == 2))
    assert check(gap)["doubts"] == {"steps_not_logged": list(range(140))}
    assert check(gap, "--event", "last")["verdict"] == "supported"
    assert check(gap, "--logged-only")["verdict"] == "supported"
    for blank_runs in (1, 140):
        ended = log.assign(value=log.value.mask((log.t > 2) & (log.run < blank_runs)))
        for options in ([], ["--horizon", 3]):
            found = check(ended, "--logged-only", *options)
            assert found["doubts"] == {"not_finite": list(range(blank_runs))}
        assert check(ended, "--horizon", 2)["verdict"] == "supported"


def test_a_single_column_that_goes_blank_is_doubtful(check):
    found = check(pd.DataFrame({"loss": [0.5, 0.1, np.nan]}))
    assert (found["horizon"], found["doubts"]) == (3, {"not_finite": ["log.csv"]})


def test_a_resumed_run_is_doubtful_only_if_its_values_differ(check):
    log, again = long(140), long(140).query("t > 2")
    Path("log.csv").write_text(log.to_csv(index=False) + again.to_csv(index=False))
    found = check("log.csv")
    assert (found["verdict"], found["doubts"]) == ("supported", {})
    assert "skipped repeats of the header: 1" in found["notes"]
    # A step that is logged twice does not make up for one that is missing.
    assert len(check(pd.concat([log.query("t != 2"), again]))["doubts"]["steps_not_logged"]) == 140
    changed = pd.concat([log.assign(host="a"), again.query("run == 7").assign(value=0, host="b")])
    assert check(changed)["doubts"] == {"repeated": [7]}


def copies(distinct, times):
    return pd.concat([long(distinct).eval(f"run = run + {n * distinct}") for n in range(times)])


@pytest.mark.parametrize(("bound", "verdict"), [("1/t", "supported"), ("0.1/t", "refuted")])
def test_copies_decide_nothing_unless_allowed(check, bound, verdict):
    found = check(copies(3, 50).sample(frac=1, random_state=0), "--bound", bound)
    assert (found["verdict"], found["runs"], found["distinct_runs"]) == ("inconclusive", 150, 3)
    assert check(copies(3, 50), "--bound", bound, "--allow-copies")["verdict"] == verdict
    assert check(copies(140, 2), "--bound", bound)["verdict"] == verdict


def test_runs_that_are_equal_by_chance_are_not_merged_into_a_verdict(check):
    # 20 of 1,000 runs cross, each in its own way. Of the distinct runs, that is 20 of 21.
    log = long(1000)
    log["value"] = np.where(log.run < 20, 2 + log.run, 0)
    assert check(log)["verdict"] == "inconclusive"
    assert check(log, "--allow-copies")["verdict"] == "supported"


@pytest.mark.parametrize("runs", [5, 10])
def test_few_seeds_are_told_what_they_can_decide(check, tailaudit, runs):
    found = check(long(runs))
    enough = [k for k in range(runs + 1) if binom.sf(k - 1, runs, 0.1) < 1e-6]
    assert found["violations_to_refute"] == min(enough, default=None)
    assert found["runs_to_support"] == 132  # 0.9^132 < 1e-6 < 0.9^131
    text = tailaudit("check", "log.csv", *CLAIM).out
    assert text.startswith(f"read {runs} runs, t = 1 to 4, from log.csv")
    assert "132 runs or more, with no violation (29 with --alpha 0.05)" in text
    assert ("refuting is out of reach" in text) == (not enough)


def test_the_limit_of_values_holds_for_all_files_together(monkeypatch):
    monkeypatch.setattr("tailaudit.data.log_tables.MOST_LOGGED_VALUES", 11)
    per_file("{}.csv", lambda _, row: "t,value\n" + lines("{t},{x}", row))
    with pytest.raises(InputError, match="more values than the limit of 11"):
        read_log([Path("log")], Layout(), LogColumns())


def advised(message, option):
    """The first value that the message gives for this option, as a shell would pass it."""
    return [option, shlex.split(message.partition(f"{option} ")[2])[0].rstrip(",;")]


@pytest.mark.parametrize(
    "names",
    [
        ("adam/seed{}.csv", "sgd/seed{}.csv"),
        ("seed{}.csv", "seed{}_eval.csv"),
        ("run{}.csv.bz2", "run_eval{}.csv.bz2"),
        ("{}/0.monitor.csv", "{}/progress.jsonl"),
    ],
)
def test_each_advised_pattern_takes_one_kind_of_file(check, tailaudit, names):
    for name in names:
        per_file(name, lambda run, row: "t,value\n" + lines("{t},{x}", row))
    patterns = re.search("kinds: (.*?);", check("log"))[1].split(", ")
    found = [sorted(Path("log").glob(pattern)) for pattern in patterns]
    expected = [[Path("log", name.format(run)) for run in range(3)] for name in names]
    assert sorted(found) == sorted(expected)
    if names[1].endswith(".csv"):
        out = tailaudit("check", *found[0], *found[1], *CLAIM).out.splitlines()
        assert out[1].startswith("warning: files of several kinds")


@pytest.mark.parametrize("kinds", [("sgd", "adam"), (0.1, 0.5)])
def test_settings_that_are_judged_together_are_named_before_the_verdict(check, tailaudit, kinds):
    other = long().assign(run=long().run + 3, value=long().value * 9, setting=kinds[1])
    check(pd.concat([long().assign(setting=kinds[0]), other]).assign(epoch=lambda f: f.t // 2))
    warning, verdict = tailaudit("check", "log.csv", *CLAIM).out.splitlines()[1:3]
    assert verdict.startswith("inconclusive")
    found = check("log.csv", *advised(warning, "--where"))
    assert (found["runs"], found["violations"]) == (3, 0)


def test_a_step_column_that_is_too_coarse_gets_the_finer_one_as_advice(check):
    log = long().rename(columns={"t": "step"}).assign(epoch=0)
    found = check(log, *advised(check(log, "--t-column", "epoch"), "--t-column"))
    assert (found["horizon"], found["doubts"]) == (4, {})


def test_an_advised_position_is_not_the_name_of_another_column(check):
    pd.DataFrame(values().T, index=STEPS).to_csv("log.csv")
    options = ["--runs-in", "columns"]
    found = check("log.csv", *options, *advised(check("log.csv", *options), "--t-column"))
    assert (found["runs"], found["horizon"], found["violations"]) == (3, 4, 0)


def test_the_mean_of_the_runs_is_no_run(check):
    runs = {f"seed{run}": row for run, row in enumerate(values())}
    assert check(pd.DataFrame({"step": STEPS, **runs, "mean": 0.1, "std": 0.1}))["runs"] == 3


@pytest.mark.parametrize(
    ("cell", "doubts"), [("NA", []), ("null", []), ("NaN", ["not_finite"]), ("inf", ["not_finite"])]
)
def test_a_word_for_no_value_is_not_logged_and_nan_is_a_doubt(check, cell, doubts):
    log = long().assign(value=long().value.astype(str).mask(long().t == 2, cell))
    assert list(check(log, "--logged-only")["doubts"]) == doubts


def test_json_lines_as_python_writes_them(check, monkeypatch):
    monkeypatch.setattr("tailaudit.data.typed._JSON_BLOCK_BYTES", 30)
    middle = {0: 1, 1: float("nan"), 2: float("inf"), 3: None}
    records = [{"lr": 0.1}] * 5 + [
        {"run": run, "t": t, "value": x}
        for run in middle
        for t, x in [(1, 0), (2, middle[run]), (3, 0.1)]
    ]
    Path("log.jsonl").write_text("\n\n".join(map(json.dumps, records)))
    found = check("log.jsonl", "--logged-only")
    assert (found["violating_runs"], found["doubts"]) == ([0], {"not_finite": [1, 2]})
