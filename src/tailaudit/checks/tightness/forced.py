"""A theorem's tightness table, as evidence about the constant that it needs."""

from dataclasses import dataclass
from pathlib import Path

from tailaudit.audit.claim import Check, Context
from tailaudit.audit.evidence import Evidence, ForcedConstant
from tailaudit.base.settings import Settings
from tailaudit.checks.tightness.results import Forced, read_tables, tightness_path


@dataclass(frozen=True)
class Forces(Check):
    """What the hardest instance forces at each delta, in tightness/`file`.json.

    `table` is the id of the claim whose table is meant, where the file has several.
    """

    file: str
    table: str | None = None
    name: str = "forced"

    def inputs(self, settings: Settings) -> list[Path]:
        return [tightness_path(settings, self.file)]

    def run(self, context: Context) -> list[Evidence]:
        (path,) = self.inputs(context.settings)
        table = next(table for table in read_tables(path) if self.table in (None, table.claim))
        hardest = [(row, max(row.forced, key=lambda forced: forced.lower)) for row in table.rows]
        return [
            ForcedConstant(
                check=self.name,
                description=_described(forced),
                delta=row.delta,
                horizon=forced.horizon,
                constant=table.paper,
                forced=forced.lower,
                estimate=forced.estimate,
            )
            for row, forced in hardest
        ]


def _described(forced: Forced) -> str:
    """The name of an instance outside the certificate says what sets it apart."""
    name = f"the {forced.instance}" if " " in forced.instance else forced.instance
    return f"{name} with {forced.given}" if forced.given and forced.is_certified else name
