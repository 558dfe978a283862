"""Around a job: watch what it uses, make sure that it ran the planned code, and record it."""

import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from importlib import import_module
from pathlib import Path

from tailaudit.base.errors import InputError
from tailaudit.base.settings import Settings
from tailaudit.pipeline.files import PACKAGE, notebooks, page_templates
from tailaudit.pipeline.jobs import Job, Plan
from tailaudit.pipeline.offers import OWN
from tailaudit.pipeline.records import Records
from tailaudit.pipeline.studies.unseen import add_nearby_files, add_times
from tailaudit.pipeline.studies.watch import Uses, touched, watching

#: The variable in which a run tells its jobs when it began, in nanoseconds.
STARTED = "TAILAUDIT_STARTED"


@contextmanager
def stamping(plan: Plan, job: Job) -> Iterator[None]:
    """The job's outputs are current only if the block ends well."""
    started, records = int(os.environ.get(STARTED) or time.time_ns()), Records(plan)
    records.path(job).unlink(missing_ok=True)
    is_own = job.module.startswith(OWN) or bool(job.module.partition(":")[2])
    with watching(is_job=True) if is_own else nullcontext(Uses()) as uses:
        yield
    try:
        require_untouched([*uses.code, *data_files(plan.settings), *_our_files(job)], started)
    except InputError:
        for output in job.outputs:
            Path(output).unlink(missing_ok=True)
        raise
    if job.module.startswith(OWN):
        code = import_module("tailaudit.pipeline.studies.load").code_of(job.module)
        add_nearby_files(uses, code)
        uses.drop_code(code)
    add_times(uses)
    planned = {f"{kind} {path}" for kind in ("file", "time") for path in job.inputs + job.outputs}
    records.write(job, {use: state for use, state in uses.settled().items() if use not in planned})


def require_untouched(files: Iterable[Path], since: int) -> None:
    """A mark names the code that was planned, which after an edit may not be the code that ran."""
    for file in files:
        if touched(file, since):
            raise InputError(
                f"{os.path.relpath(file)} was changed during the run, so the run stops; "
                "run the same command again"
            )


def data_files(settings: Settings) -> list[Path]:
    """The file that the config names, if any. Like code, it is hashed only in planning."""
    return [Path(settings.data)] if settings.data else []


def _our_files(job: Job) -> list[Path]:
    if job.step == "notebook":  # Its kernel is another process, and may import anything.
        return [*PACKAGE.rglob("*.py"), *(path for path in notebooks() if path.stem == job.name)]
    ours = [sys.modules[name] for name in list(sys.modules) if name.startswith("tailaudit.")]
    files = [Path(file) for module in ours if (file := getattr(module, "__file__", None))]
    return files + page_templates() * (job.step == "report")
