"""Simulate one shard of an experiment."""

from tailaudit.base.settings import Settings
from tailaudit.pipeline.jobs import Job
from tailaudit.pipeline.lookup import experiment_of
from tailaudit.simulation.progress import Progress


def run(job: Job, settings: Settings, threads: int) -> None:
    experiment = experiment_of(job, settings)
    shard = range(*map(int, job.name.split("/")[1].split("-")))
    progress = Progress(job.name, len(shard) * experiment.horizon)
    experiment.store(shard, settings, threads, progress=progress)
