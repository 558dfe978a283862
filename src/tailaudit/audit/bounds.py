"""A claim's evaluated bounds, stored as one Parquet table."""

from pathlib import Path

import numpy as np

from tailaudit.audit.claim import Arrays
from tailaudit.base.settings import Settings
from tailaudit.base.storage import read_table, write_table


def bounds_path(settings: Settings, claim_id: str) -> Path:
    return settings.results / "bounds" / f"{claim_id}.parquet"


def write_bounds(path: Path, bounds: dict[str, Arrays]) -> None:
    """The column `case` indexes the list `cases` in the metadata."""
    tables = [{"case": np.full(len(t["t"]), i), **t} for i, t in enumerate(bounds.values())]
    columns = {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}
    write_table(path, "bounds", columns, cases=list(bounds))


def read_bounds(path: Path) -> dict[str, Arrays]:
    columns, about = read_table(path, "bounds")
    case = columns.pop("case")
    return {
        key: {name: column[case == index] for name, column in columns.items()}
        for index, key in enumerate(about["cases"])
    }


def bound_key(check: str, experiment: str, delta: float) -> str:
    """The name under which a bound on one experiment is stored."""
    return f"{check}/{experiment}/{delta!r}"
