"""Write what stands and what fails for the authors, in Markdown and in LaTeX."""

from pathlib import Path

from tailaudit.audit.result import ClaimResult
from tailaudit.base.settings import Settings
from tailaudit.base.storage import replacing
from tailaudit.pipeline.jobs import Job
from tailaudit.report.errata import gather
from tailaudit.report.errata_letter import Letter
from tailaudit.report.errata_markdown import Markdown
from tailaudit.report.latex.writer import Latex


def run(job: Job, settings: Settings, threads: int) -> None:
    results = [ClaimResult.read(Path(path)).marked() for path in job.inputs]
    papers = gather(results, uncited=True)  # The plan has chosen the claims.
    for output, letter in zip(job.outputs, (Letter(Markdown()), Letter(Latex())), strict=True):
        with replacing(Path(output)) as scratch:
            scratch.write_text(letter.write(papers, settings), "utf-8")
