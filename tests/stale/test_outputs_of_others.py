"""A run replaces its own files, however they were left, and no others."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from tailaudit.pipeline.__main__ import _withdraw
from tailaudit.pipeline.records import Records
from tailaudit.pipeline.workflow import Audit

MINE = 'Mine, on {"format": "tailaudit/claim"} and tailaudit.'


def refused(plan, job):
    audit = SimpleNamespace(plan=plan, settings=plan.settings, _records=Records(plan))
    try:
        Audit.reserve_outputs(audit, [SimpleNamespace(output=job.outputs, log=[])])
    except SystemExit:
        return True
    return False


@pytest.mark.parametrize("step", ["table", "errata"])
def test_a_users_file_stays_before_and_after_a_run(project, step):
    project.study()
    project.run()
    job = (plan := project.plan()).of(step)[0]
    project.write(file := job.outputs[-1], MINE)
    assert refused(plan, job)
    project.run([step])
    project.write(f"results/quick/logs/{step}/{job.name}.log", "")
    assert not refused(plan, job)
    ours = Path(file).read_text()
    project.write(file, MINE)
    assert refused(plan, job)
    _withdraw(plan, Path(plan.of("estimate")[0].outputs[0]))
    assert Path(file).read_text() == MINE
    project.write(file, ours)
    Records(plan).path(job).unlink()  # As when it is killed just before its end.
    assert not refused(plan, job)


def test_stored_results_are_rebuilt_when_damaged_or_without_a_record(project):
    project.study()
    project.run()
    plan = project.plan()
    for job in (plan.of("simulate")[0], plan.of("verdict")[0]):
        intact = (file := Path(job.outputs[0])).read_bytes()
        file.write_bytes(bytes(100))
        assert not refused(plan, job)
        Records(plan).path(job).unlink()
        assert refused(plan, job)
        file.write_bytes(intact)
        assert not refused(plan, job)
