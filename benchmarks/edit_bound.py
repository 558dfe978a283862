"""What an edit to a study's bound costs: python benchmarks/edit_bound.py [--cores N] [--rounds N]

Each edit is followed by a run for the verdict alone, or for the page with its figures. A machine's
speed drifts, so each run is compared with one just before it of a Snakefile that writes one file.
"""

import argparse
import os
import tempfile
from pathlib import Path
from statistics import median

from reporting import hardware, print_table

from tailaudit.pipeline.files import PACKAGE, ROOT
from workflow import SNAKEMAKE, Cost, run

TEMPLATE = (PACKAGE / "templates/study.py").read_text()
FAMILY = TEMPLATE.replace("import Bound,", "import Bound, Family,").replace(
    "dynamic=Descent(),", "dynamic=Family(lambda pull: Descent(-pull), pull=(1, 2)),"
)
STUDIES = {"the template": TEMPLATE, "a family": FAMILY}
BOUND = "2*log(2/delta)/t"
# The bound in round n, and the target.
EDITS = {
    "no edit": ("4*log(2/delta)/t", "studies"),
    "another constant, the verdict": ("4.{n}*log(2/delta)/t", "results/claims/mine-last.json"),
    "another constant, the page": ("5.{n}*log(2/delta)/t", "studies"),
    "another shape, the page": ("4*log(3.{n}/delta)/t", "studies"),
}
ONE_RULE = 'rule one:\n    output: "out"\n    shell: "touch {output}"\n'
# With this set, every process would compile our source again, and none of Snakemake's.
ENVIRONMENT = {k: value for k, value in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}


def measure(scratch: Path, study: str, target: str, cores: str) -> tuple[Cost, Cost]:
    """The cost of the one rule, and of the target with this study."""
    floor = run([*SNAKEMAKE, "--cores", "1", "--forceall"], scratch, ENVIRONMENT)
    (scratch / "run/studies/mine.py").write_text(study)
    command = [*SNAKEMAKE, target, "-s", str(ROOT / "Snakefile"), "--cores", cores]
    return floor, run(command, scratch / "run", ENVIRONMENT)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cores", default="all")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    costs: dict[str, list[tuple[Cost, Cost]]] = {}

    for name, source in STUDIES.items():
        with tempfile.TemporaryDirectory() as folder:
            scratch = Path(folder)
            (scratch / "Snakefile").write_text(ONE_RULE)
            (scratch / "run/studies").mkdir(parents=True)
            for edit, (bound, target) in ({"first run": EDITS["no edit"]} | EDITS).items():
                rounds = range(1, 2 if edit == "first run" else options.rounds + 1)
                studies = [source.replace(BOUND, bound.format(n=f"{n}5")) for n in rounds]
                costs[f"{name}: {edit}"] = [
                    measure(scratch, study, target, options.cores) for study in studies
                ]

    print(f"{hardware()}\n")
    print_table(
        ["medians", "wall s", "CPU s", "wall ratio", "CPU ratio", "peak MB"],
        [
            [
                name,
                f"{median(cost.wall for _, cost in pairs):.1f}",
                f"{median(cost.cpu for _, cost in pairs):.1f}",
                f"{median(cost.wall / floor.wall for floor, cost in pairs):.1f}",
                f"{median(cost.cpu / floor.cpu for floor, cost in pairs):.1f}",
                f"{max(cost.megabytes for _, cost in pairs):.0f}",
            ]
            for name, pairs in costs.items()
        ],
    )


if __name__ == "__main__":
    main()
