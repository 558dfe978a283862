"""`tailaudit check` on a bound for the mean, and on one for some constant."""

import json
from pathlib import Path

import numpy as np
import pytest

T = np.arange(1, 101)
MEAN = ("--event", "mean")
RATE = ("--event", "last", "--delta", "0.2", "--constant", "C")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def check(tailaudit):
    def run(values, bound, *options):
        np.save("runs.npy", values)
        outcome = tailaudit("check", "runs.npy", "--bound", bound, "--json", *options)
        return outcome.status, json.loads(outcome.out) if outcome.out else outcome.err

    return run


def uniform(runs=2000):
    """X_t is uniform from 0 to 2/t: its mean is 1/t, and its 0.8-quantile 1.6/t."""
    return np.random.default_rng(0).uniform(0, 2, (runs, len(T))) / T


@pytest.mark.parametrize(
    ("bound", "options", "status", "verdict"),
    [
        ("1.2/t", ("--sure", "2/t"), 0, "supported"),
        ("1.2/t", (), 3, "inconclusive"),
        ("0.8/T", (), 1, "refuted"),
        ("3/t", ("--sure", "2/t"), 3, "vacuous"),
    ],
)
def test_a_mean_gets_the_verdict_that_a_study_would(check, bound, options, status, verdict):
    code, found = check(uniform(), bound, *MEAN, *options, "--figure", "mean.png")
    assert (code, found["verdict"]) == (status, verdict)
    test = found["evidence"][0]
    assert test["lower"] < 1 < (test["upper"] or np.inf)
    assert Path("mean.png").exists()


def test_lost_values_and_copies_support_nothing(check):
    arguments = ("1.2/t", *MEAN, "--sure", "2/t")
    lost = uniform()
    lost[:600, 50] = np.nan
    assert check(lost, *arguments)[1]["verdict"] == "inconclusive"
    copies = np.tile(uniform(4) / 4, (500, 1))
    assert check(copies, *arguments)[1]["verdict"] == "inconclusive"
    assert check(copies, *arguments, "--allow-copies")[1]["verdict"] == "supported"
    assert check(copies, "0.01/t", *MEAN)[1]["verdict"] == "inconclusive"


def test_a_true_rate_is_supported_and_a_false_one_grows(check):
    code, found = check(uniform(), "C/T", *RATE, "--figure", "rate.png")
    assert (code, found["verdict"]) == (0, "supported")
    assert all(row["lower"] < 1.6 < row["upper"] for row in found["evidence"][0]["needed"])
    code, found = check(uniform(), "C/t^1.5", *MEAN, "--constant", "C", "--sure", "2/t")
    assert (code, found["verdict"]) == (3, "inconclusive")
    assert "grows like T^0.5" in found["summary"]
    assert check(uniform(10), "C/T", *RATE)[1]["verdict"] == "inconclusive"
    assert "span a factor of 100" in check(uniform()[:, :50], "C/T", *RATE)[1]["summary"]


def test_a_summary_shows_no_marks_of_mathematics(check):
    assert "at delta = 0.2 " in check(uniform(), "C/T", *RATE)[1]["summary"]


@pytest.mark.parametrize(
    ("sign", "arguments", "message"),
    [
        (-1, ("1/t", *MEAN), "never negative"),
        (1, ("1/t", *MEAN, "--delta", "0.1"), "takes no --delta"),
        (1, ("1/delta", *MEAN), "'delta' is not a variable"),
        (1, ("1/t", "--event", "last"), "needs --delta"),
        (1, ("C/t", "--event", "always", "--constant", "C"), "some constant fits any runs"),
        (1, ("1/t", *RATE), "must be a name in the bound"),
    ],
)
def test_bad_input_gets_one_line(check, sign, arguments, message):
    status, error = check(sign * uniform(5), *arguments)
    assert (status, error.count("\n")) == (2, 1)
    assert message in error


@pytest.mark.parametrize(
    ("scale", "verdict", "words"),
    [
        (20 + np.log(T), "inconclusive", "grows without levelling off"),
        (1.2 - 0.2 / T, "supported", "rises and levels off"),
        (T**-0.1, "supported", "falls"),
        (T**0, "supported", "does not grow"),
    ],
)
def test_sure_growth_is_supported_only_if_it_levels_off(check, scale, verdict, words):
    found = check(uniform(8000) * scale, "C/T", *RATE)[1]
    assert found["verdict"] == verdict
    assert f" {words}" in found["summary"]
