"""Write docs/reference.md from the docstrings of the public names.

A public name is one that a module in `MODULES` imports. The source is read and not run, so that
a constant or a type can have a docstring too: the `#:` comment above it.
"""

import ast
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "src"
MODULES = [
    "tailaudit",
    "tailaudit.checks",
    "tailaudit.framework",
    "tailaudit.certified",
    "tailaudit.tightness",
    "tailaudit.laws",
    "tailaudit.figures",
    "tailaudit.results",
    "tailaudit.numerics",
    "tailaudit.compiled",
    "tailaudit.cli",
]
# What most users need, in the order in which they meet it.
FIRST = {
    "To [test a claim](studies.md)": "Study Bound Family Whole SteppedDynamic CompiledDynamic",
    "To refute or prove a lemma": "Lemma",
    "To work in a script or a notebook": "judge sample confidence_limits read_results",
    "To [audit a paper](another-paper.md)": "Paper Claim Repair Reading Witness Exact",
    "To [prove a bound](proofs.md)": "Model Proof Rules",
    "To [certify a bound](certify.md)": "certify_step Process Profile certify",
}
HEAD = """<!-- `python scripts/reference.py` writes this page from the docstrings. -->

# Python reference

These are the public names, and the shipped papers use no others. `help(NAME)` gives the arguments
and the rest of each docstring. Most users need only the first section.

## The names that you need first
"""


def page() -> str:
    public = {module: dict(sorted(_imports(module))) for module in MODULES}
    parts = [HEAD]
    for purpose, names in FIRST.items():
        entries = []
        for name in names.split():
            module = next(module for module in MODULES if name in public[module])
            entries.append(f"- `{module}.{name}`: {summary(public[module].pop(name), name)}\n")
        parts += [f"{purpose}:\n", "".join(entries)]
    for module, rest in public.items():
        entries = [f"- `{name}`: {summary(origin, name)}\n" for name, origin in rest.items()]
        parts += [f"## `{module}`\n", "".join(entries)]
    return "\n".join(parts)


def summary(module: str, name: str) -> str:
    """The first paragraph of the docstring of a name in a module, on one line."""
    if origin := dict(_imports(module)).get(name):
        return summary(origin, name)
    if not (docstring := _docstring(module, name)):
        raise LookupError(f"{module}.{name} has no docstring")
    return " ".join(docstring.partition("\n\n")[0].split())


def _docstring(module: str, name: str) -> str | None:
    for node in _parsed(module).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name == name:
            return ast.get_docstring(node)
    if comment := re.search(rf"(?m)((?:^#: .*\n)+){name}\b", _path(module).read_text("utf-8")):
        return comment[1].replace("#: ", "")
    is_module = _path(f"{module}.{name}").is_file()
    return ast.get_docstring(_parsed(f"{module}.{name}")) if is_module else None


def _imports(module: str) -> Iterator[tuple[str, str]]:
    """Each name that a module takes from tailaudit, with the module that it takes it from."""
    for node in ast.walk(_parsed(module)):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("tailaudit."):
            yield from ((alias.name, node.module) for alias in node.names)


def _parsed(module: str) -> ast.Module:
    return ast.parse(_path(module).read_text("utf-8"))


def _path(module: str) -> Path:
    path = SOURCE.joinpath(*module.split("."))
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


if __name__ == "__main__":
    try:
        (ROOT / "docs" / "reference.md").write_text(page(), "utf-8")
    except LookupError as error:
        sys.exit(str(error))
