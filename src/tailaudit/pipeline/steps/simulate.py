"""Simulate one shard of an experiment."""

from tailaudit.base.settings import Settings
from tailaudit.pipeline.jobs import Job
from tailaudit.pipeline.offers import load
from tailaudit.simulation.experiment import Experiment
from tailaudit.simulation.progress import Progress


def run(job: Job, settings: Settings, threads: int) -> None:
    name, span = job.name.split("/")
    # Naming the class puts the engine into the fingerprint of every shard.
    experiment: Experiment = load(job.module, settings).experiment(name)
    shard = range(*map(int, span.split("-")))
    progress = Progress(job.name, len(shard) * experiment.horizon)
    experiment.store(shard, settings, threads, progress=progress)
