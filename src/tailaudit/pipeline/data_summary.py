"""What was read from a data file, and what each algorithm that takes data says about it."""

from importlib import import_module
from pathlib import Path
from typing import Any

from tailaudit.audit.analysis import Analysis
from tailaudit.base.digest import file_digest
from tailaudit.base.settings import Settings
from tailaudit.base.storage import write_json
from tailaudit.checks.dataset import dataset
from tailaudit.data.prepare import Dataset
from tailaudit.data.spectrum import require_gap, spectrum
from tailaudit.pipeline.catalogue import shipped_folders


def data_summary(settings: Settings) -> Analysis:
    """data.json, which is kept beside the results that came from the file."""

    def write(output: Path, threads: int) -> None:
        file = Path(str(settings.data))
        summary = summarise_data(file, dataset(settings), settings.data_k, settings.delta)
        write_json(output, "data", summary | {"file_sha256": file_digest(settings.data)})

    return Analysis(settings.results / "data.json", write)


def summarise_data(path: Path, read: Dataset, k: int, delta: float) -> dict[str, Any]:
    """Each on_data module's `describe(matrix, k, delta)` adds keys, and lines for a reader."""
    require_gap(path, spectrum(read.matrix), k)
    summary: dict[str, Any] = {
        "file": str(path),
        "file_format": read.format,
        "rows": len(read.matrix),
        "columns": read.columns,
        "notes": read.notes,
        "k": k,
        "delta": delta,
        "remarks": [],
    }
    for module in (name for folder in shipped_folders() for name in folder.keys("on_data")):
        found, lines = import_module(module).describe(read.matrix, k, delta)
        summary |= found | {"remarks": [*summary["remarks"], "", *lines]}
    return summary
