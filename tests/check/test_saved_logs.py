"""Logs as trainers, pandas and spreadsheets save them: JSON, indexes, totals and quoted cells."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tailaudit.base.data_options import Layout, LogColumns
from tailaudit.base.errors import InputError
from tailaudit.data.logs import read_log

STEPS = [10, 20, 30]
VALUES = np.array([[0.9, 0.4, 0.25], [0.8, 0.6, 0.125]])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(name, **given):
    return read_log([Path(name)], Layout(), LogColumns(**given))


def assert_is_the_log(log):
    assert log.steps.tolist() == STEPS
    np.testing.assert_allclose(log.values_at(log.steps), VALUES, rtol=1e-12)
    assert not np.any(log.ends_blank)


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")


def records(row):
    return [{"step": t, "loss": x} for t, x in zip(STEPS, row, strict=True)]


def trainer_state(row, per_epoch=35):
    train = [r | {"epoch": r["step"] / per_epoch, "learning_rate": 1e-4} for r in records(row)]
    others = [{"step": t, "epoch": t / per_epoch, "eval_loss": 5.0} for t in (20, 40)]
    history = [*train[:2], others[0], train[2], others[1], {"step": 40, "train_loss": 7.0}]
    return {"global_step": 40, "log_history": history, "callbacks": {"sizes": [1, 2]}}


def sacred(row, wrap=float):
    loss = {"steps": STEPS, "timestamps": ["2024-01-01T10:00:00"] * 3, "values": [*map(wrap, row)]}
    return {"loss": loss, "acc": {"steps": [5, 50], "timestamps": ["a", "b"], "values": [9, 9]}}


ONE_RUN = {
    "records": records,
    "Hugging Face": trainer_state,
    "Hugging Face, whole epochs": lambda row: trainer_state(row, 10),
    "Sacred": sacred,
    "Sacred with NumPy": lambda row: sacred(row, lambda x: {"py/object": "f", "value": x}),
    "columns": lambda row: {"lr": 0.1, "step": STEPS, "loss": row},
    "lines": lambda row: "\n".join(map(json.dumps, records(row))),
}


@pytest.mark.parametrize("shape", ONE_RUN)
def test_a_json_file_per_run_among_settings_and_printouts(shape):
    for run, row in enumerate(VALUES.tolist()):
        write(f"log/{run}/metrics.json", ONE_RUN[shape](row))
        write(f"log/{run}/config.json", {"seed": run, "milestones": [3, 6]})
        write(f"log/{run}/cout.txt", "starting\n")
    assert_is_the_log(read("log", value="loss"))


def wide():
    return pd.DataFrame(VALUES.T, pd.RangeIndex(10, 40, 10, name="step"), ["seed0", "seed1"])


def long():
    frames = [pd.DataFrame(records(row)) for row in VALUES]
    return pd.concat(frames, keys=[0, 1], names=["seed"]).reset_index("seed")


ROWS = VALUES.tolist()
ALL_RUNS = {
    "records": long().to_dict("records"),
    "by name": {f"seed_{run}": records(row) for run, row in enumerate(ROWS)},
    "lists in records": [{"seed": run, "steps": STEPS, "x": row} for run, row in enumerate(ROWS)],
    "a matrix": {"steps": STEPS, "error": ROWS},
    "a turned matrix": {"steps": STEPS, "error": VALUES.T.tolist()},
    "a pandas table": wide().to_json(orient="table"),
}


@pytest.mark.parametrize("shape", ALL_RUNS)
def test_all_runs_in_one_json_file(shape):
    write("log.json", ALL_RUNS[shape])
    assert_is_the_log(read("log.json"))


def test_settings_in_json_do_not_hide_the_logs_beside_them():
    for suffix in ("csv", "txt"):
        write(f"{suffix}/config.json", {"steps": 30, "layers": [4, 4]})
        write(f"{suffix}/log.{suffix}", long().to_csv(index=False))
        assert_is_the_log(read(suffix))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"train": records(ROWS[0]), "eval": records(ROWS[1])}, "'train', 'eval'; .* --table"),
        (sacred(ROWS[0]), "'loss', 'acc' could hold the values"),
        ({"columns": ["a"], "index": [1], "data": 3}, "cannot be read as JSON"),
        ({"lr": 0.1}, "holds no lists"),
        ('[{"step": 1,\n"loss": ', "cannot be read as JSON: .*line 2"),
        ([{"step": 1, "loss": 1}, {"step": 2, "loss": "oops"}], "record 2, column 'loss'"),
    ],
)
def test_json_that_is_not_one_log_is_refused(content, message):
    write("log.json", content)
    with pytest.raises(InputError, match=message):
        read("log.json")


@pytest.mark.parametrize("block", [30, 2**17])
def test_json_lines_of_mixed_types(block, monkeypatch):
    monkeypatch.setattr("tailaudit.data.typed._JSON_BLOCK_BYTES", block)
    cells = [1, 0.5, "NaN", "0.25", "-Infinity", 10**30, None]
    extras = [1, "a", [1], {"b": 2}, True, None, 0.5]
    lines = [
        json.dumps({"step": t + 1, "loss": x, "extra": extra})
        for t, (x, extra) in enumerate(zip(cells, extras, strict=True))
    ]
    write("log.jsonl", "\n".join(lines))
    log = read("log.jsonl", value="loss")
    np.testing.assert_array_equal(log.values, [1, 0.5, np.nan, 0.25, -np.inf, 1e30])
    assert log.ends_blank.all()
    write("log.jsonl", "\n\n".join([*lines[:2], '{"step": 3, "loss": "diverged"}']))
    with pytest.raises(InputError, match="line 5, column 'loss': 'diverged'"):
        read("log.jsonl", value="loss")


@pytest.mark.parametrize("cells", [3, 1000])
def test_a_run_whose_records_all_lack_the_value_is_still_a_run(cells, monkeypatch, tailaudit):
    monkeypatch.setattr("tailaudit.data.typed.BLOCK_CELLS", cells)
    lines = [{"lr": 1}, *ALL_RUNS["records"], {"seed": 2, "step": 10, "lr": 1}]
    write("log.jsonl", "\n".join(map(json.dumps, lines)))
    claim = ["--bound", 1, "--delta", 0.1, "--event", "last", "--value-column", "loss", "--json"]
    assert json.loads(tailaudit("check", "log.jsonl", *claim).out)["doubts"] == {"cut_short": [2]}


def test_steps_in_a_pandas_index(monkeypatch):
    monkeypatch.setattr("tailaudit.data.typed.BLOCK_CELLS", 4)
    wide().to_parquet("log.parquet")
    assert_is_the_log(read("log.parquet"))
    wide().rename_axis(None).to_parquet("unnamed.parquet")
    wide().to_json("columns.json")
    wide().to_json("split.json", orient="split")
    for name in ("unnamed.parquet", "columns.json", "split.json"):
        with pytest.raises(InputError, match="--t-column __index_level_0__"):
            read(name)
        assert_is_the_log(read(name, t="__index_level_0__"))
    wide().reset_index(drop=True).to_parquet("plain.parquet")
    assert read("plain.parquet").steps.tolist() == [1, 2, 3]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("place", [0, 2, 3])
@pytest.mark.parametrize("title", ["weights", "the\nweights"])
def test_quoted_line_breaks(place, title, newline):
    log = long()
    log.insert(place, title, [f'[1 "{row}"\n 3]' for row in range(6)])
    Path("log.csv").write_bytes(log.to_csv(index=False).replace("\n", newline).encode())
    assert_is_the_log(read("log.csv", value="loss"))


LONG, WIDE = long().to_csv(index=False), wide().to_csv()
BY_ROW = "run,t10,t20,t30\na,0.9,0.4,0.25\nb,0.8,0.6,0.125\n"


@pytest.mark.parametrize(
    ("content", "given"),
    [
        (LONG + "Total,,3.075\n", {}),
        (LONG + "TOTAL:,120,3.075\n", {}),
        (LONG + ",Average,0.5\n", {}),
        (LONG.replace("1,10", "0,Total,1.55\n1,10") + "1,Total,1.525\n", {}),
        (LONG + "mean,10,0.85\nmean,20,0.5\nmean,30,0.1875\n", {}),
        (LONG + "0,20,missing\n", {}),
        (WIDE + "Mean,0.52,0.51\nStd,0.3,0.3\n", {}),
        (wide().assign(Total=9).to_csv(), {}),
        (BY_ROW + "Grand Total,1.7,1,0.375\n", {"runs_in": "rows"}),
    ],
)
def test_a_total_is_neither_a_run_nor_a_step(content, given):
    write("log.csv", content)
    assert_is_the_log(read("log.csv", **given))


def test_a_total_is_not_the_last_of_numbered_rows():
    for run in range(2):
        write(f"log/{run}.csv", "phase,loss\nwarm,0.5\nmain,0.25\nmain,0.125\nTotal,0.875\n")
    assert read("log").values.tolist() == [0.5, 0.25, 0.125] * 2


def test_a_column_that_names_statistics_keeps_its_rows():
    long().assign(stat="mean").iloc[:, [3, 0, 1, 2]].to_csv("log.csv", index=False)
    assert_is_the_log(read("log.csv"))
