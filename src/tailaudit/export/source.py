"""A user's Python with stand-ins for all that it imports from tailaudit and Numba."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field

_REPLACED = ("tailaudit", "numba")
_STAND_INS = {
    "Streams": "PlainStreams",
    "SteppedDynamic": "PlainStepped",
    "CompiledDynamic": "PlainCompiled",
    **dict.fromkeys(("njit", "jit", "kernel", "inline"), "uncompiled"),
    **{"Dynamic": "object", "State": "dict", "Observed": "dict", "prange": "range"},
    "portable": "np",
}
_BUILT_IN = {"object", "dict", "range"}


@dataclass
class Rewriter:
    """`needed` gathers the stand-ins that the script must define."""

    needed: set[str] = field(default_factory=set)

    def study(self, source: str) -> str:
        """For the script's own top level, where no import from the future can stand."""
        tree = ast.parse(source)
        dropped = {node: "" for node in tree.body if is_future(node) or _is_main_block(node)}
        return _replaced(source, dict(self._imports(tree, is_helper=False)) | dropped)

    def helper(self, source: str) -> str:
        return _replaced(source, dict(self._imports(ast.parse(source), is_helper=True)))

    def _imports(self, tree: ast.Module, *, is_helper: bool) -> Iterator[tuple[ast.stmt, str]]:
        for node in ast.walk(tree):
            if not isinstance(node, ast.Import | ast.ImportFrom):
                continue
            used: set[str] = set()
            if isinstance(node, ast.Import) and any(_is_replaced(a.name) for a in node.names):
                statements = [_as_namespace(alias, tree, used) for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and not node.level and _is_replaced(node.module):
                statements = _as_assignments(node, used)
            else:
                continue
            self.needed |= (used := used - _BUILT_IN)
            if is_helper and used:
                statements.insert(0, f"from __main__ import {', '.join(sorted(used))}")
            yield node, "; ".join(statements) or "pass" * (node not in tree.body)


def is_future(node: ast.stmt) -> bool:
    return isinstance(node, ast.ImportFrom) and node.module == "__future__"


def _is_main_block(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"


def _is_replaced(module: str | None) -> bool:
    return (module or "").partition(".")[0] in _REPLACED


def _stand_in(name: str, used: set[str]) -> str:
    used.add(stand_in := _STAND_INS.get(name, "Declaration"))
    return stand_in


def _as_assignments(node: ast.ImportFrom, used: set[str]) -> list[str]:
    """Such as `Bound = Study = Declaration`."""
    names = [(alias.asname or alias.name, alias.name) for alias in node.names]
    if names == [("*", "*")]:
        names = [(name, name) for name in ("Bound", "Family", "Study", *list(_STAND_INS)[:3])]
    targets: dict[str, list[str]] = {}
    for target, name in names:
        if (stand_in := _stand_in(name, used)) != target:
            targets.setdefault(stand_in, []).append(target)
    return [" = ".join([*names, stand_in]) for stand_in, names in targets.items()]


def _as_namespace(alias: ast.alias, tree: ast.Module, used: set[str]) -> str:
    """A whole module, as an object with those of its names that the file uses."""
    if not _is_replaced(alias.name):
        return ast.unparse(ast.Import([alias]))
    target = alias.asname or alias.name.partition(".")[0]
    attributes = (node for node in ast.walk(tree) if isinstance(node, ast.Attribute))
    names = sorted({node.attr for node in attributes if ast.unparse(node.value) == target})
    used.add("SimpleNamespace")
    return f"{target} = SimpleNamespace({', '.join(f'{n}={_stand_in(n, used)}' for n in names)})"


def _replaced(source: str, changes: dict[ast.stmt, str]) -> str:
    """Comments and layout stay as they are. A node's offsets count bytes."""
    lines = source.encode().splitlines(keepends=True)
    starts = [sum(map(len, lines[:number])) for number in range(len(lines))]
    text, pieces, done = source.encode(), [], 0
    for node in sorted(changes, key=lambda node: (node.lineno, node.col_offset)):
        if (start := starts[node.lineno - 1] + node.col_offset) >= done:
            pieces += [text[done:start], changes[node].encode()]
            done = starts[(node.end_lineno or 0) - 1] + (node.end_col_offset or 0)
    return b"".join([*pieces, text[done:]]).decode()
