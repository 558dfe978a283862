"""Get a checked bound from a dynamic's step, or from a process's recursion and noise."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tailaudit.proofs.certificate import Certificate
from tailaudit.proofs.checker import check
from tailaudit.proofs.concentration import Moments, deviation
from tailaudit.proofs.improvement import Improvement, improve
from tailaudit.proofs.named import NamedProcess
from tailaudit.proofs.optimiser import certify
from tailaudit.proofs.paths import stop, unroll
from tailaudit.proofs.process import Budgets, ConditionError, Formulas, Process, Profile

if TYPE_CHECKING:
    from tailaudit.pipeline.catalogue import certify_dynamic, shipped_process
    from tailaudit.proofs.traced.certificate import StepCertificate
    from tailaudit.proofs.traced.prover import certify_step

__all__ = [
    "Budgets",
    "Certificate",
    "ConditionError",
    "Formulas",
    "Improvement",
    "Moments",
    "NamedProcess",
    "Process",
    "Profile",
    "StepCertificate",
    "certify",
    "certify_dynamic",
    "certify_step",
    "check",
    "deviation",
    "improve",
    "shipped_process",
    "stop",
    "unroll",
]


# Only the catalogue can look an algorithm up by its name, and a step's proof needs Numba.
_LATER = {
    "certify_dynamic": "pipeline.catalogue",
    "shipped_process": "pipeline.catalogue",
    "certify_step": "proofs.traced.prover",
    "StepCertificate": "proofs.traced.certificate",
}


def __getattr__(name: str) -> Any:
    if name not in _LATER:
        raise AttributeError(f"module 'tailaudit.framework' has no attribute {name!r}")
    return getattr(import_module(f"tailaudit.{_LATER[name]}"), name)
