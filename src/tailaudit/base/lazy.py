"""SymPy is slow to import, and most jobs load a paper without running any of its proofs."""

from typing import Any


class _SympyOnFirstUse:
    def __getattr__(self, name: str) -> Any:
        import sympy

        return getattr(sympy, name)


#: SymPy itself, but imported only when one of its names is first used.
sympy: Any = _SympyOnFirstUse()
