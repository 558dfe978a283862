"""Replicate and audit high-probability convergence claims.

docs/reference.md lists the public names. Each is imported on first use, so that importing the
package costs nothing.
"""

import ast
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # Fingerprints, too, learn here where each name is defined.
    from tailaudit.audit.bound import Bound
    from tailaudit.audit.claim import Claim, Reading, Repair
    from tailaudit.audit.family import Family, Whole
    from tailaudit.audit.paper import Paper
    from tailaudit.audit.study import Study
    from tailaudit.base.errors import InputError
    from tailaudit.base.settings import Settings
    from tailaudit.checks.algorithm import Algorithm, Instance
    from tailaudit.checks.proved.check import Proof
    from tailaudit.checks.proved.kernel import Rules, Theorem
    from tailaudit.checks.proved.model import Model
    from tailaudit.lemmas.lemma import Lemma
    from tailaudit.pipeline.results import read_results
    from tailaudit.pipeline.studies.judging import judge
    from tailaudit.simulation.dynamic import Dynamic, Observed, State, SteppedDynamic
    from tailaudit.simulation.experiment import Experiment
    from tailaudit.simulation.one_run import CompiledDynamic
    from tailaudit.simulation.streams import Streams
    from tailaudit.tails.scripting import confidence_limits, sample

# The imports above are read, and not run.
_MODULES = {
    alias.name: node.module
    for node in ast.walk(ast.parse(Path(__file__).read_bytes()))
    if isinstance(node, ast.ImportFrom) and node.module and node.module.startswith("tailaudit.")
    for alias in node.names
}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'tailaudit' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return __all__
