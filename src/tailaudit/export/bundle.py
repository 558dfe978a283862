"""Gather a claim's files from current results, and write them without losing any of the user's."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from tailaudit.audit.evidence import Derivation
from tailaudit.audit.result import ClaimResult, claim_path
from tailaudit.audit.scope import joined
from tailaudit.base.errors import InputError
from tailaudit.base.storage import made_by, origins, replacing
from tailaudit.export.note import note
from tailaudit.export.script import script_for
from tailaudit.export.trial_run import CPU_SECONDS, reproduces
from tailaudit.pipeline.jobs import Job, Plan
from tailaudit.pipeline.offers import OWN, load, reporting_errors
from tailaudit.pipeline.results import Reader, command_for, working_folder
from tailaudit.pipeline.studies.finding import FOLDER, study_paths
from tailaudit.pipeline.studies.load import load_study
from tailaudit.report.latex import latex_document
from tailaudit.report.style import save


@dataclass
class Bundle:
    """`files` maps names to contents. `remarks` say what is left out, and why."""

    files: dict[str, bytes] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)

    def write(self, folder: Path, *, overwrite: bool) -> list[Path]:
        """Writes nothing if any file that differs is in the way."""
        paths = {folder / name: content for name, content in self.files.items()}
        try:
            if folder.exists() and not folder.is_dir():
                raise InputError(f"{folder} is not a folder; give --to a folder")
            for path, content in paths.items():
                if not overwrite and path.exists() and path.read_bytes() != content:
                    advice = "move it, choose another folder, or add --overwrite"
                    raise InputError(f"{path} exists and differs, so nothing was written; {advice}")
        except OSError as error:
            raise InputError(f"cannot read {error.filename}: {error.strerror}") from None
        for path, content in paths.items():
            with replacing(path) as scratch:
                scratch.write_bytes(content)
        return list(paths)


def bundle_for(paths: Sequence[Path]) -> Bundle:
    """For the first of these results that is current."""
    reader, bundle = Reader(), Bundle()
    opened = reader.best(paths)
    result = opened.result
    if opened.outdated:
        raise InputError(f"{opened.path} is outdated, so it is not exported: {opened.outdated}")
    if not made_by(opened.path):
        raise InputError(
            f"{opened.path} does not say which code made it, so it may be outdated; "
            "make it again with `tailaudit run`"
        )
    with chdir(working_folder(opened.path)):
        plan = reader.plan_of(result)
        assert plan is not None  # Or the result would be outdated.
        with _only_current_files(plan):
            figures = _add_figures(bundle, result, plan)
            beneath = _used(result, {})
        script = _add_script(bundle, result, plan.jobs[f"verdict {result.claim}"])
    document = latex_document(note(result, beneath=beneath, figures=figures, script=script))
    bundle.files = {f"{result.claim}.tex": document.encode()} | bundle.files
    return bundle


@contextmanager
def _only_current_files(plan: Plan) -> Iterator[None]:
    """Within the block, reading a stored file that other code made is an error."""
    origins.update(plan.origins)
    try:
        yield
    finally:
        origins.clear()


def _add_figures(bundle: Bundle, result: ClaimResult, plan: Plan) -> dict[str, str]:
    """The captions by file. Figures are drawn again, as a stored one does not say if it is old."""
    captions: dict[str, str] = {}
    for job in plan.of("figure"):
        if result.claim not in job.claims:
            continue
        try:
            content = _drawn(job, plan)
        except InputError as error:
            bundle.remarks.append(f"The figure {job.name} is left out: {error}")
            continue
        # Not ID.pdf, which pdflatex writes.
        name = f"{result.claim}-figure-{len(captions) + 1}.pdf"
        bundle.files[name], captions[name] = content, job.caption
    return captions


def _drawn(job: Job, plan: Plan) -> bytes:
    if missing := [path for path in job.inputs if not Path(path).exists()]:
        raise InputError(f"it needs {missing[0]}; try: {command_for(job, plan.settings)}")
    with reporting_errors(job.module), tempfile.TemporaryDirectory() as scratch:
        pdf = Path(scratch, "figure.pdf")
        save(load(job.module, plan.settings).figure(job.name), pdf)
        return pdf.read_bytes()


def _add_script(bundle: Bundle, result: ClaimResult, job: Job) -> str | None:
    """The script's name, if it was seen to refute the claim."""
    study = FOLDER / f"{job.module.removeprefix(OWN)}.py"
    if result.printed.verdict != "refuted" or study not in study_paths():
        return None
    name = f"{result.claim}.py"
    try:
        script = script_for(result, load_study(study))
        is_seen = reproduces(script.text, script.own_modules)
    except InputError as error:
        bundle.remarks.append(f"There is no {name}: {error}.")
        return None
    bundle.files[name] = script.text.encode()
    if script.holds:
        bundle.remarks.append(f"{name} holds a copy of {joined([str(p) for p in script.holds])}.")
    if not is_seen:
        bundle.remarks.append(
            f"{name} was still running after {CPU_SECONDS} s, so it has not been seen to refute "
            "the claim; run it before you send it."
        )
    return name if is_seen else None


def _used(result: ClaimResult, found: dict[str, ClaimResult]) -> dict[str, ClaimResult]:
    """Adds the claims that this one's proofs take as given, each after those that it uses."""
    evidence = [item for judgement in result.readings.values() for item in judgement.evidence]
    proofs = [item for item in evidence if isinstance(item, Derivation)]
    for claim in (claim for proof in proofs for claim in proof.uses):
        if claim not in found:
            other = ClaimResult.read(claim_path(result.settings, claim))
            _used(other, found)[claim] = other
    return found
