"""State a process by its recursion and its noise, and get a checked bound."""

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
    "certify",
    "certify_dynamic",
    "check",
    "deviation",
    "improve",
    "shipped_process",
    "stop",
    "unroll",
]


def __getattr__(name: str) -> Any:
    """Two functions look an algorithm up by its name, which only the catalogue can do."""
    if name not in ("certify_dynamic", "shipped_process"):
        raise AttributeError(f"module 'tailaudit.framework' has no attribute {name!r}")
    return getattr(import_module("tailaudit.pipeline.catalogue"), name)
