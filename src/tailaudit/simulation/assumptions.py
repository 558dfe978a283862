"""Refuse an instance that lies outside its paper's setting."""

from tailaudit.base.errors import InputError


def require(assumptions: dict[str, bool]) -> None:
    for assumption, holds in assumptions.items():
        if not holds:
            raise InputError(f"the instance breaks an assumption: {assumption}")
