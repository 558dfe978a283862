"""What the Snakefile asks: the plan for this config, and each job's files and resources."""

import gc
import hashlib
import os
import re
import shlex
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NoReturn

from tailaudit.base.data_folder import reserve
from tailaudit.base.errors import BAD_INPUT, FAILED, InputError
from tailaudit.base.ownership import OUTPUT, require_replaceable
from tailaudit.base.prose import plain
from tailaudit.base.settings import Settings, read_settings
from tailaudit.base.storage import write_json
from tailaudit.pipeline.cache import (
    fresh_plan,
    keeping_sources,
    plan_path,
    planned_files,
    stored_plan,
)
from tailaudit.pipeline.config import gather_config, refuse_repeats
from tailaudit.pipeline.files import lone_package
from tailaudit.pipeline.jobs import Plan
from tailaudit.pipeline.locks import alone, join_folder
from tailaudit.pipeline.records import Records
from tailaudit.pipeline.stamp import STARTED, data_files, require_untouched
from tailaudit.pipeline.studies.finding import study_paths
from tailaudit.pipeline.warm import start_server

# Steps that run only because a later one needs them.
_ON_DEMAND = ("simulate", "estimate", "bound")
# The results of BLAS can depend on how many threads it has.
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


def typed_config(given: Any) -> dict[str, Any]:
    """The config, from the files and the raw KEY=VALUE texts in Snakemake's config settings."""
    try:
        refuse_repeats(sys.argv[1:])
        return gather_config(
            given.configfiles, given.config_args, only_these=given.replace_workflow_config
        )
    except InputError as error:
        _stop(str(error))


class Audit:
    def __init__(self, config: Mapping[str, Any], leads: bool = False) -> None:
        """`leads` is false where Snakemake reads the Snakefile again, for one job on a cluster."""
        self.started, self._leads = time.time(), leads
        self.mistakes: dict[str, str] = {}
        os.environ.update(_ONE_THREAD)  # For planning. threadpoolctl cannot reach every BLAS.
        gc.freeze()  # Each full collection would go through all that Snakemake has imported.
        try:
            self.settings = read_settings(config)
            self.plan_path = plan_path(self.settings)
            _require_room()
            self._live = join_folder() if leads else None
            with alone("plan"), keeping_sources():
                self.plan = _cached_plan(self.settings, self.plan_path, self._started_ns)
                if self.settings.data is None and study_paths():
                    self._add_studies()
        except InputError as error:
            _stop(str(error))
        gc.freeze()
        self._records = Records(self.plan)
        self.results = self.settings.results.as_posix()
        self.figures = self.settings.figures.as_posix()

    @property
    def _started_ns(self) -> int:
        return int(self.started * 1e9)

    def _add_studies(self) -> None:
        """Planned afresh each time: it is quick, and a study may depend on files of its own."""
        from tailaudit.pipeline.studies.planning import with_sound_studies

        self.plan, self.mistakes = with_sound_studies(self.plan, _targets() if self._leads else ())
        key = hashlib.sha256(self.plan.model_dump_json().encode()).hexdigest()[:16]
        self.plan_path = self.plan_path.with_stem(key)
        if not self.plan_path.exists():
            write_json(self.plan_path, "plan", self.plan.model_dump(mode="json"))

    def study_targets(self) -> list[str]:
        if not study_paths():
            _stop("studies/ has no study; `tailaudit new NAME` writes one")
        if self.mistakes:
            self.refuse("")
        pages = [job for job in self.plan.of("report") if job.name != "report"]
        # All that a page shows is named too, or Snakemake would not miss it while the page exists.
        return [output for page in pages for job in (page, *page.shows) for output in job.outputs]

    @property
    def targets(self) -> list[str]:
        jobs = [j for j in self.plan.jobs.values() if j.in_all and j.step not in _ON_DEMAND]
        # It is among them, unless a study's mistake has kept it out of the plan.
        table = f"{self.results}/audit.csv"
        return list(dict.fromkeys([table, *(output for job in jobs for output in job.outputs)]))

    def unplanned(self) -> str:
        """A pattern for the files that a study with a mistake might have made, or be needed for."""
        planned = "|".join(map(re.escape, self.plan.makers))
        folders = "claims|studies|runs|tails|bounds|surveys|certificates|tightness"
        results, figures = re.escape(self.results), re.escape(self.figures)
        return f"(?!(?:{planned})$)(?:{results}/(?:(?:{folders})/.+|[^/]+)|{figures}/[^/]+)"

    def refuse(self, file: str) -> NoReturn:
        """Stop with the mistake of the study that this file is named after, or else with all."""
        words = f"-{re.sub(r'[/.]', '-', file)}-"
        named = [mistake for name, mistake in self.mistakes.items() if f"-{name}-" in words]
        _stop("\ntailaudit: ".join(named or self.mistakes.values()))

    def names(self, step: str) -> str:
        """A pattern that matches the names of this step's jobs and nothing else."""
        return "|".join(re.escape(job.name) for job in self.plan.of(step)) or "(?!)"

    def each(self, step: str, field: str) -> Callable[[Any], Any]:
        """A function of a rule's wildcards that gives this field of its job."""
        return lambda wildcards: getattr(self.plan.jobs[f"{step} {wildcards.name}"], field)

    def inputs(self, step: str, workflow: Any) -> Callable[[Any], list[str]]:
        """A rule's input function, which also has Snakemake redo a job that is not current.

        Snakemake's own memory of `params` would not do: it stays behind when results are copied,
        and cannot hold what a job turns out to read.
        """
        from snakemake.io import IOFile, ancient

        def of(wildcards: Any) -> list[str]:
            job = self.plan.jobs[f"{step} {wildcards.name}"]
            if not (self._leads and any(Path(output).exists() for output in job.outputs)):
                return job.inputs
            if not self._records.is_current(job):
                workflow.dag.forcefiles.update(job.outputs)
                return job.inputs
            # In a copy, of which Snakemake knows nothing, the files' times tell nothing either.
            is_known = workflow.persistence.metadata(IOFile(job.outputs[0]))
            return job.inputs if is_known or workflow.dag_settings.forcerun else ancient(job.inputs)

        return of

    def caption(self, wildcards: Any) -> str:
        """A figure's caption for `snakemake --report`, which reads it as reStructuredText."""
        words = plain(self.each("figure", "caption")(wildcards)).split()
        return re.sub(r"[\\*`|_]", r"\\\g<0>", " ".join(words))

    def resources(self, step: str) -> dict[str, Callable[[Any, int], int]]:
        """A rule's memory and time limit, which double with every retry."""

        def doubling(field: str) -> Callable[[Any, int], int]:
            planned = self.each(step, field)
            return lambda wildcards, attempt: planned(wildcards) * 2 ** (attempt - 1)

        return {"mem_mb": doubling("megabytes"), "runtime": doubling("minutes")}

    def shell_prefix(self, own_python: bool, warm: bool = False) -> str:
        """Defines the commands `job` and `our_python`. Passed here, the plan is no rerun trigger.

        `warm` starts a server from which this machine's jobs are forked.
        """
        python = shlex.quote(sys.executable) if own_python else _foreign_python()
        client = start_server(_ONE_THREAD) if warm and own_python else ""
        threads = " ".join(f"{name}={value}" for name, value in _ONE_THREAD.items())
        command = f"{python} -P -m tailaudit.pipeline {shlex.quote(str(self.plan_path))}"
        variables = f"{threads} {STARTED}={self._started_ns}"
        prefix = f'set -euo pipefail; job() {{ {variables} {client} {command} "$@"; }}; '
        prefix += f'our_python() {{ {python} "$@"; }}; '
        return prefix.replace("{", "{{").replace("}", "}}")

    def reserve_outputs(self, due: Iterable[Any]) -> None:
        """Keep the `due` jobs off a user's files, and other data of the same name off this folder.

        Snakemake deletes a job's outputs before it runs.
        """
        try:
            for output, logs in ((str(output), job.log) for job in due for output in job.output):
                if planned := self.plan.makers.get(output):
                    is_ours = self._records.has_written(planned, output)
                else:  # An example or a benchmark, which keeps no record.
                    is_ours = any(Path(log).exists() for log in logs)
                if not is_ours:
                    require_replaceable(Path(output), OUTPUT, "move it, or run in another folder")
            if self.settings.data is not None:
                reserve(self.settings.results, self.settings.data)
        except InputError as error:
            _stop(str(error))

    def fail(self) -> NoReturn:
        """End a run that did not finish. A job's log ends with its complaint about bad input."""
        logs = self.settings.results / "logs"
        for log in logs.rglob("*.log"):
            if log.stat().st_mtime >= self.started:
                lines = log.read_text("utf-8", "replace").splitlines()
                if lines and lines[-1].startswith("tailaudit: "):
                    raise SystemExit(BAD_INPUT)
        _stop(f"a job failed or was stopped; see {logs}, and run the same command again", FAILED)

    def print_verdicts(self) -> None:
        """Show the tables, and name the reports, that this run made or remade."""
        from tailaudit.report.overview import data_verdicts, verdict_table

        tables = self._fresh("table")
        whole = self.settings.results / "audit.csv"
        for table in [whole] if whole in tables else tables:
            on_data = self.settings.data is not None
            print(data_verdicts(self.settings) if on_data else verdict_table(table, self.settings))
        for page in self._fresh("report"):
            print(f"Open {page} in a browser.")

    def _fresh(self, step: str) -> list[Path]:
        paths = (Path(job.outputs[0]) for job in self.plan.of(step))
        return [path for path in paths if path.exists() and path.stat().st_mtime >= self.started]


def _targets() -> list[str]:
    """What is asked for by name. Snakemake tells only once it has read the Snakefile."""
    from snakemake.cli import get_argument_parser

    if not any(word.startswith(("results/", "figures/")) for word in sys.argv):
        return []
    given = get_argument_parser().parse_known_args(sys.argv[1:])[0]
    return [] if given.forcerun or given.until or given.prioritize else list(given.targets)


def _foreign_python() -> str:
    """A conda environment's Python, which sees this package and nothing else of the host's."""
    return f"PYTHONNOUSERSITE=1 PYTHONPATH={shlex.quote(str(lone_package()))} python"


def _require_room() -> None:
    """On a full disk, Snakemake's own bookkeeping would fail first, and with a traceback."""
    disk = shutil.disk_usage(".")
    if disk.total and disk.free < 10**6:  # Some file systems report no sizes.
        raise InputError(f"the disk that holds {Path.cwd()} is full; make room and run again")


def _stop(message: str, status: int = BAD_INPUT) -> NoReturn:
    print(f"tailaudit: {message}", file=sys.stderr)
    raise SystemExit(status) from None


def _cached_plan(settings: Settings, path: Path, started: int) -> Plan:
    if (plan := stored_plan(path)) is None:
        plan = fresh_plan(settings)
        require_untouched([*planned_files(), *data_files(settings)], started)
        write_json(path, "plan", plan.model_dump(mode="json"))
    return plan
