"""Run an exported script as its reader will, where NumPy is the only library."""

import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from tailaudit.base.errors import InputError

CPU_SECONDS = 120
_LAUNCHER = """
import resource, runpy, sys
allowed = {*sys.stdlib_module_names, "numpy", *sys.argv[2:]}

class Blocker:
    def find_spec(name, path=None, target=None):
        if name.partition(".")[0] not in allowed and not name.startswith("_sysconfigdata"):
            raise ModuleNotFoundError(f"it imports {name}")

sys.meta_path.insert(0, Blocker)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
_, hard = resource.getrlimit(resource.RLIMIT_CPU)
resource.setrlimit(resource.RLIMIT_CPU, (int(sys.argv[1]), hard))
del sys.argv[1:]
runpy.run_path("script.py", run_name="__main__")
"""


def reproduces(script: str, own_modules: Iterable[str]) -> bool:
    """True if it refutes the claim, and False if it runs out of time. Otherwise says why not."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "script.py").write_text(script, "utf-8")
        done = subprocess.run(
            [sys.executable, "-I", "-c", _LAUNCHER, str(CPU_SECONDS), *own_modules],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
    if done.returncode == -signal.SIGXCPU:
        return False
    verdict = done.stdout.strip().rpartition("\n")[2]
    if verdict.startswith(("Refuted, at level", "Refuted: ")):
        return True
    if verdict.startswith("These runs do not refute"):
        raise InputError("the script's own runs, which are fresh, did not refute the claim again")
    if verdict.startswith("These values do not refute"):
        raise InputError("the script's own arithmetic did not show the failure")
    cause = done.stderr.strip().rpartition("\n")[2] or f"status {done.returncode}"
    if cause.startswith("ModuleNotFoundError: it imports"):
        raise InputError(f"the study needs more than NumPy: {cause.partition(': ')[2]}")
    raise InputError(f"without tailaudit the study stops with {cause}")
