"""Bring the README's findings and the manual's generated blocks in step with the results."""

from pathlib import Path

from tailaudit.audit.result import ClaimResult, claim_path
from tailaudit.base.errors import InputError
from tailaudit.base.settings import Settings
from tailaudit.checks.tightness.results import tables_among
from tailaudit.pipeline.jobs import Job
from tailaudit.report.manual import refresh_manual
from tailaudit.report.readme import refresh
from tailaudit.report.standing import briefs_of


def run(job: Job, settings: Settings, threads: int) -> None:
    if settings != Settings():
        raise InputError(
            "the README shows the default config; run `snakemake readme` with no other"
        )
    files = [Path(path) for path in job.inputs]
    results = [ClaimResult.read(file) for file in files if file == claim_path(settings, file.stem)]
    refresh(briefs_of(results, tables_among(files, settings)))
    refresh_manual(files, settings)
