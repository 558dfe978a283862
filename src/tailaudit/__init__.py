"""Replicate and audit high-probability convergence claims.

docs/reference.md lists the public names. Each is imported on first use, so that importing the
package costs nothing.
"""

from importlib import import_module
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
    from tailaudit.pipeline.results import read_results
    from tailaudit.pipeline.studies.judging import judge
    from tailaudit.simulation.dynamic import Dynamic, Observed, State, SteppedDynamic
    from tailaudit.simulation.experiment import Experiment
    from tailaudit.simulation.one_run import CompiledDynamic
    from tailaudit.simulation.streams import Streams
    from tailaudit.tails.scripting import confidence_limits, sample

_MODULES = {
    "tails.scripting": ("confidence_limits", "sample"),
    "checks.algorithm": ("Algorithm", "Instance"),
    "audit.claim": ("Claim", "Reading", "Repair"),
    "audit.paper": ("Paper",),
    "base.errors": ("InputError",),
    "pipeline.results": ("read_results",),
    "base.settings": ("Settings",),
    "simulation.dynamic": ("Dynamic", "Observed", "State", "SteppedDynamic"),
    "simulation.experiment": ("Experiment",),
    "simulation.one_run": ("CompiledDynamic",),
    "simulation.streams": ("Streams",),
    "audit.family": ("Family", "Whole"),
    "audit.study": ("Study",),
    "audit.bound": ("Bound",),
    "pipeline.studies.judging": ("judge",),
}
__all__ = sorted(name for names in _MODULES.values() for name in names)


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"tailaudit.{module}"), name)
    raise AttributeError(f"module 'tailaudit' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
