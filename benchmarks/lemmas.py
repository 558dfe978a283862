"""How many known lemmas `tailaudit lemma` decides and how fast, beside z3 alone and SymPy alone.

Run: python benchmarks/lemmas.py [--alone] [LIST.toml ...]
Each lemma in lemmas/*.toml has a true form, and one made false by a small change. The time is that
of the whole command, with its start and its search for a repair. `--alone` runs the two libraries.
"""

import json
import multiprocessing
import statistics
import subprocess
import sys
import time
import tomllib
from collections import Counter
from pathlib import Path

from baselines.lemmas import by_sympy, by_z3
from reporting import hardware, print_table

KINDS = ["scalar", "sum", "vector", "matrix", "random"]
RIGHT = {"true": "confirmed", "false": "refuted"}
WRONG = {"true": ("refuted", "vacuous"), "false": ("confirmed", "vacuous")}
PATIENCE = 10  # seconds for a library by itself


def by_tailaudit(statement, given):
    command = [sys.executable, "-c", "from tailaudit.cli.main import main; main()", "lemma"]
    printed = subprocess.run([*command, statement, "--given", given, "--json"], capture_output=True)
    return json.loads(printed.stdout)["verdict"]


def patiently(decide):
    def limited(statement, given):
        with multiprocessing.get_context("fork").Pool(1) as pool:
            try:
                return pool.apply_async(decide, (statement, given)).get(PATIENCE)
            except multiprocessing.TimeoutError:
                return "undecided"

    return limited


def row(name, decide, path):
    lemmas = tomllib.loads(path.read_text("utf-8"))["lemma"]
    right, wrong, seconds = Counter(), 0, []
    for lemma in lemmas:
        for truth in RIGHT:
            start = time.perf_counter()
            verdict = decide(*lemma[truth])
            seconds.append(time.perf_counter() - start)
            right[lemma["kind"] if truth == "true" else truth] += verdict == RIGHT[truth]
            wrong += verdict in WRONG[truth]
            if verdict in WRONG[truth] or (decide is by_tailaudit and verdict != RIGHT[truth]):
                print(f"{name}: the {truth} {lemma['name']} is {verdict}", file=sys.stderr)
    counts = Counter(lemma["kind"] for lemma in lemmas) | Counter(false=len(lemmas))
    shares = [f"{right[kind]}/{counts[kind]}" for kind in ("false", *KINDS)]
    return [
        path.stem,
        name,
        wrong,
        *shares,
        f"{statistics.median(seconds):.1f}",
        f"{max(seconds):.1f}",
    ]


if __name__ == "__main__":
    paths = [Path(argument) for argument in sys.argv[1:] if argument != "--alone"]
    deciders = {"tailaudit": by_tailaudit}
    if "--alone" in sys.argv:
        deciders = {"z3 alone": patiently(by_z3), "SymPy alone": patiently(by_sympy)}
    print(hardware("z3-solver", "sympy"), end="\n\n")
    print_table(
        ["List", "Decided by", "Wrong", "False refuted", *KINDS, "Median s", "Longest s"],
        [
            row(name, decide, path)
            for path in paths or sorted(Path(__file__).with_suffix("").glob("*.toml"))
            for name, decide in deciders.items()
        ],
    )
