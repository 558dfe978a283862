"""Values that were clipped at a bound in single or half precision do not cross it."""

import json

import numpy as np
import pandas as pd
import pytest


def frame(values):
    run, step = np.indices(values.shape).reshape(2, -1)
    return pd.DataFrame({"run": run, "t": step + 1, "value": values.ravel()})


def widened(values):
    return frame(values.astype(float))


SAVED = {
    "a.npy": np.save,
    "widened.npy": lambda f, x: np.save(f, x.astype(float)),
    "vectors.npz": lambda f, x: np.savez(f, **frame(x)),
    "a.parquet": lambda f, x: frame(x).to_parquet(f),
    "shortest.csv": lambda f, x: frame(x).to_csv(f, index=False),
    "widened.csv": lambda f, x: widened(x).to_csv(f, index=False),
    "nine.csv": lambda f, x: widened(x).to_csv(f, index=False, float_format="%.9g"),
    "six.csv": lambda f, x: widened(x).to_csv(f, index=False, float_format="%f"),
    "a.jsonl": lambda f, x: widened(x).to_json(f, orient="records", lines=True),
    "a.json": lambda f, x: f.write_text(json.dumps(widened(x).to_dict("records"))),
}


@pytest.fixture
def check(tailaudit, tmp_path):
    def check(name, values, *options):
        SAVED[name](tmp_path / name, values)
        done = tailaudit("check", tmp_path / name, *options, "--json")
        assert done.err == ""
        return json.loads(done.out)

    return check


def clipped(kind, at, runs=40):
    values = np.random.default_rng(0).uniform(0, at, (runs, 3))
    values[:, -1] = at
    return values.astype(kind)


TAIL = ("--delta", 0.1, "--event", "last")


@pytest.mark.parametrize("name", SAVED)
@pytest.mark.parametrize(
    ("kind", "bound", "at", "clear"), [("f4", "1/6", 1 / 6, 1e-5), ("f2", "5/6", 5 / 6, 3e-3)]
)
def test_a_clipped_value_is_a_tie_and_a_larger_one_crosses(check, name, kind, bound, at, clear):
    values = clipped(kind, at)
    assert float(values.max()) > at * (1 + 1e-9)
    found = check(name, values, "--bound", bound, "--sure", bound, *TAIL)
    assert (found["violations"], list(found["doubts"])) == (0, ["too_close_to_call"])
    assert check(name, values, "--bound", at * (1 - clear), *TAIL)["violations"] == 40
    assert check(name, values, "--bound", at * (1 + clear), *TAIL)["possible_violations"] == 0


def test_a_value_that_was_rounded_down_does_not_pass(check):
    values = clipped("f4", 0.7)
    assert float(values.max()) < 0.69999999
    assert check("a.npy", values, "--bound", 0.69999999, *TAIL)["possible_violations"] == 40


@pytest.mark.parametrize("name", ["a.npy", "a.parquet", "shortest.csv", "a.json"])
def test_double_precision_keeps_its_margin(check, name):
    assert check(name, clipped("f8", 0.1 + 1e-8), "--bound", 0.1, *TAIL)["violations"] == 40


def test_counts_in_single_precision_are_exact(check):
    found = check("a.npy", clipped("f4", 100).round(), "--bound", 100, *TAIL)
    assert found["possible_violations"] == 0


@pytest.mark.parametrize("kind", ["f4", "f2"])
def test_means_and_rates_take_a_clipped_value_for_what_holds_surely(check, kind):
    values = np.minimum(np.random.default_rng(0).uniform(0, 0.6, (400, 100)), 0.3).astype(kind)
    assert float(values.max()) > 0.3  # The mean is 0.225.
    found = check("a.npy", values, "--event", "mean", "--bound", 0.29, "--sure", 0.3)
    assert found["verdict"] == "supported"
    found = check("a.npy", values, *TAIL, "--bound", "C", "--constant", "C", "--sure", 0.3)
    assert all(row["lower"] <= 0.3 for row in found["evidence"][0]["needed"])
