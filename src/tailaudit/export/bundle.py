"""Gather a claim's files from current results, and write them without losing any of the user's."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from tailaudit.audit.claim import Claim, lemmas_of
from tailaudit.audit.evidence import Derivation
from tailaudit.audit.result import ClaimResult, claim_path
from tailaudit.audit.scope import joined
from tailaudit.base.errors import InputError
from tailaudit.base.prose import plain
from tailaudit.base.storage import made_by, origins, replacing
from tailaudit.checks.lemmas.check import Decided
from tailaudit.checks.lemmas.wording import sentence
from tailaudit.export.lemma_script import lemma_script
from tailaudit.export.note import note
from tailaudit.export.script import script_for
from tailaudit.export.trial_run import CPU_SECONDS, reproduces
from tailaudit.pipeline.jobs import Job, Plan
from tailaudit.pipeline.offers import OWN, load, reporting_errors
from tailaudit.pipeline.results import Reader, command_for, working_folder
from tailaudit.pipeline.studies.finding import FOLDER, study_paths
from tailaudit.pipeline.studies.load import load_study
from tailaudit.report.blocks import Block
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
                raise InputError(f"{folder} is not a folder; name a folder to write to")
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
    return _with_note(bundle, result, note(result, beneath=beneath, figures=figures, script=script))


def lemma_bundle(result: ClaimResult, claim: Claim) -> Bundle:
    """For a lemma that was judged just now."""
    script = _add_lemma_script(bundle := Bundle(), result, claim)
    return _with_note(bundle, result, note(result, beneath={}, figures={}, script=script))


def _with_note(bundle: Bundle, result: ClaimResult, blocks: Iterator[Block]) -> Bundle:
    bundle.files = {f"{result.claim}.tex": latex_document(blocks).encode()} | bundle.files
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
    if result.printed.verdict != "refuted":
        return None
    if lemmas_of((claim := load(job.module, result.settings).claim(result.claim)).says):
        return _add_lemma_script(bundle, result, claim)
    if study not in study_paths():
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


def _add_lemma_script(bundle: Bundle, result: ClaimResult, claim: Claim) -> str | None:
    """The script's name, if the search found a witness and the script was seen to refute it."""
    lemmas = {k.name: k.lemma for k in claim.printed.checks if isinstance(k, Decided)}
    found = (e for e in result.printed.evidence if e.kind == "witness" and e.check in lemmas)
    if (witness := next(found, None)) is None:
        return None
    name, lemma = f"{result.claim}.py", lemmas[witness.check]
    about = f"This script refutes {result.claim}. {plain(sentence([lemma])[0])}"
    for digits in (60, 4000):
        try:
            script = lemma_script(about, lemma.problem, witness.parameters, digits)
            if reproduces(script, ["mpmath"]):
                bundle.files[name] = script.encode()
                return name
            cause = f"it was still running after {CPU_SECONDS} s"
            break
        # Python limits how deep an expression is, and how long a number.
        except (InputError, SyntaxError, RecursionError, ValueError) as error:
            cause = str(error)
    bundle.remarks.append(f"There is no {name}: {cause}.")
    return None


def _used(result: ClaimResult, found: dict[str, ClaimResult]) -> dict[str, ClaimResult]:
    """Adds the claims that this one's proofs take as given, each after those that it uses."""
    evidence = [item for judgement in result.readings.values() for item in judgement.evidence]
    proofs = [item for item in evidence if isinstance(item, Derivation)]
    for claim in (claim for proof in proofs for claim in proof.uses):
        if claim not in found:
            other = ClaimResult.read(claim_path(result.settings, claim))
            _used(other, found)[claim] = other
    return found
