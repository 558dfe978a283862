"""Write what stands and what fails for the authors, in Markdown and in LaTeX."""

from pathlib import Path

from tailaudit.audit.result import ClaimResult
from tailaudit.base.settings import Settings
from tailaudit.base.storage import replacing
from tailaudit.pipeline.jobs import Job
from tailaudit.report.errata import letter
from tailaudit.report.latex import latex_document
from tailaudit.report.markdown import markdown


def run(job: Job, settings: Settings, threads: int) -> None:
    blocks = list(letter([ClaimResult.read(Path(path)).marked() for path in job.inputs], settings))
    texts = markdown(blocks) + "\n", latex_document(blocks)
    for output, text in zip(job.outputs, texts, strict=True):
        with replacing(Path(output)) as scratch:
            scratch.write_text(text, "utf-8")
