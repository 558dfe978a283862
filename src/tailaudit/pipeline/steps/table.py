"""Collect the verdicts in audit.csv."""

from pathlib import Path

from tailaudit.audit.result import ClaimResult
from tailaudit.base.settings import Settings
from tailaudit.pipeline.jobs import Job
from tailaudit.report.table import write_audit_table


def run(job: Job, settings: Settings, threads: int) -> None:
    write_audit_table(Path(job.outputs[0]), [ClaimResult.read(Path(path)) for path in job.inputs])
