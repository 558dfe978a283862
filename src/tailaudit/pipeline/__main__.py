"""Run one job of a plan: python -m tailaudit.pipeline PLAN STEP NAME LOG [THREADS]."""

import logging
import sys
import time
from importlib import import_module
from pathlib import Path

from tailaudit.base.errors import BAD_INPUT, FAILED, INTERRUPTED, InputError, describe_failure
from tailaudit.base.storage import DamagedFileError, origins, read_json
from tailaudit.pipeline.jobs import Plan
from tailaudit.pipeline.locks import alone
from tailaudit.pipeline.offers import reporting_errors
from tailaudit.pipeline.records import Records
from tailaudit.pipeline.stamp import stamping


def main(plan_path: str, step: str, name: str, log_path: str, threads: str = "1") -> int:
    # Everything goes to the job's log; warnings and failures go to the terminal too.
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.WARNING)
    terminal.addFilter(lambda record: record.name != "tailaudit.progress")
    log = logging.getLogger("tailaudit")
    log.setLevel(logging.INFO)
    log.addHandler(terminal)
    log.addHandler(logging.FileHandler(log_path, "w", "utf-8"))
    logging.raiseExceptions = False  # A full disk is reported once, by the write that matters.
    started = time.perf_counter()
    plan = None
    try:
        plan = Plan.model_validate(read_json(Path(plan_path), "plan"))
        job = plan.jobs[f"{step} {name}"]
        origins.update(plan.origins)
        with alone(f"{step}/{name}"), stamping(plan, job), reporting_errors(job.module):
            import_module(f"tailaudit.pipeline.steps.{step}").run(job, plan.settings, int(threads))
    except InputError as error:
        log.error("tailaudit: %s", error)
        if isinstance(error, DamagedFileError) and plan:
            _withdraw(plan, error.path)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        cause = describe_failure(error)
        log.error("tailaudit: the job '%s %s' failed (see %s): %s", step, name, log_path, cause)
        log.info("It failed here:", exc_info=True)
        return FAILED
    log.info("wrote %s in %.1f s", ", ".join(job.outputs), time.perf_counter() - started)
    return 0


def _withdraw(plan: Plan, damaged: Path) -> None:
    """Remove the verdicts that rest on a damaged file, and the tables and pages that show them.

    Snakemake rebuilds a deleted file only if all between it and the target is missing too.
    """
    for job in plan.resting_on(str(damaged)):
        if job.step in ("verdict", "table", "errata", "report"):
            for output in job.outputs:
                if Records(plan).has_written(job, output):
                    Path(output).unlink(missing_ok=True)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
