"""Work out the jobs from the claims, analyses and figures, each with a hash of what it rests on."""

import re
from collections.abc import Iterator, Sequence
from graphlib import CycleError

from tailaudit.audit.bounds import bounds_path
from tailaudit.audit.claim import Claim
from tailaudit.audit.foundations import beneath
from tailaudit.audit.result import claim_path
from tailaudit.base.digest import file_digest
from tailaudit.base.errors import InputError
from tailaudit.base.fingerprint import code_fingerprint, object_fingerprint
from tailaudit.base.settings import Settings
from tailaudit.pipeline.catalogue import gather, place_of, refuse_clashes, shipped_folders
from tailaudit.pipeline.costs import BOUND_SECONDS_PER_STEP, checked_requests, with_costs
from tailaudit.pipeline.jobs import Job, Plan
from tailaudit.pipeline.offers import OVERVIEW, PaperPart, load
from tailaudit.pipeline.pages import notebook_jobs, summary_jobs
from tailaudit.report.drawing import Drawing
from tailaudit.simulation.experiment import Experiment

_STEPS = "tailaudit.pipeline.steps"


def make_plan(settings: Settings) -> Plan:
    """The jobs of the shipped papers."""
    parts = [part for folder in shipped_folders() for part in folder.parts(settings)]
    jobs = chain_jobs([*parts, load(f"{OVERVIEW}:", settings)], settings)
    data = file_digest(settings.data)[:16]
    for job in jobs:
        job.own = data * (job.step in ("verdict", "analyse"))
    pages = summary_jobs(jobs, settings)
    if settings.data is None:
        pages += notebook_jobs(settings)
    return Plan(settings=settings, jobs={job.key: job for job in (*jobs, *pages)})


def chain_jobs(parts: Sequence[PaperPart], settings: Settings) -> list[Job]:
    """The jobs that make all that these offer."""
    claims, analyses, drawings = (gather(parts, what) for what in ("claims", "analyses", "figures"))
    refuse_clashes("id", ((claim.id, part.key) for claim, part in claims))
    refuse_clashes("file", ((str(analysis.output), part.key) for analysis, part in analyses))
    refuse_clashes("figure", ((drawing.name, part.key) for drawing, part in drawings))
    jobs: list[Job] = []
    experiments = _distinct(
        [(e, part.key) for c, part in claims for k in c.checks for e in k.experiments(settings)]
        + [(e, part.key) for other, part in [*analyses, *drawings] for e in other.experiments]
    )
    requests = checked_requests([e for e, _ in experiments.values()], settings)

    below = _beneath(claims)
    for claim, part in claims:
        jobs += _claim_jobs(claim, part, sorted(below[claim.id]), settings)
    for analysis, part in analyses:
        jobs.append(
            Job(
                step="analyse",
                name=analysis.output.relative_to(settings.results).as_posix(),
                module=part.key,
                inputs=[*_stored(analysis.experiments, settings), *map(str, analysis.inputs)],
                outputs=[str(analysis.output)],
                fingerprint=_judging_fingerprint(part, "analyse", settings),
                seconds=analysis.seconds,
            )
        )
    for drawing, part in drawings:
        jobs.append(_figure_job(drawing, part, settings))
    for experiment, module in experiments.values():
        jobs += _experiment_jobs(experiment, module, settings)
    return [with_costs(job, requests, settings) for job in jobs]


def _distinct(wanted: Sequence[tuple[Experiment, str]]) -> dict[str, tuple[Experiment, str]]:
    """Experiments by name. The name seeds the runs and names their files, so it has one meaning."""
    found: dict[str, tuple[Experiment, str]] = {}
    meanings: dict[str, str] = {}
    for experiment, module in wanted:
        _require_name("an experiment", experiment.name, module)
        _, first = found.setdefault(experiment.name, (experiment, module))
        meaning = object_fingerprint([experiment.build(), experiment.horizon, experiment.runs])
        if meanings.setdefault(experiment.name, meaning) != meaning:
            refuse_clashes("experiment", [(experiment.name, first), (experiment.name, module)])
    return found


def _beneath(claims: Sequence[tuple[Claim, PaperPart]]) -> dict[str, set[str]]:
    needs = {claim.id: claim.needs for claim, _ in claims}
    for claim, part in claims:
        _require_name("a claim", claim.id, part.key)
        if unknown := [other for other in claim.needs if other not in needs]:
            missing = f"'{unknown[0]}', which is no claim of its paper"
            raise InputError(f"{place_of(part.key)}: '{claim.id}' rests on {missing}")
    try:
        return beneath(needs)
    except CycleError as error:
        raise InputError(f"claims rest on each other: {', '.join(error.args[1])}") from None


def _require_name(what: str, name: str, module: str) -> None:
    """Names become parts of paths and of commands."""
    if not re.fullmatch(r"\w[\w.+-]{0,149}", name, re.ASCII):
        advice = "use letters, digits, and . + - _"
        raise InputError(f"{place_of(module)}: {name!r} cannot name {what}; {advice}")


def _stored(experiments: Sequence[Experiment], settings: Settings) -> list[str]:
    shards = [e.shard_path(settings, shard) for e in experiments for shard in e.shards(settings)]
    return [str(path) for path in (*shards, *(e.tails_path(settings) for e in experiments))]


def _judging_fingerprint(part: PaperPart, step: str, settings: Settings) -> str:
    """Any change to the config may change what is judged, except how runs are sharded."""
    config = settings.model_dump(mode="json", exclude={"shard_runs"})
    code = code_fingerprint(*part.code(step), f"{_STEPS}.{step}")
    return object_fingerprint([code, config, file_digest(settings.data)])


def _experiment_jobs(experiment: Experiment, module: str, settings: Settings) -> Iterator[Job]:
    # The built dynamic holds its instance and schedule as data, so an edit to either changes the
    # hash of just the experiments whose numbers it changes. No bound and no style is in it.
    fingerprint = object_fingerprint(
        [
            experiment.build(),
            experiment.horizon,
            settings.seed,
            code_fingerprint(f"{_STEPS}.simulate"),
        ]
    )
    shards = experiment.shards(settings)
    for shard in shards:
        yield Job(
            step="simulate",
            name=f"{experiment.name}/{shard.start}-{shard.stop}",
            module=module,
            outputs=[str(experiment.shard_path(settings, shard))],
            fingerprint=fingerprint,
        )
    yield Job(
        step="estimate",
        name=experiment.name,
        module=module,
        inputs=[str(experiment.shard_path(settings, shard)) for shard in shards],
        outputs=[str(experiment.tails_path(settings))],
        fingerprint=object_fingerprint(
            [fingerprint, shards[-1].stop, code_fingerprint(f"{_STEPS}.estimate")]
        ),
    )


def _claim_jobs(
    claim: Claim, part: PaperPart, below: list[str], settings: Settings
) -> Iterator[Job]:
    """A verdict reads the results of the claims `below` it, to say what they leave open."""
    has_bounds = any(check.has_bounds for check in claim.checks)
    bounds = [str(bounds_path(settings, claim.id))] if has_bounds else []
    if has_bounds:
        steps = sum(e.horizon for e in claim.experiments(settings).values())
        yield Job(
            step="bound",
            name=claim.id,
            module=part.key,
            outputs=bounds,
            fingerprint=_judging_fingerprint(part, "bound", settings),
            seconds=1 + BOUND_SECONDS_PER_STEP * steps,
        )
    others = [claim_path(settings, other) for other in below]
    others += [path for check in claim.checks for path in check.inputs(settings)]
    yield Job(
        step="verdict",
        name=claim.id,
        module=part.key,
        inputs=[
            *bounds,
            *_stored(list(claim.experiments(settings).values()), settings),
            *map(str, others),
        ],
        outputs=[str(claim_path(settings, claim.id))],
        fingerprint=_judging_fingerprint(part, "verdict", settings),
        seconds=1 + sum(check.seconds(settings) for check in claim.checks),
        is_cited=bool(claim.paper and claim.paper.authors) and claim.kind != "certificate",
    )


def _figure_job(drawing: Drawing, part: PaperPart, settings: Settings) -> Job:
    return Job(
        step="figure",
        name=drawing.name,
        module=part.key,
        inputs=[*map(str, drawing.inputs), *_stored(drawing.experiments, settings)],
        outputs=[str(settings.figures / f"{drawing.name}.{kind}") for kind in ("png", "pdf")],
        fingerprint=code_fingerprint(*part.code("figure"), f"{_STEPS}.figure"),
        caption=drawing.caption,
        claims=list(drawing.claims),
    )
