"""Judge claims in the calling process, with their runs and surveys held in memory."""

from collections.abc import Iterator, Sequence
from graphlib import TopologicalSorter

from tailaudit.audit.claim import Claim, Context
from tailaudit.audit.judge import judge
from tailaudit.audit.result import ClaimResult
from tailaudit.base.errors import InputError
from tailaudit.base.settings import Settings
from tailaudit.base.storage import in_memory
from tailaudit.simulation.limits import Request
from tailaudit.simulation.runner import available_threads
from tailaudit.tails.quantiles import write_tails


def judge_claims(claims: Sequence[Claim], settings: Settings) -> list[ClaimResult]:
    """Their results, in their order. The steps are those of the workflow's jobs."""
    threads, checks = available_threads(), [check for claim in claims for check in claim.checks]
    experiments = {name: e for claim in claims for name, e in claim.experiments(settings).items()}
    for e in experiments.values():
        request = Request.of(e.name, e.build(), e.count(settings), e.horizon, step_cost=e.step_cost)
        request.check("ask for fewer runs or steps, or use the workflow")
    for check in checks:
        check.try_out(settings)
    results: dict[str, ClaimResult] = {}
    with in_memory():
        for experiment in experiments.values():
            for shard in experiment.shards(settings):
                experiment.store(shard, settings, threads)
            write_tails(experiment.tails_path(settings), experiment.read_runs(settings))
        for analysis in {a.output: a for k in checks for a in k.analyses(settings)}.values():
            analysis.compute(analysis.output, threads)
        for claim in _from_the_bottom(claims):
            results[claim.id] = judge(claim, Context(settings, claim.bounds(settings), results))
    return [results[claim.id] for claim in claims]


def _from_the_bottom(claims: Sequence[Claim]) -> Iterator[Claim]:
    by_id = {claim.id: claim for claim in claims}
    for name in TopologicalSorter({claim.id: claim.needs for claim in claims}).static_order():
        if name not in by_id:
            raise InputError(f"a claim rests on '{name}', which is no claim of its study")
        yield by_id[name]
