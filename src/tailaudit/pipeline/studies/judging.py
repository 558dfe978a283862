"""Judge a study without the workflow."""

from pathlib import Path
from typing import Any

from tailaudit.audit.study import Study, StudyFile, require_name
from tailaudit.base.errors import InputError
from tailaudit.base.settings import read_settings
from tailaudit.checks.in_process import judge_claims
from tailaudit.pipeline.offers import OWN
from tailaudit.pipeline.studies.finding import FOLDER
from tailaudit.pipeline.studies.shorthand import StudyPart


def judge(study: Study, *, name: str | None = None, **config: Any) -> dict[str, dict[str, Any]]:
    """Each claim's result by its name, as `tailaudit show --json` gives it. No file is written.

    `config` takes the workflow's keys, such as `seed=1`; config/config.yaml is not read. The `name`
    seeds the draws. For a study from studies/NAME.py it is NAME, so the same config gives the
    workflow's results; for any other it is "study".
    """
    if not isinstance(study, Study):
        raise InputError(f"judge takes a Study, not a {type(study).__name__}")
    path, description, paper = Path(study.made_in.get("__file__") or name or "study"), "", None
    if path.parent.name == FOLDER.name:
        path, name = FOLDER / path.name, name or path.stem
        description, paper = study.made_in.get("__doc__") or "", study.made_in.get("PAPER")
    require_name("a study", name := name or "study")
    file = StudyFile(path, name, study, description.strip(), paper=paper)
    settings = read_settings(config)
    claims = StudyPart(OWN + name, settings, file).claims
    return {
        result.claim.removeprefix(f"{name}-"): result.model_dump(mode="json") | {"outdated": None}
        for result in judge_claims(claims, settings)
    }
