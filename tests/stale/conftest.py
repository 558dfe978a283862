"""A folder of studies whose jobs run in this process, as the workflow would run them."""

import os
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

import pytest

from tailaudit.base import storage
from tailaudit.base.settings import Settings
from tailaudit.pipeline.jobs import Plan
from tailaudit.pipeline.records import Records
from tailaudit.pipeline.stamp import stamping
from tailaudit.pipeline.studies.load import forget
from tailaudit.pipeline.studies.planning import with_studies

# By Hoeffding's inequality the claim holds while `size` is 1. At 4 the chance of crossing at the
# last step is that of |N(0, 1)| > 0.61, which is 0.54.
STUDY = """
import glob, json, os
from pathlib import Path
import numpy as np
from tailaudit import Bound, Family, SteppedDynamic, Study
{setup}

class Mean(SteppedDynamic):
    def __init__(self, bias=0, name="a"):
        self.bias, self.name, self.size = bias, name, {early}

    def init(self, runs):
        return {{"w": np.zeros(runs)}}

    def step(self, state, streams, t):
        size = 8 * ({late}) - 7 if t == 55 else self.size
        state["w"] += (self.bias + size * streams.signs(1)[0] - state["w"]) / t

    def observe(self, state):
        return {{"X": state["w"] ** 2}}

STUDY = Study(
    dynamic={dynamic}, control=Mean(3), horizon=56, runs=512, deltas=[0.1], deep_deltas=[],
    claims={{"last": Bound("2*log(2/delta)/T", event="last"){claims}}},
)
"""
JUDGING = ("simulate", "estimate", "bound", "analyse", "verdict")


class Project:
    settings = Settings(scale="quick")

    def write(self, name, text):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(str(text))

    def study(self, file="mine", setup="", early=1, late=1, dynamic="Mean()", claims=""):
        """`early` is evaluated as the dynamic is built, and `late` only after the trial steps."""
        source = STUDY.format(setup=setup, early=early, late=late, dynamic=dynamic, claims=claims)
        self.write(f"studies/{file}.py", source)

    def plan(self):
        return with_studies(Plan(settings=self.settings, jobs={}))

    def due(self, steps=JUDGING, plan=None):
        records = Records(plan := plan or self.plan())
        return [job for step in steps for job in plan.of(step) if not records.is_current(job)]

    @contextmanager
    def doing(self, plan, job):
        forget()
        storage.origins.update(plan.origins)
        try:
            with patch.dict(os.environ), stamping(plan, job):
                import_module(f"tailaudit.pipeline.steps.{job.step}").run(job, plan.settings, 1)
                yield
        finally:
            storage.origins.clear()

    def run(self, steps=JUDGING):
        for job in self.due(steps, plan := self.plan()):
            with self.doing(plan, job):
                pass


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Its folder is `work`, so that `tmp_path` has room for what lies outside it."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    return Project()
