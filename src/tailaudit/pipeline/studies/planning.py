"""Add the studies and papers in the working folder's studies/ to a plan."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from tailaudit.base.errors import InputError
from tailaudit.base.fingerprint import code_fingerprint, object_fingerprint
from tailaudit.base.imports import own_modules
from tailaudit.base.settings import Settings
from tailaudit.pipeline.catalogue import (
    Folder,
    gather,
    own_folders,
    place_of,
    refuse_clashes,
    shipped_folders,
)
from tailaudit.pipeline.jobs import Job, Plan
from tailaudit.pipeline.offers import OVERVIEW, OWN, load, reporting_errors
from tailaudit.pipeline.pages import summary_jobs
from tailaudit.pipeline.plan import chain_jobs
from tailaudit.pipeline.studies.finding import FOLDER
from tailaudit.pipeline.studies.load import code_of, forget
from tailaudit.pipeline.studies.uses import digest
from tailaudit.pipeline.studies.watch import Uses, patiently, watching

_NAMED = {"verdict": "id", "estimate": "experiment", "analyse": "file", "figure": "figure"}


def with_studies(plan: Plan) -> Plan:
    """The whole plan, for which every study must be sound."""
    plan, mistakes = with_sound_studies(plan)
    for mistake in mistakes.values():
        raise InputError(mistake)
    return plan


def with_sound_studies(plan: Plan, targets: Sequence[str] = ()) -> tuple[Plan, dict[str, str]]:
    """The jobs that need no study with a mistake, and each such study's mistake by its name.

    Each study gets a table and a page of its own, and joins those of the whole audit.
    Studies that plainly have no part in the `targets` are not even loaded, as one may hang.
    """
    jobs, pages, mistakes, disputed = list(plan.jobs.values()), [], {}, []
    sound: list[Folder] = []
    needed = _needed(folders := own_folders(), plan, targets)
    for folder in needed:
        own, namesakes = [], [f for f in folders if f.package.lower() == folder.package.lower()]
        try:
            refuse_clashes("name", ((other.path.stem, other.package) for other in namesakes))
            own = study_jobs(folder, plan.settings)
            files = _files_of(folder)  # Now, as looking for other names unloads its modules.
            _refuse_taken_names([*jobs, *own], [*sound, folder])
        except InputError as error:
            mistakes[folder.path.stem] = str(error)
            # Of two studies that give one name, neither has the better right to it.
            keys = {job.key for job in own}
            disputed += [job for job in jobs if job.key in keys and job.module.startswith(OWN)]
        else:
            sound.append(folder)
            jobs += own
            pages += summary_jobs(own, plan.settings, folder.path.stem, files)
    whole = summary_jobs(jobs, plan.settings)
    plan = Plan(settings=plan.settings, jobs={job.key: job for job in (*jobs, *pages, *whole)})
    disputed += [other for job in disputed for other in plan.resting_on(job.outputs[0])]
    barred = {job.key for job in (*disputed, *whole)} if mistakes or needed != folders else set()
    kept = {key: job for key, job in plan.jobs.items() if key not in barred}
    return Plan(settings=plan.settings, jobs=kept), mistakes


def _files_of(folder: Folder) -> list[Path]:
    """Its code in studies/, for its page. What it imports from elsewhere may be private."""
    modules = own_modules(folder.keys()) if folder.path.is_dir() else code_of(folder.package)
    files = {Path(os.path.relpath(module.file)) for module in modules if module.file}
    own = {file for file in files if file.parts[0] == FOLDER.name}
    return sorted(own, key=lambda file: (not file.is_relative_to(folder.path), file))


def _needed(folders: list[Folder], plan: Plan, targets: Sequence[str]) -> list[Folder]:
    """Every name that a study gives starts with its own, whereas a paper may give any."""

    def word(path: Path) -> str:
        return re.split(r"[-.]", path.name.lower())[0]

    results, shipped = plan.settings.results, [*plan.of("verdict"), *plan.of("figure")]
    own = set(map(Path, targets)) - {Path(output) for job in shipped for output in job.outputs}
    places = {results / "claims", results / "studies", plan.settings.figures}
    words = {word(target) if target.parent in places else None for target in own}
    if not (targets and words <= {word(f.path) for f in folders if f.path.is_file()}):
        return folders
    return [f for f in folders if word(f.path) in words or (words and f.path.is_dir())]


def study_jobs(folder: Folder, settings: Settings) -> list[Job]:
    """The jobs of one study or paper, each resting also on what its code uses in planning."""
    jobs, study, uses = _watched_jobs(folder, settings)
    if any(use.startswith("file ") for use in uses.made):
        # It may have filled a cache of its own, which its jobs and every later plan will read.
        jobs, study, uses = _watched_jobs(folder, settings)
    if not any(job.step == "verdict" for job in jobs):
        raise InputError(f"{place_of(folder.package + '.__init__')}: no module sets CLAIMS")
    code = code_of(folder.package) if study else own_modules(folder.keys())
    uses.drop_code(code)  # Each job has the code that it needs in its fingerprint already.
    states = uses.present()
    owns = {} if study else _own_parts(jobs, states)
    for job in jobs:
        rests_on, job.own = (
            study.rests_on(job.step, job.name) if study else ("", owns.get(job.key, ""))
        )
        if not study and job.step in ("simulate", "estimate") and job.name.startswith("study."):
            # Nothing tells which part of a paper's code and config its Study rests on.
            rests_on = code_fingerprint(job.module) + settings.model_dump_json(
                exclude={"shard_runs"}
            )
        job.fingerprint = object_fingerprint([job.fingerprint, rests_on, states])
    return jobs


def _watched_jobs(folder: Folder, settings: Settings) -> tuple[list[Job], Any, Uses]:
    """Its jobs, the study if it is one, and what its code used."""
    forget()  # What was loaded before would not be seen to read its files.
    is_folder = folder.path.is_dir()
    with _same_environment(), watching() as uses, reporting_errors(folder.package):
        study = None if is_folder else load(folder.package, settings)
        with patiently(folder.path, "loading" if is_folder else "taking its first steps"):
            if study:
                parts = [study]
            else:
                load(folder.package, settings)  # A folder may have no module but this one.
                parts = [*folder.parts(settings), load(f"{OVERVIEW}:{folder.path.name}", settings)]
            # Planning comes first, as it refuses what is too large to try.
            jobs = chain_jobs(parts, settings)
            for claim, _ in gather(parts, "claims"):
                for check in claim.checks:
                    check.try_out(settings)
    return jobs, study, uses


def _own_parts(jobs: list[Job], states: dict[str, str]) -> dict[str, str]:
    """For each verdict or analysis of a paper, a hash of the user's code and data behind it."""
    makers = {
        job.outputs[0]: job
        for job in jobs
        if job.step in ("verdict", "analyse") and job.module.startswith(OWN)
    }
    code = {module: code_of(module) for module in {job.module for job in makers.values()}}

    @cache
    def behind(file: str) -> dict[str, str]:
        found = {used.name: used.source.digest for used in code[makers[file].module]}
        for earlier in makers.keys() & makers[file].inputs:
            found |= behind(earlier)
        return found

    return {job.key: digest(behind(file), states) for file, job in makers.items()}


def _refuse_taken_names(jobs: list[Job], folders: list[Folder]) -> None:
    for step, what in _NAMED.items():
        refuse_clashes(what, ((job.name, job.module) for job in jobs if job.step == step))
    if any(folder.path.is_dir() for folder in folders):
        every = [pair for folder in (*shipped_folders(), *folders) for pair in folder.algorithms()]
        refuse_clashes("algorithm", ((algorithm.name, module) for algorithm, module in every))


@contextmanager
def _same_environment() -> Iterator[None]:
    """A variable or a working folder that one study sets must reach nothing else."""
    before = dict(os.environ)
    try:
        with chdir(Path.cwd()):
            yield
    finally:
        for name in os.environ.keys() - before.keys():
            del os.environ[name]
        os.environ.update(before)
