"""The jobs that present other jobs' results: tables, reports and notebooks."""

import json
from collections.abc import Sequence
from pathlib import Path

from tailaudit.base.fingerprint import code_fingerprint, object_fingerprint
from tailaudit.base.settings import Settings
from tailaudit.pipeline.files import notebooks, page_templates
from tailaudit.pipeline.jobs import Job

_STEPS = "tailaudit.pipeline.steps"


def summary_jobs(
    jobs: Sequence[Job], settings: Settings, own: str | None = None, code: Sequence[Path] = ()
) -> list[Job]:
    """A table of these jobs' verdicts, their errata, and a page of all that they store.

    `own` is the name of the study or paper in studies/ that the jobs are for, and `code` its files.
    """
    table, errata, page = "audit", "errata", "report"
    if own:
        table, errata, page = f"studies/{own}", f"studies/{own}.errata", f"studies/{own}"
    table_job = Job(
        step="table",
        name=table,
        inputs=_verdicts(jobs),
        outputs=[str(settings.results / f"{table}.csv")],
        fingerprint=code_fingerprint(f"{_STEPS}.table"),
    )
    cited = _verdicts([job for job in jobs if job.is_cited])
    errata_job = Job(
        step="errata",
        name=errata,
        inputs=cited or _verdicts(jobs),
        outputs=[str(settings.results / f"{errata}.{kind}") for kind in ("md", "tex")],
        fingerprint=code_fingerprint(f"{_STEPS}.errata"),
        in_all=bool(cited),  # A study that names no authors gets its errata on request.
    )
    letters = [errata_job] if settings.data is None else []
    shown = [job for job in jobs if job.step in ("verdict", "analyse", "figure")]
    shown += letters if cited else []
    printed = [path.read_bytes() for path in (*page_templates(), *code)]
    look = [code_fingerprint(f"{_STEPS}.report"), *printed]
    words = [(job.name, job.caption, job.claims) for job in shown]
    report_job = Job(
        step="report",
        name=page,
        inputs=[job.outputs[0] for job in (table_job, *shown)],
        outputs=[str(settings.results / f"{page}.html")],
        fingerprint=object_fingerprint([look, words, settings.model_dump_json()]),
        shows=[table_job, *shown],
        listed=[path.as_posix() for path in code],
    )
    return [table_job, *letters, report_job]


def notebook_jobs(settings: Settings) -> list[Job]:
    code = code_fingerprint(f"{_STEPS}.notebook", "tailaudit", "tailaudit.framework")
    jobs = []
    for path in notebooks():
        # Not its outputs, which are committed too.
        cells = json.loads(path.read_bytes())["cells"]
        source = "\n".join(cell["cell_type"] + "".join(cell["source"]) for cell in cells)
        jobs.append(
            Job(
                step="notebook",
                name=path.stem,
                inputs=[str(settings.results / "audit.csv")] if "read_results" in source else [],
                outputs=[str(settings.results / "notebooks" / path.name)],
                fingerprint=object_fingerprint([code, source]),
            )
        )
    return jobs


def _verdicts(jobs: Sequence[Job]) -> list[str]:
    return [job.outputs[0] for job in jobs if job.step == "verdict"]
