"""Gather a claim's evidence and decide its verdicts."""

import logging
from pathlib import Path

from tailaudit.audit.bounds import bounds_path, read_bounds
from tailaudit.audit.claim import Context
from tailaudit.audit.judge import judge
from tailaudit.audit.result import ClaimResult
from tailaudit.base.settings import Settings
from tailaudit.pipeline.jobs import Job
from tailaudit.pipeline.offers import load


def run(job: Job, settings: Settings, threads: int) -> None:
    stored = bounds_path(settings, job.name)
    bounds = read_bounds(stored) if str(stored) in job.inputs else {}
    results = [path for path in map(Path, job.inputs) if path.parent == Path(job.outputs[0]).parent]
    beneath = {path.stem: ClaimResult.read(path) for path in results}
    result = judge(load(job.module, settings).claim(job.name), Context(settings, bounds, beneath))
    # How the runs were sharded changes nothing, not even the file.
    unsharded = settings.model_copy(update={"shard_runs": None})
    result.model_copy(update={"settings": unsharded}).write(Path(job.outputs[0]))
    logging.getLogger("tailaudit").info("%s. %s", result.printed.verdict, result.summary)
