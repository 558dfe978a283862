"""Find what a job is about, importing only the module that the plan names."""

from typing import TYPE_CHECKING, Any

from tailaudit.base.settings import Settings
from tailaudit.pipeline.jobs import Job
from tailaudit.pipeline.offers import offered

if TYPE_CHECKING:
    from tailaudit.simulation.experiment import Experiment


def claim_of(job: Job, settings: Settings) -> Any:
    return next(c for c in offered(job.module, "claims", settings) if c.id == job.name)


def experiment_of(job: Job, settings: Settings) -> "Experiment":
    name = job.name.split("/")[0]
    for claim in offered(job.module, "claims", settings):
        if name in (experiments := claim.experiments(settings)):
            return experiments[name]
    others = [*offered(job.module, "analyses", settings), *offered(job.module, "figures", settings)]
    return next(e for other in others for e in other.experiments if e.name == name)
