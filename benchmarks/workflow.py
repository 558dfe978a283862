"""What `snakemake all` costs from cold, and then idle: python benchmarks/workflow.py [--scale S]

It runs in a scratch folder with an empty compile cache and no stored plan.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from reporting import hardware, print_table

from tailaudit.pipeline.files import ROOT

OVERHEADS = ("compilation", "imports", "start-up")
SNAKEMAKE = [sys.executable, "-m", "snakemake"]
JOB = "tailaudit.pipeline"
SECONDS_BETWEEN_SAMPLES = 0.5
SLOWEST = 12


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    megabytes: float


def children_cpu() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def resident(process: psutil.Process) -> int:
    """Of the whole tree. On Linux a page that processes share counts once."""
    total = 0
    for member in (process, *process.children(recursive=True)):
        with suppress(psutil.Error):
            memory = member.memory_full_info()
            total += getattr(memory, "pss", memory.rss)
    return total


def run(command: list[str], folder: Path, environment: dict[str, str]) -> Cost:
    log, peak = folder / "snakemake.log", 0
    started, cpu = time.perf_counter(), children_cpu()
    with log.open("a") as output:
        process = subprocess.Popen(
            command, cwd=folder, env=environment, stdout=output, stderr=output
        )
        while process.poll() is None:
            peak = max(peak, resident(psutil.Process(process.pid)))
            with suppress(subprocess.TimeoutExpired):
                process.wait(SECONDS_BETWEEN_SAMPLES)
    if process.returncode:
        sys.exit("\n".join(["snakemake failed:", *log.read_text().splitlines()[-40:]]))
    return Cost(time.perf_counter() - started, children_cpu() - cpu, peak / 1e6)


def best_of_three(command: list[str], folder: Path, environment: dict[str, str]) -> Cost:
    return min((run(command, folder, environment) for _ in range(3)), key=lambda cost: cost.wall)


def job_of(record: dict) -> list[str]:
    """Its step and name, or nothing for a process that is not a job."""
    ours = any(word.startswith(JOB) for word in record["command"][:4])
    return record["arguments"][1:3] if ours else []


def overhead(record: dict) -> float:
    return sum(record["spent"].values())


def print_shares(cold: Cost, records: list[dict]) -> None:
    snakemake = [r for r in records if r["command"][1:3] == ["-m", "snakemake"]]
    servers = [r for r in records if f"{JOB}.warm.server" in r["command"] and not job_of(r)]
    working = [r for r in records if r not in snakemake + servers]
    seconds = {kind: sum(r["spent"][kind] for r in working) for kind in OVERHEADS}
    work = sum(r["cpu"] - overhead(r) for r in working)
    rows = {
        "compiling kernels, or loading them from the cache": seconds["compilation"],
        "imports": seconds["imports"] + sum(r["cpu"] for r in servers),
        "starting and ending processes": cold.cpu
        - sum(r["cpu"] for r in records)
        + seconds["start-up"],
        "Snakemake and planning": sum(r["cpu"] for r in snakemake),
        "**all of these**": cold.cpu - work,
        "the jobs' own work": work,
    }
    print_table(
        ["CPU time", "s", "share"],
        [[name, f"{value:.1f}", f"{value / cold.cpu:.0%}"] for name, value in rows.items()],
    )


def print_jobs(records: list[dict]) -> None:
    jobs, steps = [r for r in records if job_of(r)], defaultdict(list)
    for record in jobs:
        steps[job_of(record)[0]].append(record)
    print_table(
        ["step", "jobs", "CPU s", "of which overhead"],
        [
            [step, len(of), f"{sum(r['cpu'] for r in of):.1f}", f"{sum(map(overhead, of)):.1f}"]
            for step, of in sorted(steps.items())
        ],
    )
    print_table(
        ["slowest jobs", "wall s", "CPU s"],
        [
            [" ".join(job_of(record)), f"{record['wall']:.1f}", f"{record['cpu']:.1f}"]
            for record in sorted(jobs, key=lambda r: -r["wall"])[:SLOWEST]
        ],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", choices=("quick", "default", "full"), default="default")
    parser.add_argument("--cores", default="all")
    parser.add_argument("--target", default="all")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="run here, and leave it behind")
    options = parser.parse_args()
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} exists; --keep needs a new folder")
    command = [*SNAKEMAKE, options.target, "-s", str(ROOT / "Snakefile")]
    command += ["--cores", options.cores, "--config", f"scale={options.scale}"]

    with tempfile.TemporaryDirectory() as scratch:
        folder, probes = options.keep or Path(scratch, "run"), Path(scratch, "probes")
        folder.mkdir(parents=True)
        probes.mkdir()
        plain = os.environ | {"NUMBA_CACHE_DIR": str(Path(scratch, "cache"))}
        paths = [str(Path(__file__).resolve().with_name("probe")), os.environ.get("PYTHONPATH")]
        probed = {
            "PYTHONPATH": os.pathsep.join(filter(None, paths)),
            "TAILAUDIT_PROBE": str(probes),
        }
        cold = run(command, folder, plain | probed)
        idle = best_of_three(command, folder, plain)
        Path(scratch, "Snakefile").write_text('rule all:\n    input: "Snakefile"\n')
        floor = best_of_three([*SNAKEMAKE, "--cores", "1"], Path(scratch), plain)
        records = [json.loads(path.read_text()) for path in probes.iterdir()]

    costs = {"from cold": cold, "idle": idle, "a Snakefile with one idle rule": floor}
    print(f"{hardware()}\n")
    print_table(
        [f"`snakemake {options.target}`, scale {options.scale}", "wall s", "CPU s", "peak MB"],
        [
            [name, f"{cost.wall:.1f}", f"{cost.cpu:.1f}", f"{cost.megabytes:.0f}"]
            for name, cost in costs.items()
        ],
    )
    print_shares(cold, records)
    print_jobs(records)


if __name__ == "__main__":
    main()
