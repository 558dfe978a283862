"""The one loader: what a part of a paper offers, be it a module, a study or an overview.

Every job starts here, so this imports all else by name. An ordinary import would put that code
into every job's fingerprint.
"""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

from tailaudit.base.settings import Settings

SHIPPED, OWN, OVERVIEW = "tailaudit.papers.", "studies.", "tailaudit.pipeline.overview"
_USERS = "tailaudit.pipeline.studies.load"
_READINGS, _FIGURES = "tailaudit.checks.bounds.claims", "tailaudit.report.claim_figures"


@dataclass(eq=False)
class PaperPart:
    """What one module of a paper offers with these settings. A job names it by its `key`."""

    key: str
    settings: Settings
    paper: Any = None
    module: Any = None

    def listed(self, what: str) -> list[Any]:
        """The module's list of this name in capitals, and its function's for the settings."""
        function = getattr(self.module, what, None)
        return [
            *getattr(self.module, what.upper(), ()),
            *(function(self.settings) if callable(function) else ()),
        ]

    @property
    def algorithm(self) -> Any:
        return getattr(self.module, "ALGORITHM", None)

    @cached_property
    def claims(self) -> list[Any]:
        return [self._placed(claim) for claim in self.listed("claims")]

    @cached_property
    def analyses(self) -> list[Any]:
        """Those that it lists, and those that its claims' checks need."""
        checks = [check for claim in self.claims for check in claim.checks]
        needed = {a.output: a for check in checks for a in check.analyses(self.settings)}
        return [*self.listed("analyses"), *needed.values()]

    @cached_property
    def figures(self) -> list[Any]:
        """Those that it lists, and those that follow from what its claims say."""
        drawings = self.listed("figures")
        for claim in self._said:
            drawings += import_module(_FIGURES).figures_of(claim, self.settings)
        return drawings

    def claim(self, name: str) -> Any:
        return next(claim for claim in self.claims if claim.id == name)

    def figure(self, name: str) -> Any:
        return next(drawing for drawing in self.figures if drawing.name == name)

    def experiment(self, name: str) -> Any:
        for claim in self.claims:
            if name in (experiments := claim.experiments(self.settings)):
                return experiments[name]
        others = [*self.analyses, *self.figures]
        return next(e for other in others for e in other.experiments if e.name == name)

    def code(self, step: str) -> list[str]:
        """The modules whose code decides what it offers to this step."""
        implied = [_READINGS, *[_FIGURES] * (step == "figure")] if self._said else []
        return [*self._source(), *implied]

    def _source(self) -> list[str]:
        # A user's package counts anyway, as Python runs it on the way to the module.
        return [self.key, *[package_of(self.key)] * self.key.startswith(SHIPPED)]

    @property
    def _said(self) -> list[Any]:
        return [claim for claim in self.claims if claim.says]

    def _placed(self, claim: Any) -> Any:
        """The claim in its paper, with the checks of what it says."""
        package, paper = package_of(self.key), self.paper
        folder = self.key.removeprefix(f"{package}.").split(".")[0]
        topic = claim.topic or paper.topics.get(folder, "")
        group = claim.group or paper.default_groups.get(folder, paper.title)
        claim = replace(claim, paper=paper, topic=topic, group=group, place=claim.place or claim.id)
        claim = replace(claim, symbols={**paper.symbols.get(folder, {}), **claim.symbols})
        if claim.says:
            return import_module(_READINGS).with_readings(claim, Path(*package.split(".")))
        return claim


def load(key: str, settings: Settings) -> PaperPart:
    """`key` is a module's dotted name. A study's is studies.NAME; an overview's, OVERVIEW:PAPER."""
    if key.startswith(OWN):
        return import_module(_USERS).load_own(key, settings)
    if key.startswith(OVERVIEW):
        return import_module(OVERVIEW).Overview(key, settings)
    return PaperPart(key, settings, import_module(package_of(key)).PAPER, import_module(key))


def package_of(key: str) -> str:
    """The package of the paper that holds this part."""
    return ".".join(key.split(".")[: 2 if key.startswith(OWN) else 3])


def reporting_errors(key: str) -> AbstractContextManager[None]:
    """Reports an error in a user's paper as one line that names the place."""
    return import_module(_USERS).blaming_folder(key) if key.startswith(OWN) else nullcontext()
