"""A refuted study as one Python file that needs NumPy alone."""

import ast
import inspect
import re
import textwrap
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType

from tailaudit.audit.result import ClaimResult
from tailaudit.audit.study import StudyFile
from tailaudit.base.errors import InputError
from tailaudit.base.imports import modules_behind
from tailaudit.export import estimates, stand_ins
from tailaudit.export.source import Rewriter, is_future
from tailaudit.export.witness import final_function
from tailaudit.pipeline.studies.watch import is_users

_MOST_BYTES = 200_000
_ABOUT = """\
It needs only NumPy. Run it as `python {claim}.py [SEED]`. It has three parts: stand-ins for the
names that the study imports, the study as it was written, and a test, on fresh random numbers
or on the one path that refutes the claim.
The exit status is 1 if the test refutes the claim, and 3 if it does not."""
_ENDING = """\
if __name__ == "__main__":
    seed = int(sys.argv[1]) if sys.argv[1:] else 0
    with np.errstate(all="ignore"):
        sys.exit(1 if reproduce(np.random.default_rng(seed)) else 3)"""


@dataclass(frozen=True)
class Script:
    """`holds` are the user's files other than the study, of which `text` has copies."""

    text: str
    holds: list[Path]

    @property
    def own_modules(self) -> set[str]:
        return {"studies", *(Path(part).stem for path in self.holds for part in path.parts)}


def script_for(result: ClaimResult, file: StudyFile) -> Script:
    """Raises an `InputError` that says why, if there can be none."""
    final = final_function(result, file)
    rewriter, others = Rewriter({"PlainStreams"}), _other_files(file)
    source = decode_source(file.path.read_bytes())
    study = re.sub(r"\n{4,}", "\n\n\n", rewriter.study(source)).strip()
    carried = list(_carried(others, file.path, rewriter))
    needed = rewriter.needed | ({"unpack"} if others else set())
    after = sources(estimates, final)
    before = sources(stand_ins, " ".join([*needed, *["SeededStreams"] * ("judge_path" in final)]))
    ours = " ".join([*before, *after, *needed, _ENDING])
    imports = [ast.unparse(node) for node in ast.parse(source).body if is_future(node)]
    imports += _imports(ours)
    claim = f"This script refutes {result.claim}: {result.printed.statement}"
    parts = [
        "\n".join([comments(claim, _ABOUT.format(claim=result.claim)), "", *imports]),
        "# ---- 1. Stand-ins",
        *before,
        *carried,
        f"# ---- 2. The study, {file.path.as_posix()}",
        study,
        "# ---- 3. The test",
        *after,
        final,
        _ENDING,
    ]
    return Script("\n\n\n".join(part.strip() for part in parts) + "\n", others)


def sources(module: ModuleType, user: str) -> list[str]:
    """The module's definitions that the code `user` names, directly or through others of them."""
    source = inspect.getsource(module)
    nodes = [n for n in ast.parse(source).body if isinstance(n, ast.ClassDef | ast.FunctionDef)]
    found: list[str] = []
    for node in reversed(nodes):  # Each is defined before those that use it.
        if re.search(rf"\b{node.name}\b", user):
            found.insert(0, ast.get_source_segment(source, node) or "")
            user += f" {found[0]}"
    return found


def _imports(user: str) -> list[str]:
    """Those imports of the stand-ins and the estimates that the code `user` needs."""
    nodes = ast.parse(inspect.getsource(stand_ins) + inspect.getsource(estimates)).body
    lines = {ast.unparse(node) for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)}
    words = set(re.findall(r"\w+", user))
    return sorted(line for line in lines if line.split()[-1] in words and "tailaudit" not in line)


def comments(*paragraphs: str) -> str:
    """A script's head, in which no text of the user's can end a string or start a line of code."""
    filled = (textwrap.fill(" ".join(text.split()), 98) for text in paragraphs)
    return "\n#\n".join(["#!/usr/bin/env python3", *(textwrap.indent(t, "# ") for t in filled)])


def _other_files(file: StudyFile) -> list[Path]:
    """The helper modules and the data that the study reads, relative to the working folder."""
    modules = modules_behind([f"tailaudit_study_{file.name}"]).values()
    found = {*file.reads, *(module.file for module in modules if module.file)}
    paths = {path.resolve() for path in found if is_users(path) and path.suffix != ".pyc"}
    paths = {path for path in paths if path.suffix not in (".nbi", ".nbc")} - {file.path.resolve()}
    here = Path.cwd().resolve()
    if outside := sorted(path for path in paths if not path.is_relative_to(here)):
        raise InputError(f"the study reads {outside[0]}, which lies outside the working folder")
    if sum(path.stat().st_size for path in paths) > _MOST_BYTES:
        largest = max(paths, key=lambda path: path.stat().st_size).relative_to(here)
        raise InputError(f"the study reads {largest}, which is too large to copy into a script")
    return sorted(path.relative_to(here) for path in paths)


def _carried(paths: list[Path], study: Path, rewriter: Rewriter) -> Iterator[str]:
    if paths:
        entries = [f"    {path.as_posix()!r}: {_literal(path, rewriter)}," for path in paths]
        place = f'__file__, __package__, __spec__ = {study.as_posix()!r}, "studies", None'
        yield "\n".join(["UNPACKED = unpack({", *entries, "})", place])


def _literal(path: Path, rewriter: Rewriter) -> str:
    """A file's content in Python: as it reads, where that is possible."""
    content = path.read_bytes()
    if path.suffix == ".py":
        content = rewriter.helper(decode_source(content)).encode()
    try:
        text = content.decode()
    except UnicodeDecodeError:
        return repr(b64encode(content))
    is_plain = "'''" not in text and text.endswith("\n") and text.replace("\n", "").isprintable()
    return f"r'''{text}'''" if is_plain else repr(text)
