"""Compute one analysis."""

from pathlib import Path

from tailaudit.base.settings import Settings
from tailaudit.pipeline.jobs import Job
from tailaudit.pipeline.offers import load


def run(job: Job, settings: Settings, threads: int) -> None:
    output = Path(job.outputs[0])
    analysis = next(a for a in load(job.module, settings).analyses if a.output == output)
    analysis.compute(output, threads)
