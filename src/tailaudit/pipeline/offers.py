"""What one module of a paper offers: its claims, analyses and figures.

Every job starts here, so this imports all else by name. An ordinary import would put that code
into every job's fingerprint.
"""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from tailaudit.base.settings import Settings

_READINGS, _FIGURES = "tailaudit.checks.bounds.claims", "tailaudit.report.claim_figures"
SHIPPED, OWN = "tailaudit.papers.", "studies."


def load(key: str) -> Any:
    """The module with this dotted name. MODULE:NAME stands for `MODULE.offers_for(NAME)`."""
    module, colon, name = key.partition(":")
    if key.startswith(OWN):
        return import_module("tailaudit.pipeline.studies.load").load_module(key)
    return import_module(module).offers_for(name) if colon else import_module(module)


def package_of(module: str) -> str:
    """The package of the paper that holds this module."""
    return ".".join(module.split(".")[: 2 if module.startswith(OWN) else 3])


def offered(module: str, what: str, settings: Settings) -> list[Any]:
    """The module's function of this name applied to the settings, and its list in capitals."""
    source = load(module)
    function = getattr(source, what, None)
    found = [
        *getattr(source, what.upper(), ()),
        *(function(settings) if callable(function) else ()),
    ]
    if what == "claims":
        return [_placed(claim, module) for claim in found]
    claims = offered(module, "claims", settings)
    if what == "analyses":
        own = (a for claim in claims for check in claim.checks for a in check.analyses(settings))
        return [*found, *{analysis.output: analysis for analysis in own}.values()]
    if said := [claim for claim in claims if claim.says]:
        figures_of = import_module(_FIGURES).figures_of
        found += [drawing for claim in said for drawing in figures_of(claim, settings)]
    return found


def _placed(claim: Any, module: str) -> Any:
    """The claim in its paper, with the checks of what it says."""
    package = package_of(module)
    paper, folder = load(package).PAPER, module.removeprefix(f"{package}.").split(".")[0]
    topic, group = claim.topic or paper.topics.get(folder, ""), claim.group or paper.title
    claim = replace(claim, paper=paper, topic=topic, group=group, place=claim.place or claim.id)
    if claim.says:
        return import_module(_READINGS).with_readings(claim, Path(*package.split(".")))
    return claim


def code_behind(key: str) -> list[str]:
    """The modules whose code decides what `key` offers."""
    if hasattr(source := load(key), "rests_on"):  # A study says itself what each job needs of it.
        return list(source.USES)
    paper = [package_of(key)] if key.startswith(SHIPPED) else []
    return [key.partition(":")[0], *paper, _READINGS, *getattr(source, "USES", ())]


def reporting_errors(module: str) -> AbstractContextManager[None]:
    """Reports an error in a user's paper as one line that names the place."""
    if not module.startswith(OWN):
        return nullcontext()
    return import_module("tailaudit.pipeline.studies.load").blaming_folder(module)
