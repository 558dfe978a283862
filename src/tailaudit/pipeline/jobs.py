"""The plan: every job with its files. Light to import, because each job and each run reads it."""

import hashlib
import math
from functools import cache, cached_property
from pathlib import Path

from pydantic import BaseModel

from tailaudit.base.settings import Settings

# A time limit allows for a slow machine, a single thread, and checks that state no cost.
_SPARE_MINUTES, _SAFETY_FACTOR = 20, 4


class Job(BaseModel):
    """`fingerprint` changes exactly when the job must run again though its inputs have not."""

    step: str
    name: str
    module: str = ""  # defines the claim, experiment, analysis or figure
    inputs: list[str] = []
    outputs: list[str]
    fingerprint: str
    own: str = ""  # the user's own code and data in the fingerprint; the same in every release
    seconds: float = 1.0  # on one core
    threads: int = 1
    megabytes: int = 1000
    in_all: bool = True
    is_cited: bool = False  # a verdict that belongs in the errata
    caption: str = ""
    claims: list[str] = []
    shows: list["Job"] = []  # whose outputs a report puts on its page
    listed: list[str] = []  # the user's files that a report prints in full

    @property
    def key(self) -> str:
        return f"{self.step} {self.name}"

    @property
    def priority(self) -> int:
        """Long jobs start first, so that no core idles at the end."""
        return round(self.seconds)

    @property
    def minutes(self) -> int:
        return _SPARE_MINUTES + math.ceil(_SAFETY_FACTOR * self.seconds / 60)


class Plan(BaseModel):
    settings: Settings
    jobs: dict[str, Job]

    def of(self, step: str) -> list[Job]:
        return [job for job in self.jobs.values() if job.step == step]

    @cached_property
    def makers(self) -> dict[str, Job]:
        """The job that makes each file."""
        return {path: job for job in self.jobs.values() for path in job.outputs}

    @cached_property
    def marks(self) -> dict[str, str]:
        """For each job, a name for the code, data and config behind it and behind its inputs.

        It is the job's key, a hash of all that, and a hash of the user's own part if there is one.
        """

        @cache
        def ancestry(key: str) -> str:
            job = self.jobs[key]
            before = [self.makers[path] for path in job.inputs if path in self.makers]
            # Shards are left out, as their sizes change nothing. Their estimate stands for them.
            earlier = [ancestry(other.key) for other in before if other.step != "simulate"]
            return hashlib.sha256(" ".join([job.fingerprint, *earlier]).encode()).hexdigest()[:16]

        return {key: f"{key} {ancestry(key)} {job.own}".strip() for key, job in self.jobs.items()}

    @property
    def origins(self) -> dict[Path, str]:
        """For each output, the mark that it must carry."""
        return {Path(path): self.marks[job.key] for path, job in self.makers.items()}

    def resting_on(self, file: str) -> list[Job]:
        """The jobs that need this file, directly or through others."""
        found: dict[str, Job] = {}
        files = {file}
        while new := [
            j for j in self.jobs.values() if j.key not in found and not files.isdisjoint(j.inputs)
        ]:
            found |= {job.key: job for job in new}
            files = {output for job in new for output in job.outputs}
        return list(found.values())
