"""What a plan costs in all, at its planned rates or at this machine's."""

import time
from collections.abc import Sequence
from typing import Any

from threadpoolctl import threadpool_limits

from tailaudit.pipeline.jobs import Job, Plan
from tailaudit.pipeline.offers import load
from tailaudit.simulation.experiment import Experiment
from tailaudit.simulation.streams import Streams

_SECONDS_TIMED = 0.1


def totals(jobs: Sequence[Job]) -> dict[str, Any]:
    return {
        "jobs": len(jobs),
        "core_hours": sum(job.seconds for job in jobs) / 3600,
        "most_megabytes": max(job.megabytes for job in jobs),
        "most_minutes": max(job.minutes for job in jobs),
    }


def measured_plan(plan: Plan) -> Plan:
    """The plan with each simulation's time scaled to the cost of a step here."""
    jobs, factors = dict(plan.jobs), {}
    for job in plan.of("simulate"):
        name = job.name.split("/")[0]
        if name not in factors:
            experiment = load(job.module, plan.settings).experiment(name)
            factors[name] = measured_step_cost(experiment) / experiment.step_cost
        jobs[job.key] = job.model_copy(update={"seconds": job.seconds * factors[name]})
    return Plan(settings=plan.settings, jobs=jobs)


def measured_step_cost(experiment: Experiment) -> float:
    """Nanoseconds of CPU time for a step of one run, over ever longer stretches of one batch."""
    dynamic = experiment.build()
    runs = min(experiment.runs, dynamic.batch_size)
    state, streams = dynamic.init(runs), Streams.for_runs(0, experiment.name, 0, runs)
    with threadpool_limits(1):
        dynamic.advance(state, streams, 0, 1)  # Compiles.
        t, seconds, steps = 1, 0.0, 1
        while seconds < _SECONDS_TIMED and 2 * t <= experiment.horizon:
            started = time.process_time()
            dynamic.advance(state, streams, t, 2 * t)
            t, seconds, steps = 2 * t, time.process_time() - started, t
    return 1e9 * seconds / (runs * steps)
