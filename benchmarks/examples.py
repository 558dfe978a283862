"""What each example costs from cold, on two cores: python benchmarks/examples.py [NAME ...]

Each is run as a user's own, in a scratch folder with an empty compile cache and no stored plan.
"""

import argparse
import os
import shutil
import tempfile
from fnmatch import fnmatch
from pathlib import Path

from reporting import hardware, print_table

from tailaudit.pipeline.files import ROOT
from workflow import SNAKEMAKE, run


def row(example: Path, folder: Path, cache: Path) -> list[str]:
    (folder / "studies").mkdir(parents=True)
    copy = shutil.copytree if example.is_dir() else shutil.copy
    copy(example, folder / "studies" / example.name)
    command = [*SNAKEMAKE, f"--snakefile={ROOT / 'Snakefile'}", "--cores=2", "studies"]
    cost = run(command, folder, os.environ | {"NUMBA_CACHE_DIR": str(cache)})
    return [example.stem, f"{cost.wall:.0f}", f"{cost.cpu:.0f}", f"{cost.megabytes:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default="*", help="by default, all of them")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the results")
    given = parser.parse_args()
    found = sorted(ROOT.glob("examples/[!_.]*"))
    examples = [path for name in given.names for path in found if fnmatch(path.stem, name)]
    with tempfile.TemporaryDirectory() as scratch:
        top = given.keep or Path(scratch)
        rows = [row(path, top / path.stem, Path(scratch, path.name)) for path in examples]
    print(hardware(), end="\n\n")
    print_table(["example", "wall, s", "CPU, s", "peak memory, MB"], rows)


if __name__ == "__main__":
    main()
