"""The tables and figures that span several algorithms: those of all shipped papers, or of yours."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tailaudit.audit.analysis import Analysis
from tailaudit.base.settings import Settings
from tailaudit.checks.certified.record import Certified
from tailaudit.checks.certified.tables import summary_table
from tailaudit.checks.tightness.stored import tightness_table
from tailaudit.pipeline.catalogue import Folder, shipped_folders
from tailaudit.pipeline.data_summary import data_summary
from tailaudit.pipeline.offers import OWN
from tailaudit.pipeline.studies.finding import FOLDER
from tailaudit.report.certified_figure import certified_figure
from tailaudit.report.dependencies import dependency_figure
from tailaudit.report.drawing import Drawing


@dataclass(frozen=True)
class Overview:
    """`prefix` starts the name of each file."""

    folders: list[Folder]
    prefix: str

    @cached_property
    def USES(self) -> list[str]:
        return [
            module
            for folder in self.folders
            for called in ("algorithm", "on_data")
            for module in folder.modules(called)
        ]

    @cached_property
    def certified(self) -> list[Certified]:
        every = (algorithm.certified for f in self.folders for algorithm, _ in f.algorithms())
        return [certified for certified in every if certified and certified.targets]

    def analyses(self, settings: Settings) -> list[Analysis]:
        if settings.data is not None:
            return [data_summary(settings)]
        others = [other for f in self.folders for other, _ in f.offers("analyses", settings)]
        tables = [other.output for other in others if other.is_tightness]
        csv = settings.results / f"{self.prefix}tightness.csv"
        return [
            *([summary_table(self.certified, settings, self.prefix)] if self.certified else []),
            *([tightness_table(tables, csv)] if tables else []),
        ]

    def figures(self, settings: Settings) -> list[Drawing]:
        if settings.data is not None:
            return []
        claims = [claim for f in self.folders for claim, _ in f.offers("claims", settings)]
        drawings = [dependency_figure(claims, settings, self.prefix)]
        if any(target.panel for certified in self.certified for target in certified.targets):
            drawings.append(certified_figure(self.certified, claims, settings, self.prefix))
        return drawings


def offers_for(paper: str) -> Overview:
    """For the folder of this name in studies/, or with no name for the shipped papers."""
    if not paper:
        return Overview(shipped_folders(), "")
    return Overview([Folder(OWN + paper, Path(FOLDER, paper))], f"{paper}.")
