"""Draw one figure as PNG and PDF."""

from pathlib import Path

from tailaudit.base.settings import Settings
from tailaudit.pipeline.jobs import Job
from tailaudit.pipeline.offers import load
from tailaudit.report.pixels import kept_if_same
from tailaudit.report.style import save


def run(job: Job, settings: Settings, threads: int) -> None:
    drawing = load(job.module, settings).figure(job.name)
    png, pdf = map(Path, job.outputs)
    with kept_if_same(png):
        save(drawing, png, pdf)
