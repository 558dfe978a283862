"""Open stored results, and tell whether today's code and data would still make them."""

import csv
import shlex
import warnings
from collections.abc import Sequence
from contextlib import chdir
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from tailaudit.audit.result import ClaimResult
from tailaudit.base.digest import file_digest
from tailaudit.base.errors import InputError
from tailaudit.base.settings import Settings, read_settings
from tailaudit.base.storage import made_by
from tailaudit.pipeline.cache import fresh_plan, plan_path, stored_plan
from tailaudit.pipeline.catalogue import Folder, own_folders
from tailaudit.pipeline.jobs import Job, Plan
from tailaudit.pipeline.offers import OWN
from tailaudit.pipeline.records import Records
from tailaudit.pipeline.studies.uses import described

#: From the largest scale to the smallest.
FOLDERS = ("results/full", "results", "results/quick")


@dataclass(frozen=True)
class Opened:
    """`outdated` says why the result is not current, or is None."""

    path: Path
    result: ClaimResult
    outdated: str | None

    def as_json(self) -> dict[str, Any]:
        return self.result.model_dump(mode="json") | {"outdated": self.outdated}


@dataclass(frozen=True)
class Outdated:
    """Why a result is not current, and whether the user's own code or data is a cause.

    It only `may_be_own` in a result of an older release, or if nobody saw the changed file read.
    """

    reason: str
    is_own: bool = False
    may_be_own: bool = False


class Reader:
    """Compares each result with the job that would make it now. Plans each study once."""

    def __init__(self) -> None:
        self._plans: dict[tuple[Path, Settings, Folder | None], Plan | InputError] = {}
        self._records: dict[int, Records] = {}

    def best(self, paths: Sequence[Path]) -> Opened:
        """The first of these results that is current, or else the newest."""
        opened = []
        for path in paths:
            result = ClaimResult.read(path)
            outdated = self.outdated(path, result)
            opened.append(Opened(path, result, outdated.reason if outdated else None))
            if not outdated:
                return opened[-1]
        return max(opened, key=lambda item: item.path.stat().st_mtime_ns)

    def outdated(self, path: Path, result: ClaimResult) -> Outdated | None:
        if not (mark := made_by(path)):  # No job of the workflow wrote it.
            return None
        path = path.absolute()
        with chdir(working_folder(path)):
            try:
                plan = self.plan_of(result)
            except InputError as error:
                reason = f"it cannot be made again as things stand: {error}"
                return Outdated(reason, is_own=bool(_own_part(mark)), may_be_own=True)
            if plan is None:
                gone = f"no study or paper here makes the claim '{result.claim}' any more"
                return Outdated(gone, is_own=bool(_own_part(mark)) and Path(result.place).is_file())
            return self._compare(path, mark, plan, plan.jobs[f"verdict {result.claim}"])

    def outdated_certificate(self, path: Path) -> Outdated | None:
        """Only a change of the user's own counts, since a certificate holds its whole proof."""
        if not _own_part(mark := made_by(path) or ""):
            return None
        path, key = path.absolute(), " ".join(mark.split(" ")[:2])
        scale = next((s for s in ("quick", "full") if s == path.parent.parent.name), "default")
        with chdir(working_folder(path)):
            folders = sorted(own_folders(), key=lambda folder: folder.path.stem not in key)
            try:
                plan = self._plan_with(key, read_settings({"scale": scale}), folders)
            except InputError as error:
                return Outdated(f"it cannot be made again as things stand: {error}", is_own=True)
            outdated = self._compare(path, mark, plan, plan.jobs[key]) if plan else None
        return outdated if outdated and outdated.is_own else None

    def plan_of(self, result: ClaimResult) -> Plan | None:
        """The jobs of the papers, or of the study in the working folder, that make this claim."""
        own = own_folders()
        if studies := [folder for folder in own if folder.path.as_posix() == result.place]:
            return self._plan_with(f"verdict {result.claim}", result.settings, studies)
        # A study's claim that cites a paper has its place there.
        citing = [f for f in own if f.path.is_file() and result.claim.startswith(f"{f.path.stem}-")]
        papers = [*citing, None, *(folder for folder in own if folder.path.is_dir())]
        return self._plan_with(f"verdict {result.claim}", result.settings, papers)

    def _plan_with(
        self, job: str, settings: Settings, folders: Sequence[Folder | None]
    ) -> Plan | None:
        """A mistake in one of these counts only if no other has the job. None is those shipped."""
        mistakes = []
        for folder in folders:
            if (key := (Path.cwd(), settings, folder)) not in self._plans:
                try:
                    self._plans[key] = _plan(settings, folder)
                except InputError as error:
                    self._plans[key] = error
            if isinstance(plan := self._plans[key], InputError):
                mistakes.append(plan)
            elif job in plan.jobs:
                return plan
        if mistakes:
            raise mistakes[0]
        return None

    def _compare(self, path: Path, mark: str, plan: Plan, job: Job) -> Outdated | None:
        records = self._records.setdefault(id(plan), Records(plan))
        record, again = records.read(job), f"make it again with: {command_for(job, plan.settings)}"
        changed = "the code or data that it rests on has changed since it was made"
        if _own_part(mark) not in ("", job.own):
            return Outdated(f"{changed}; {again}", is_own=True)
        if record and record.mark == mark:
            # A later run, on other data, has replaced it.
            if record.uses and record.digest not in ("", file_digest(str(path))):
                return Outdated(f"{changed}; {again}", is_own=True)
            if uses := list(records.changes(record)):
                seen = [use for use in uses if not use.startswith("nearby ")]
                reason = f"{changed} ({described((seen or uses)[0])}); {again}"
                return Outdated(reason, is_own=bool(seen) or job.step != "verdict", may_be_own=True)
        if mark != plan.marks[job.key]:
            return Outdated(f"{changed}; {again}", may_be_own=bool(job.own) and not _own_part(mark))
        if job.module.startswith(OWN) and not (record and record.mark == mark):
            return Outdated(f"{records.path(job)} does not say what it was made from; {again}")
        return None


def _own_part(mark: str) -> str:
    """Empty for a result that rests on nothing of the user's, and for one of an older release."""
    return " ".join(mark.split(" ")[3:])


def working_folder(path: Path) -> Path:
    """The folder from which the workflow wrote this result."""
    above = (folder.parent for folder in path.absolute().parents if folder.name == "results")
    return next(above, Path.cwd())


def read_results(folder: str | Path | None = None) -> dict[str, dict[str, Any]]:
    """Results by claim id, each as `tailaudit show ID --json` gives it.

    `folder` holds claims/. By default they are the nearest results at or above the working folder.
    A result whose code or data has changed since says so under "outdated", and causes a warning.
    """
    paths: dict[str, list[Path]] = {}
    for place in _nearest_folders() if folder is None else [Path(folder)]:
        for path in _claim_files(place):
            paths.setdefault(path.stem, []).append(path)
    if not paths:
        raise InputError(
            f"there are no results in {folder or 'this folder or above it'}; "
            "build them with `tailaudit run --config scale=quick`"
        )
    reader = Reader()
    results = {claim: reader.best(scales).as_json() for claim, scales in paths.items()}
    if old := [claim for claim, result in results.items() if result["outdated"]]:
        others = f", like {len(old) - 1} more," if len(old) > 1 else ""
        warnings.warn(f"{old[0]}{others} is outdated: {results[old[0]]['outdated']}", stacklevel=2)
    return results


def _nearest_folders() -> list[Path]:
    for top in (Path.cwd(), *Path.cwd().parents):
        if _tables(top) and (top / "claims").is_dir():
            return [top]
        if found := [top / name for name in FOLDERS if (top / name / "claims").is_dir()]:
            return found
    return []


def _tables(folder: Path) -> list[Path]:
    return [*folder.glob("audit.csv"), *sorted(folder.glob("studies/*.csv"))]


def _claim_files(folder: Path) -> list[Path]:
    """All that are stored, starting with those that the tables list, in their order."""
    listed: list[Path] = []
    for table in _tables(folder):
        with table.open(newline="", encoding="utf-8") as file:
            listed += [folder / "claims" / f"{r.get('claim')}.json" for r in csv.DictReader(file)]
    listed += sorted(folder.glob("claims/*.json"))
    return [path for path in dict.fromkeys(listed) if path.is_file()]


def _plan(settings: Settings, study: Folder | None) -> Plan:
    if study is None:
        return _papers_plan(settings, plan_path(settings))
    from tailaudit.pipeline.studies.planning import study_jobs

    return Plan(settings=settings, jobs={job.key: job for job in study_jobs(study, settings)})


@cache
def _papers_plan(settings: Settings, path: Path) -> Plan:
    return stored_plan(path) or fresh_plan(settings)


def command_for(job: Job, settings: Settings) -> str:
    changes = [
        f"{key}={','.join(value) if isinstance(value, tuple) else value}"
        for key, value in settings.model_dump(exclude_defaults=True).items()
    ]
    config = ["--config", *changes] if changes else []
    return shlex.join(["tailaudit", "run", job.outputs[0], *config])
