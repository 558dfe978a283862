"""Simulate one shard of an experiment."""

from pathlib import Path

from tailaudit.base.settings import Settings
from tailaudit.pipeline.jobs import Job
from tailaudit.pipeline.lookup import experiment_of
from tailaudit.simulation.progress import Progress
from tailaudit.simulation.runner import simulate
from tailaudit.simulation.runs import checkpoints


def run(job: Job, settings: Settings, threads: int) -> None:
    experiment = experiment_of(job, settings)
    shard = range(*map(int, job.name.split("/")[1].split("-")))
    runs = simulate(
        experiment.build(),
        checkpoints(experiment.horizon),
        shard,
        seed=settings.seed,
        name=experiment.name,
        threads=threads,
        progress=Progress(job.name, len(shard) * experiment.horizon),
    )
    runs.write(Path(job.outputs[0]), experiment.name, settings.seed, shard.start)
