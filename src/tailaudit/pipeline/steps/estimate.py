"""Merge an experiment's shards and estimate its quantiles and rates."""

from pathlib import Path

from tailaudit.base.settings import Settings
from tailaudit.pipeline.jobs import Job
from tailaudit.simulation.runs import Runs
from tailaudit.tails.quantiles import write_tails


def run(job: Job, settings: Settings, threads: int) -> None:
    shards = [
        Runs.read(path, job.name, settings.seed, range(*map(int, path.stem.split("-"))))
        for path in map(Path, job.inputs)
    ]
    write_tails(Path(job.outputs[0]), Runs.merge(shards))
