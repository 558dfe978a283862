"""Gather stored results into one page."""

from importlib.util import decode_source
from pathlib import Path

from tailaudit.audit.result import ClaimResult
from tailaudit.base.settings import Settings
from tailaudit.base.storage import replacing
from tailaudit.pipeline.jobs import Job
from tailaudit.report.page.render import Picture, render


def run(job: Job, settings: Settings, threads: int) -> None:
    def shown(step: str) -> list[Job]:
        return [other for other in job.shows if other.step == step]

    page = render(
        [ClaimResult.read(Path(verdict.outputs[0])) for verdict in shown("verdict")],
        [Picture(f.name, Path(f.outputs[0]), f.caption, f.claims) for f in shown("figure")],
        [
            Path(other.outputs[0])
            for other in (*shown("table"), *shown("errata"), *shown("analyse"))
        ],
        settings,
        {file: decode_source(Path(file).read_bytes()) for file in job.listed},
    )
    with replacing(Path(job.outputs[0])) as scratch:
        scratch.write_text(page, "utf-8")
