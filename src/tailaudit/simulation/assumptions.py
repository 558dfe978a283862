"""Refuse an instance that lies outside its paper's setting."""

from tailaudit.base.errors import InputError


def require(assumptions: dict[str, bool]) -> None:
    """Refuse the first of these named assumptions that does not hold."""
    for assumption, holds in assumptions.items():
        if not holds:
            raise InputError(f"the instance breaks an assumption: {assumption}")
