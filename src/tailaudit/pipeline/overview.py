"""The tables and figures that span several algorithms: those of all shipped papers, or of yours."""

from functools import cached_property
from pathlib import Path
from typing import Any

from tailaudit.audit.analysis import Analysis
from tailaudit.checks.certified.record import Certified
from tailaudit.checks.certified.tables import summary_table
from tailaudit.checks.tightness.stored import tightness_table
from tailaudit.pipeline.catalogue import Folder, gather, shipped_folders
from tailaudit.pipeline.offers import OWN, PaperPart
from tailaudit.pipeline.studies.finding import FOLDER
from tailaudit.report.certified_figure import certified_figure
from tailaudit.report.dependencies import dependency_figure
from tailaudit.report.drawing import Drawing


class Overview(PaperPart):
    """Its key ends in the name of a folder in studies/, or in none for the shipped papers."""

    def listed(self, what: str) -> list[Any]:
        if what == "claims":
            return []
        return self._tables() if what == "analyses" else self._drawings()

    @cached_property
    def _parts(self) -> list[PaperPart]:
        return [part for folder in self._folders for part in folder.parts(self.settings)]

    @property
    def _folders(self) -> list[Folder]:
        name = self.key.partition(":")[2]
        return [Folder(OWN + name, Path(FOLDER, name))] if name else shipped_folders()

    @property
    def _prefix(self) -> str:
        """It starts the name of each file."""
        return f"{self.key.partition(':')[2]}.".lstrip(".")

    def _source(self) -> list[str]:
        called = ("algorithm", "on_data")
        return [__name__, *(key for f in self._folders for name in called for key in f.keys(name))]

    def _certified(self) -> list[Certified]:
        every = (algorithm.certified for f in self._folders for algorithm, _ in f.algorithms())
        return [certified for certified in every if certified and certified.targets]

    def _tables(self) -> list[Analysis]:
        settings, prefix = self.settings, self._prefix
        if settings.data is not None:
            from tailaudit.pipeline.data_summary import data_summary  # Readers are slow to import.

            return [data_summary(settings)]
        certified, csv = self._certified(), settings.results / f"{prefix}tightness.csv"
        tables = [
            other.output for other, _ in gather(self._parts, "analyses") if other.is_tightness
        ]
        return [
            *([summary_table(certified, settings, prefix)] if certified else []),
            *([tightness_table(tables, csv)] if tables else []),
        ]

    def _drawings(self) -> list[Drawing]:
        if self.settings.data is not None:
            return []
        certified, claims = self._certified(), [claim for claim, _ in gather(self._parts, "claims")]
        drawings = [dependency_figure(claims, self.settings, self._prefix)]
        if any(target.panel for each in certified for target in each.targets):
            drawings.append(certified_figure(certified, claims, self.settings, self._prefix))
        return drawings
