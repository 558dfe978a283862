"""Run a user's study or paper, report its errors as its own, and hash all that a study rests on."""

import ast
import importlib
import sys
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from pathlib import Path
from types import ModuleType

import numpy as np

from tailaudit.audit.bound import Bound
from tailaudit.audit.paper import Paper
from tailaudit.audit.study import Study, StudyFile, require_name
from tailaudit.base.blame import blaming
from tailaudit.base.errors import InputError
from tailaudit.base.fingerprint import object_fingerprint
from tailaudit.base.imports import Module, modules_behind, own_modules
from tailaudit.base.settings import Settings
from tailaudit.lemmas.lemma import Lemma
from tailaudit.pipeline.offers import PaperPart, package_of
from tailaudit.pipeline.studies.finding import FOLDER, stray_studies
from tailaudit.pipeline.studies.unseen import named_files
from tailaudit.pipeline.studies.uses import digest, files_of
from tailaudit.pipeline.studies.watch import Uses, helpers, is_helper, patiently, replaced, watching


def blaming_folder(module: str) -> AbstractContextManager[None]:
    """`blaming` for the paper that holds this module. A study's file does its own."""
    folder = FOLDER / module.split(".")[1]
    return blaming(folder) if folder.is_dir() else nullcontext()


def load_own(key: str, settings: Settings) -> PaperPart:
    """A module of a paper in studies/, or a study."""
    if not (file := FOLDER / f"{key.split('.')[1]}.py").is_file():
        return PaperPart(key, settings, _import(package_of(key)).PAPER, _import(key))
    from tailaudit.pipeline.studies.shorthand import StudyPart  # A folder needs less.

    study = _kept_study(file)
    if study.study.experiments:
        raise InputError(f"{file}: a Study of experiments belongs in a paper's folder")
    with patiently(file, "loading"):  # Reading the claims calls the user's code.
        return StudyPart(key, settings, study)


@cache
def _import(name: str) -> ModuleType:
    path = FOLDER / name.split(".")[1]
    _extend_path()
    if name.count(".") == 1 and (strays := stray_studies(path)):
        raise InputError(
            f"{strays[0]}: a Study is audited only in a file of its own directly in {FOLDER}/; "
            "move it there, or set it aside with a name that starts with _"
        )
    with blaming(path):
        require_name("a paper", path.name)
        with replaced(sys, "dont_write_bytecode", True):
            module = importlib.import_module(name)
        if name.count(".") == 1 and not isinstance(getattr(module, "PAPER", None), Paper):
            raise InputError(f"{path / '__init__.py'}: it must set PAPER = Paper(...)")
        return module


def code_of(module: str) -> list[Module]:
    """The user's modules that a study, or this module of a paper, imports; and itself."""
    name = module.split(".")[1]
    is_study = (FOLDER / f"{name}.py").is_file()
    return own_modules([f"tailaudit_study_{name}" if is_study else module])


def forget() -> None:
    """Have the user's code run afresh when it is next loaded."""
    _import.cache_clear()
    _kept_study.cache_clear()
    for name in [name for name in sys.modules if name.partition(".")[0] == FOLDER.name]:
        del sys.modules[name]
    for name in helpers:
        sys.modules.pop(name, None)


def load_study(path: Path) -> StudyFile:
    module = ModuleType(f"tailaudit_study_{path.stem}")
    module.__file__, module.__package__ = str(path), FOLDER.name
    with blaming(path):
        require_name("a study", path.stem)
        sys.modules[module.__name__] = module
        _offer_helpers(module)
        with watching() as uses, patiently(path, "loading"):
            exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
        study = getattr(module, "STUDY", None)
        if not isinstance(study, Study):
            raise InputError(
                "it must set STUDY = Study(...); `tailaudit new NAME` shows how, and a name that "
                "starts with _ sets a file aside"
            )
        fingerprints = _fingerprints(path, module, study, uses)
        reads = named_files(own_modules([module.__name__, *helpers]))
        reads = {file for file in reads if f"file {file}" not in uses.made}
        reads.update(file for use in uses.present() for file in files_of(use))
        description = (module.__doc__ or "").strip()
        paper = getattr(module, "PAPER", None)
        if not isinstance(paper, Paper | None):
            raise InputError("PAPER must be a Paper(title=..., authors=...)")
        return StudyFile(
            path, path.stem, study, description, *fingerprints, frozenset(reads), paper
        )


_kept_study = cache(load_study)


def _extend_path() -> None:
    # Last on the path, so that no file of the user shadows a library.
    sys.path += [folder for folder in (str(FOLDER), "") if folder not in sys.path]
    importlib.invalidate_caches()


def _offer_helpers(module: ModuleType) -> None:
    """Make the user's modules importable, and have them run afresh so that their reads are seen."""
    _extend_path()
    imported = filter(is_helper, modules_behind([module.__name__]))
    for name in {*helpers, *imported, FOLDER.name} - {module.__name__}:
        sys.modules.pop(name, None)
    helpers.clear()


def _fingerprints(
    path: Path, module: ModuleType, study: Study, uses: Uses
) -> tuple[str, str, str, str]:
    """The code that the study imports, what it used, and the numbers that it holds."""
    names = [module.__name__, *helpers]
    own_code = own_modules(names)
    uses.drop_code([used for used in own_code if used.name == module.__name__])
    controls = study.control.values() if isinstance(study.control, Mapping) else [study.control]
    numbers = [
        value
        for owner in (module, study, study.dynamic, *controls)
        for value in getattr(owner, "__dict__", {}).values()
        if isinstance(value, np.ndarray | int | float) and not np.asarray(value).dtype.hasobject
    ]
    formulas = [bound.formula for bound in study.bounds.values() if not callable(bound.formula)]
    formulas += map(repr, study.lemmas)
    code = {name: used.source.digest for name, used in sorted(modules_behind(names).items())}
    whole = code.pop(module.__name__)
    own = {used.name: code[used.name] for used in own_code if used.name in code}
    own_dynamics = digest(_without_bounds(path), own, uses.present())
    dynamics = object_fingerprint([own_dynamics, code, numbers])
    fingerprint = object_fingerprint([dynamics, whole, formulas])
    return fingerprint, dynamics, digest(own_dynamics, whole), own_dynamics


def _without_bounds(path: Path) -> str:
    """The file's syntax tree without its Bounds and Lemmas, unless other code may look inside."""
    tree = ast.parse(path.read_bytes())
    nodes = list(ast.walk(tree))

    def called(node: ast.AST) -> str:
        return ast.unparse(node.func).split(".")[-1] if isinstance(node, ast.Call) else ""

    def is_bound(node: ast.AST) -> bool:
        return called(node) in ("Bound", "Lemma")

    parts = {"claims", *Bound.__dataclass_fields__}
    if "Lemma" in map(called, nodes):
        parts |= {"lemmas", *Lemma.__dataclass_fields__, *vars(Lemma)}
    inside = [inner for node in nodes if is_bound(node) for inner in ast.walk(node)]
    attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    if attributes & parts or any(isinstance(node, ast.NamedExpr) for node in inside):
        return ast.dump(tree)
    for node in nodes:
        if isinstance(node, ast.Dict) and all(map(is_bound, node.values)):
            node.keys, node.values = [], []
        elif isinstance(node, ast.Call) and is_bound(node):
            node.args, node.keywords = [], []
    return ast.dump(tree)
