"""Which source files a piece of code rests on, found without running any of it."""

import ast
import hashlib
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.util import find_spec
from pathlib import Path

PACKAGE = Path(__file__).parents[1]


@dataclass(frozen=True)
class ParsedCode:
    """A module's code. Imports are dotted names, down to the attribute that is used."""

    digest: str
    imports: tuple[str, ...] = ()
    offers: tuple[tuple[str, str], ...] = ()  # what a package imports only to pass on, by name
    texts: tuple[str, ...] = ()  # its string constants, unless it is ours


#: Our own files that have been parsed, each with a hash of the bytes that it had then.
parsed: dict[str, tuple[str, ParsedCode]] = {}


@dataclass(frozen=True)
class Module:
    name: str
    file: Path | None  # a namespace package has none
    folders: tuple[Path, ...]  # where its submodules are
    source: ParsedCode

    @property
    def is_ours(self) -> bool:
        return _is_ours(self.name)


def modules_behind(names: Iterable[str], *, ours: bool = True) -> dict[str, Module]:
    """The modules that define these dotted names, and all that those import, even in functions.

    A name that a package passes on leads to the module that defines it, and not to the rest of
    the package. The libraries that tailaudit itself imports are left out.
    """
    found: dict[str, Module] = {}
    waiting, seen = list(names), set()
    while waiting:
        if (name := waiting.pop()) in seen or (_is_ours(name) and not ours):
            continue
        seen.add(name)
        modules, passed_on = _resolve_ours(name) if _is_ours(name) else _resolve(name)
        waiting += passed_on
        for module in modules:
            if module.name not in found:
                found[module.name] = module
                waiting += [n for n in module.source.imports if _is_ours(n) or not module.is_ours]
    return found


def own_modules(names: Iterable[str]) -> list[Module]:
    """Of the modules behind these names, those that the user wrote."""
    found = modules_behind(names, ours=False).values()
    return [module for module in found if module.file or module.folders]


def read_imported() -> None:
    """Have fingerprints in this process keep to our imported modules as their files are now."""
    for name in filter(_is_ours, list(sys.modules)):
        _own_module(name)


def is_installed(file: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(file.parts)


def read_source(file: Path, package: str) -> ParsedCode:
    """`package` is what the file's relative imports start from."""
    # Our own top-level modules are public faces, which pass names on as a package does.
    content, passes_on = file.read_bytes(), file.name == "__init__.py" or package == "tailaudit"
    if not _is_ours(package):
        return _parse(content, package, passes_on)
    key, stamp = f"{package}/{file.name}", hashlib.sha256(content).hexdigest()
    if key not in parsed or parsed[key][0] != stamp:
        parsed[key] = stamp, replace(_parse(content, package, passes_on), texts=())
    return parsed[key][1]


def _resolve(name: str) -> tuple[list[Module], list[str]]:
    """The modules that count on the way to a dotted name, and the names that it stands for."""
    top, *parts = name.split(".")
    module = _own_module(top) if _is_ours(top) else _top_module(top)
    if module is None:
        return [], []
    # Importing from a package runs its __init__.py. Ours only pass names on.
    passed: list[Module] = []
    targets: list[str] = []
    for part in parts:
        offered = [target for own, target in module.source.offers if own == part]
        child = _submodule(module, part)
        if not child and not offered:
            break
        passed += [] if module.is_ours else [module]
        targets += offered
        if not child:
            return passed, targets
        module = child
    else:
        targets += [target for _, target in module.source.offers]
    return [*passed, module], targets


# Planning asks for the same names again and again, and our modules are read only once anyway.
_resolve_ours = cache(_resolve)


@cache
def _is_ours(name: str) -> bool:
    return name.partition(".")[0] == "tailaudit"


@cache
def _own_module(name: str) -> Module | None:
    return _module_at(name, [PACKAGE.joinpath(*name.split(".")[1:])])


def _submodule(parent: Module, part: str) -> Module | None:
    name = f"{parent.name}.{part}"
    if parent.is_ours:
        return _own_module(name)
    return _module_at(name, [folder / part for folder in parent.folders])


def _top_module(name: str) -> Module | None:
    if not name or name in sys.stdlib_module_names:
        return None
    if loaded := sys.modules.get(name):
        origin, folders = getattr(loaded, "__file__", None), getattr(loaded, "__path__", ())
    elif spec := find_spec(name):
        origin, folders = spec.origin, spec.submodule_search_locations or ()
    else:
        return None
    places = tuple(map(Path, folders or ([origin] if origin else [])))
    if any(map(is_installed, places)):
        return Module(name, None, (), _installed_source(places))
    if folders:
        return _module_at(name, places)
    if places and places[0].is_file():
        package = getattr(loaded, "__package__", None) or ""
        return Module(name, places[0], (), read_source(places[0], package))
    return None


def _module_at(name: str, bases: Iterable[Path]) -> Module | None:
    folders = []
    for base in bases:
        if (file := base / "__init__.py").is_file():
            return Module(name, file, (base,), read_source(file, name))
        for suffix in (*EXTENSION_SUFFIXES, ".py"):
            if (file := base.with_name(base.name + suffix)).is_file():
                return Module(name, file, (), read_source(file, name.rpartition(".")[0]))
        if base.is_dir():
            folders.append(base)
    return Module(name, None, tuple(folders), ParsedCode("")) if folders else None


@cache
def _installed_source(places: tuple[Path, ...]) -> ParsedCode:
    """An installed package counts as a whole: following its imports would take many seconds."""
    digest = hashlib.sha256()
    for place in places:
        for file in sorted(place.rglob("*.py")) if place.is_dir() else [place]:
            digest.update(file.read_bytes())
    return ParsedCode(digest.hexdigest())


@cache
def _parse(content: bytes, package: str, passes_on: bool) -> ParsedCode:
    try:
        tree = ast.parse(content)
    except (SyntaxError, ValueError):  # Compiled, or broken in a way that importing it will report.
        # Its helpers are still no studies.
        words = re.findall(rb"(?m)^\s*(?:from|import) +([\w.]+)", content)
        names = tuple(word.decode().lstrip(".") for word in words)
        return ParsedCode(hashlib.sha256(content).hexdigest(), texts=names)
    nodes = list(ast.walk(tree))
    uses = _uses(nodes)
    imports, offers = [], []
    for name, meaning, imported in _bindings(nodes, package):
        if passes_on and name != "*":
            offers.append((name, meaning))
        if name in uses:
            imports += [meaning + attributes for attributes in uses[name]]
        if imported != meaning or name == "*" or not (name in uses or passes_on):
            imports.append(imported)
    texts = [n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]
    digest = hashlib.sha256(ast.dump(tree).encode()).hexdigest()
    return ParsedCode(digest, tuple(imports), tuple(offers), tuple(texts))


def _bindings(nodes: list[ast.AST], package: str) -> Iterator[tuple[str, str, str]]:
    """Each name that an import binds, what it means, and what is imported for it.

    The last two differ in `import a.b`, which binds a.
    """
    for node in nodes:
        if isinstance(node, ast.Import):
            for alias in node.names:
                meaning = alias.name if alias.asname else alias.name.partition(".")[0]
                yield alias.asname or meaning, meaning, alias.name
        elif isinstance(node, ast.ImportFrom):
            start = package.rsplit(".", node.level - 1)[0] if node.level else ""
            for alias in node.names:
                parts = (start, node.module, alias.name.strip("*"))
                meaning = ".".join(part for part in parts if part)
                yield alias.asname or alias.name, meaning, meaning


def _uses(nodes: list[ast.AST]) -> dict[str, set[str]]:
    """For each name, the chains of attributes taken from it, such as ".b.c"; "" if used bare."""
    uses: dict[str, set[str]] = {}
    chains: dict[ast.AST, str] = {}
    for node in nodes:  # An expression comes before its parts.
        if isinstance(node, ast.Attribute):
            chains[node.value] = f".{node.attr}{chains.get(node, '')}"
        elif isinstance(node, ast.Name):
            uses.setdefault(node.id, set()).add(chains.get(node, ""))
    return uses
