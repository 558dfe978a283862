"""Evaluate a claim's bounds over the windows of its experiments."""

from pathlib import Path

from tailaudit.audit.bounds import write_bounds
from tailaudit.base.settings import Settings
from tailaudit.pipeline.jobs import Job
from tailaudit.pipeline.offers import load


def run(job: Job, settings: Settings, threads: int) -> None:
    write_bounds(Path(job.outputs[0]), load(job.module, settings).claim(job.name).bounds(settings))
