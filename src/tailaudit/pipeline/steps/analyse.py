"""Compute one analysis."""

from pathlib import Path

from tailaudit.base.settings import Settings
from tailaudit.pipeline.jobs import Job
from tailaudit.pipeline.offers import offered


def run(job: Job, settings: Settings, threads: int) -> None:
    output = Path(job.outputs[0])
    analysis = next(a for a in offered(job.module, "analyses", settings) if a.output == output)
    analysis.compute(output, threads)
