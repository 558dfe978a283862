"""How a file is cut into blocks changes nothing, and `check` never holds copies of its rows."""

import json
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

CLAIM = ["--bound", "1", "--delta", "0.1", "--event", "uniform", "--json", "--allow-copies"]


@pytest.fixture(autouse=True)
def small_blocks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tailaudit.data.delimited.BLOCK_BYTES", 256)
    monkeypatch.setattr("tailaudit.data.typed.BLOCK_CELLS", 60)
    monkeypatch.setattr("tailaudit.data.log.BLOCK_CELLS", 50)


@pytest.mark.parametrize("file", ["log.csv", "log.parquet"])
def test_faults_and_crossings_that_span_blocks(tailaudit, file):
    values = {(run, t): 0.5 for run in range(40) for t in range(1, 11)}
    values |= {(3, 7): 2, (20, 1): 2, (21, 2): 2, (30, 5): np.inf}
    del values[35, 10], values[36, 4]
    # Run 20 crosses by both of its values at t = 1, and run 21 by just one.
    rows = [*((*key, value) for key, value in values.items()), (20, 1, 3), (21, 2, 0.5)]
    log = pd.DataFrame(rows, columns=["run", "t", "value"]).sample(frac=1, random_state=0)
    log.to_csv("log.csv", index=False)
    log.to_parquet("log.parquet", index=False)
    found = json.loads(tailaudit("check", file, *CLAIM).out)
    assert found["violating_runs"] == [3, 20]
    assert found["doubts"] == {
        "not_finite": [30],
        "cut_short": [35],
        "repeated": [20, 21],
        "steps_not_logged": [36],
    }


def test_a_line_keeps_its_number_and_a_late_decimal_comma_counts(tailaudit):
    lines = ["run;t;value"]
    for run in range(300):
        lines += [f"{run};1;0", *(["", " ", ";;", ";"] if run % 7 == 0 else [])]
    Path("log.csv").write_text("\n".join([*lines, "300;1;1,5"]))
    assert json.loads(tailaudit("check", "log.csv", *CLAIM).out)["violating_runs"] == [300]
    Path("log.csv").write_text("\n".join([*lines, "300;1;oops", "", "301;1;0"]))
    assert f"line {len(lines) + 1}, column 'value'" in tailaudit("check", "log.csv", *CLAIM).err


def test_an_array_takes_less_memory_than_one_copy_of_it(tailaudit, monkeypatch):
    monkeypatch.setattr("tailaudit.data.log.BLOCK_CELLS", 10_000)
    values = np.zeros((2000, 1000), order="F")
    values[17, 900] = 2
    np.save("runs.npy", values)
    np.save("warm-up.npy", values[:2, :2])
    tailaudit("check", "warm-up.npy", *CLAIM)
    tracemalloc.start()
    outcome = tailaudit("check", "runs.npy", *CLAIM)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert json.loads(outcome.out)["violating_runs"] == [17]
    assert peak < values.nbytes / 4
