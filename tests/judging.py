"""`tailaudit.judge`, for tests that want results as objects."""

from pathlib import Path

from tailaudit import judge
from tailaudit.audit.result import ClaimResult
from tailaudit.pipeline.studies.load import load_study


def results_of(study, **config):
    """By the claims' names, for a `Study` or the path of a study's file."""
    study = load_study(Path(study)).study if isinstance(study, str | Path) else study
    return {
        name: ClaimResult.model_validate({k: v for k, v in result.items() if k != "outdated"})
        for name, result in judge(study, **config).items()
    }
