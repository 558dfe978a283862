"""tailaudit cost"""

from typing import Annotated

import typer

from tailaudit.cli.options import AsJson, emit


def cost(
    changes: Annotated[
        list[str] | None,
        typer.Argument(metavar="[KEY=VALUE]...", help="As after snakemake's --config."),
    ] = None,
    measure: Annotated[
        bool, typer.Option("--measure", help="Time each experiment's steps on this machine.")
    ] = False,
    config: Annotated[bool, typer.Option("--config", hidden=True)] = False,  # Out of habit.
    as_json: AsJson = False,
) -> None:
    """Estimate the whole workflow's core-hours and memory: tailaudit cost scale=full"""
    from tailaudit.base.settings import read_settings
    from tailaudit.pipeline.budget import measured_plan, totals
    from tailaudit.pipeline.config import gather_config
    from tailaudit.pipeline.plan import make_plan
    from tailaudit.pipeline.studies.planning import with_studies
    from tailaudit.report.terminal import columns
    from tailaudit.simulation.limits import duration

    settings = read_settings(gather_config([], changes or []))
    plan = make_plan(settings)
    if settings.data is None:
        plan = with_studies(plan)
    if measure:
        plan = measured_plan(plan)
    jobs = [job for job in plan.jobs.values() if job.in_all]
    names = dict.fromkeys(job.step for job in sorted(jobs, key=lambda job: -job.seconds))
    steps = {name: totals([job for job in jobs if job.step == name]) for name in names}
    rows = [["step", "jobs", "time", "most memory", "longest time limit"]] + [
        [
            step,
            f"{total['jobs']:,}",
            duration(3600 * total["core_hours"]),
            f"{total['most_megabytes'] / 1000:.1f} GB",
            f"{total['most_minutes']:,} minutes",
        ]
        for step, total in (steps | {"all": totals(jobs)}).items()
    ]
    rates = "measured" if measure else "planned"
    note = f"From nothing built, at the {rates} cost of a step; start-up and queueing come on top."
    emit(
        as_json, {**totals(jobs), "rates": rates, "steps": steps}, "\n".join([*columns(rows), note])
    )
