"""What is stored about each theorem's tightness."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from tailaudit.audit.family import Value
from tailaudit.base.settings import Settings
from tailaudit.base.storage import is_json_of_kind, read_json, write_json

Method = Literal["bellman", "deterministic", "exact", "sample", "split"]


class Forced(BaseModel):
    """With a constant of `lower` or less, the bound is false on this instance.

    That holds at level 1e-6 for "sample" and "split", and exactly otherwise. `estimate` is the
    instance's (1 - delta)-quantile, with no guarantee; None where the particles collapsed.
    `is_certified` says whether the row's certificate covers the instance. `given` names what the
    instance takes that the others do not, such as "the paper's schedule".
    """

    instance: str
    method: Method
    horizon: int
    runs: int | None = None
    lower: float
    estimate: float | None
    is_certified: bool = True
    given: str = ""

    @classmethod
    def exactly(
        cls, instance: str, constant: float, horizon: int, method: Method = "exact", given: str = ""
    ) -> "Forced":
        """One that is computed, to within rounding. No certificate covers it if it is `given`."""
        return cls(
            instance=instance,
            method=method,
            horizon=horizon,
            lower=constant * (1 - 1e-9),
            estimate=constant,
            is_certified=not given,
            given=given,
        )


class Row(BaseModel):
    delta: float
    forced: list[Forced]
    certified: float
    setting: str = ""  # the horizon and the parameters that the certificate is for

    @property
    def hardest(self) -> Forced:
        """Of the instances that the certificate covers."""
        return max((f for f in self.forced if f.is_certified), key=lambda f: f.lower)


class Winner(BaseModel):
    """`in_search` is flattered by the choice. The rows measure the winner on fresh streams."""

    parameters: dict[str, Value]
    in_search: float
    delta: float
    evaluations: int
    runs: int


class Proved(BaseModel):
    """If the claim `source` is confirmed, the bound of `claim` holds with this constant.

    It does so for every horizon, every instance and every ordinary delta, under `given`.
    """

    claim: str
    constant: float
    source: str
    given: str = ""


class Tightness(BaseModel):
    """A theorem's forced and certified constants, with a row for each delta."""

    claim: str
    title: str
    bound: str  # with c for the constant
    paper: float
    note: str
    winner: Winner
    rows: list[Row]
    proved: list[Proved] = []  # of this claim, and of any that restates it


def tightness_path(settings: Settings, name: str) -> Path:
    """Where the tightness tables of this name are stored."""
    return settings.results / "tightness" / f"{name}.json"


def write_tables(path: Path, tables: list[Tightness]) -> None:
    write_json(path, "tightness", {"tables": [table.model_dump() for table in tables]})


def read_tables(path: Path) -> list[Tightness]:
    return [Tightness.model_validate(table) for table in read_json(path, "tightness")["tables"]]


def tables_among(files: Iterable[Path], settings: Settings) -> list[Tightness]:
    """The tables in those of these results that hold any."""
    stored = (file for file in files if file == tightness_path(settings, file.stem))
    return [t for file in stored if is_json_of_kind(file, "tightness") for t in read_tables(file)]
