"""The examples and the numbers in docs/check.md and docs/your-data.md are those of the code."""

import re
import shlex
from pathlib import Path

import numpy as np
from scipy.stats import binom

from tailaudit.base import data_limits as limits
from tailaudit.base.settings import Settings
from tailaudit.data.source import FORMATS
from tailaudit.papers.chou2022.oja.on_data import _PAST_INFORMATIVE
from tailaudit.papers.zhang2016.kernel_pca.experiments import data_experiments
from tailaudit.papers.zhang2016.kernel_pca.instances import LAMBDA_DIVISOR, MOST_ROWS

DOCS = Path(__file__).parents[2] / "docs"
CHECK, DATA = ((DOCS / name).read_text() for name in ("check.md", "your-data.md"))


def test_the_first_example_prints_what_the_page_shows(tailaudit, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", CHECK, re.S)[1], {})
    command, *shown = re.search(r"\$ tailaudit (.*?)\n  \.\.\.", CHECK, re.S)[1].splitlines()
    assert tailaudit(*shlex.split(command)).out.splitlines()[: len(shown)] == shown


def test_the_table_of_runs_follows_from_the_binomial_law():
    rows = re.findall(r"^\| (0\.\d+) \| (\S+) \| (\S+) \| (\w+) \| (\w+) \|$", CHECK, re.M)
    assert len(rows) == 6
    for delta, alpha, support, *refute in rows:
        delta, alpha = float(delta), float(alpha)
        assert support == f"{np.ceil(np.log(alpha) / np.log1p(-delta)):,.0f}"
        for runs, shown in zip((5, 10), refute, strict=True):
            enough = [k for k in range(runs + 1) if binom.sf(k - 1, runs, delta) < alpha]
            assert shown == str(min(enough, default="none"))


def test_the_sizes_and_limits_are_those_of_the_code():
    quick, default, full = (
        data_experiments("data", lambda: np.eye(2), Settings(scale=scale)).error
        for scale in ("quick", "default", "full")
    )
    assert quick.horizon == default.horizon
    text = " ".join((CHECK + DATA).split())
    for phrase in [
        f"{default.horizon} steps, or {full.horizon:,} at `full`",
        f"kernel PCA has {quick.runs} runs",
        f"subsample of {MOST_ROWS:,};",
        f"lambda = n/{LAMBDA_DIVISOR} ",
        f"{_PAST_INFORMATIVE} times the step",
        f"{limits.MOST_BYTES / 1e9:g} GB once unpacked",
        f"Excel: {limits.MOST_BYTES_AS_OBJECTS / 1e9:g} GB",
        f"{limits.MOST_CELLS // 10**6} million cells",
        f"{limits.MOST_COLUMNS:,} columns after encoding",
        f"{limits.MOST_CATEGORIES} categories",
        f"may have {limits.MOST_LOG_COLUMNS:,} columns",
        f"{limits.MOST_RUNS_OR_STEPS // 10**6} million runs",
        f"{limits.MOST_LOGGED_VALUES // 10**6} million values",
        *(f"`{suffix}`" for suffix in FORMATS),
        *(f"`{key}`" for key in Settings.model_fields if key.startswith("data_")),
    ]:
        assert phrase in text
