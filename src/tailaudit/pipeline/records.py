"""Each job's record of what it really used, kept beside its output. It decides what reruns."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from pydantic import BaseModel

from tailaudit.base.digest import file_digest
from tailaudit.base.errors import InputError
from tailaudit.base.storage import read_json, write_json
from tailaudit.pipeline.jobs import Job, Plan
from tailaudit.pipeline.studies.uses import UNKNOWABLE, UNSETTLED, state_of

# A user may put a file of their own in the place of what these write.
_FOR_PEOPLE = ("figure", "table", "errata", "report", "notebook")


class JobRecord(BaseModel):
    """`uses` holds the states that this job and all before it found, as in `studies/uses.py`."""

    mark: str
    uses: dict[str, str]
    #: Of a verdict. Other jobs' outputs are too large to hash at every run.
    digest: str = ""
    #: The digests of the outputs that are for people.
    written: tuple[str, ...] = ()


class Records:
    """Compares the records of a plan's jobs with the plan, and with things as they are."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._state_of = plan, cache(state_of)

    def path(self, job: Job) -> Path:
        return self._plan.settings.results / "records" / job.step / f"{job.name}.json"

    def read(self, job: Job) -> JobRecord | None:
        with suppress(InputError):  # Missing or damaged.
            return JobRecord.model_validate(read_json(self.path(job), "record"))
        return None

    def write(self, job: Job, uses: dict[str, str]) -> None:
        """With the uses of the jobs before it, whose files may be deleted to make room."""
        uses, makers = dict(uses), self._plan.makers
        for earlier in {makers[path].key for path in job.inputs if path in makers}:
            record = self.read(self._plan.jobs[earlier])
            for use, state in record.uses.items() if record else ():
                uses[use] = state if uses.get(use, state) == state else UNSETTLED
        record = JobRecord(
            mark=self._plan.marks[job.key],
            uses=dict(sorted(uses.items())),
            digest=_digest(job),
            written=tuple(map(file_digest, job.outputs)) if job.step in _FOR_PEOPLE else (),
        )
        write_json(self.path(job), "record", record.model_dump())

    def has_written(self, job: Job, output: str) -> bool:
        """Without digests, having run here must do: it was cut short, or its result is damaged."""
        if (record := self.read(job)) and record.written:
            return file_digest(output) in record.written
        log = self._plan.settings.results / "logs" / job.step / f"{job.name}.log"
        return bool(record) or log.exists()

    def is_current(self, job: Job) -> bool:
        record = self.read(job)
        if not record or (record.mark, record.digest) != (self._plan.marks[job.key], _digest(job)):
            return False
        return UNKNOWABLE not in record.uses and not any(self.changes(record))

    def changes(self, record: JobRecord) -> Iterator[str]:
        """The uses that are not as the job found them."""
        for use, state in record.uses.items():
            if state == UNSETTLED or (
                state != self._state_of(use) and not self._has_moved(use, record)
            ):
                yield use

    def _has_moved(self, use: str, record: JobRecord) -> bool:
        """Whether it is gone from where the working folder was, and is recorded where that is."""
        kind, _, name = use.partition(" ")
        parts = Path(name).parts
        moved = (f"{kind} {Path(*parts[start:])}" for start in range(1, len(parts) + 1))
        is_gone = name.startswith("/") and not self._state_of(f"file {name}")
        return is_gone and any(other in record.uses for other in moved)


def _digest(job: Job) -> str:
    return file_digest(job.outputs[0]) if job.step == "verdict" else ""
