"""A process's formulas in SymPy, so that a proof is about the very text that certificates hold."""

from typing import Any

from tailaudit.base.formula import Formula
from tailaudit.proofs.process import Process


def symbolic_formulas(process: Process, values: dict[str, Any]) -> dict[str, Any]:
    """Each definition and formula by its name. `values` gives t, Lambda and every parameter.

    A definition that is named in `values` is replaced by the value there.
    """
    known = dict(values)

    def read(text: str) -> Any:
        return Formula(text, known).symbolic(**known)

    definitions = {name: known.setdefault(name, read(text)) for name, text in process.definitions}
    texts = process.model_dump(include={"initial", "sure", "contraction"})
    texts |= process.profile.model_dump(exclude={"kind"})
    return definitions | {name: read(text) for name, text in texts.items() if text}
