"""Which files hold a log, and the names that their runs get."""

import fnmatch
import glob
import os
import re
import shlex
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path

from tailaudit.base.errors import InputError
from tailaudit.data.documents import find_tables, has_steps
from tailaudit.data.log_roles import RUN_WORD
from tailaudit.data.outcomes import differ_in_outcome
from tailaudit.data.read import open_sources
from tailaudit.data.source import FORMATS, suffix_of
from tailaudit.data.table import WARNING, listed

#: Settings and printouts lie beside logs, so each kind is taken only where none before it is.
_SEARCHED = ({".csv", ".tsv", *FORMATS} - {".json"}, {".txt", ".dat", ".log"}, {".json"})
_MOST_KINDS = 30
_BLANKS = ("*", "*[0-9]", "[0-9]*")
# Files that these tell apart hold different quantities, however few the files are.
_SPLIT = re.compile(
    r"(?i)(?<![a-z])(train(ing)?|test(ing)?|val(id|idation)?|eval(uation)?|dev)(?![a-z])"
)
_NUMBER = re.compile(r"(?<![0-9])(?<!\.bz)[0-9]+")
_DECIMAL = re.compile(_NUMBER.pattern + r"(\.[0-9]+)?(e-[0-9]+)?")
_AFTER_FIRST_WORD = re.compile(r"(?<=[_ -])(?!- )[^/]+?(?=/| - |(\.[a-z]+2?)*$)")
_SETTINGS = re.compile(r"(?i)(config|h?params|args|settings|options)\.json")


def find_files(given: Sequence[Path]) -> tuple[dict[Path, str], list[str]]:
    """Each file once, named by its path from the folder that they share; and some notes."""
    paths: list[Path] = []
    notes: dict[str, None] = {}
    for path in given:
        if path.is_dir():
            paths += _search(path, notes)
        elif "*" in str(path) and not path.exists():
            paths += sorted(map(Path, glob.glob(str(path), recursive=True))) or [path]  # noqa: PTH207
        else:
            paths.append(path)
    whole = {os.path.abspath(path): path for path in paths}  # noqa: PTH100
    shared = os.path.commonpath([os.path.dirname(name) for name in whole])  # noqa: PTH120
    files = {path: name[len(shared) :].lstrip(os.sep) for name, path in whole.items()}

    if kinds := _kinds(list(files.values())):
        folder = shared if given[0].is_absolute() else os.path.relpath(shared)
        advice = f"choose the runs by a pattern, as in {shlex.quote(f'{folder}/{kinds[0]}')}"
        if any(path.is_dir() for path in given):
            raise InputError(f"{folder} holds files of several kinds: {listed(kinds)}; {advice}")
        doubt = f"files of several kinds are judged together ({listed(kinds)}); {advice}"
    elif 1 < len({path.name for path in files}) <= len(files) / 2:
        doubt = (
            "the files of several folders are judged together; if their settings differ, give one"
        )
    else:
        return files, list(notes)[:3]
    return files, [WARNING + doubt, *list(notes)[:3]]


def sortings(files: Mapping[Path, str]) -> list[dict[str, str]]:
    """Ways to sort the files into a few kinds: for each file's name, a pattern for its kind."""
    path, name = next(iter(files.items()))
    folder = os.path.abspath(path).removesuffix(name)  # noqa: PTH100
    folder = os.path.normpath(folder) if path.is_absolute() else os.path.relpath(folder)
    names = list(files.values())
    found = [
        {name: name for name in names},
        *patterns(names),
        {name: f"**/{_NUMBER.sub('*', name.rpartition(os.sep)[2])}" for name in names},
        {name: name.partition(os.sep)[0] for name in names},
    ]
    return [
        {name: shlex.quote(f"{folder}/{kind}") for name, kind in kinds.items()}
        for kinds in found
        if 1 < len(set(kinds.values())) <= _MOST_KINDS
    ]


def patterns(names: Collection[str]) -> list[dict[str, str]]:
    """Sortings by the names' words and settings: none, all, or one; and by their first word."""
    numbers = [[number[0] for number in _DECIMAL.finditer(name)] for name in names]
    places = range(max(map(len, numbers)))
    few = [k for k in places if 1 < len({n[k] for n in numbers if n[k:]}) <= _MOST_KINDS]
    ways: list[Callable[[str, str], str]] = [
        *(partial(_blanked, kept) for kept in sorted({(), tuple(few), *zip(few)})),
        lambda name, _: _AFTER_FIRST_WORD.sub("*", glob.escape(name), 1),
    ]
    found = []
    for way in ways:
        kinds = {name: way(name, "*") for name in names}
        if 1 < len(examples := {kind: name for name, kind in kinds.items()}) <= _MOST_KINDS:
            best = {
                kind: _narrowest([way(name, blank) for blank in _BLANKS], [*examples.values()])
                for kind, name in examples.items()
            }
            found.append({name: best[kind] for name, kind in kinds.items()})
    return found


def _blanked(kept: Collection[int], name: str, blank: str) -> str:
    """The name with just the numbers at these places. A seed is no setting, so it never stays."""
    places = count()

    def shown(number: re.Match[str]) -> str:
        is_kept = next(places) in kept
        before = number.string[: number.start()].rstrip("_-=. ")
        return number[0] if is_kept and not RUN_WORD.search(before) else blank

    return _DECIMAL.sub(shown, glob.escape(name))


def _kinds(names: list[str]) -> list[str]:
    """Patterns for the sorts of file, if there are several: train and test, or two solvers."""
    suffixes = sorted({suffix_of(Path(name)) for name in names} & _SEARCHED[0])
    most = _MOST_KINDS if suffixes[1:] else min(_MOST_KINDS, len(names) // 2)
    for start, parts in (("**/", [name.rpartition(os.sep)[2] for name in names]), ("", names)):
        examples = list({_NUMBER.sub("0", part): part for part in parts}.values())
        if differ_in_outcome(examples):
            continue
        splits = {tuple(_SPLIT.findall(example)) for example in examples}
        if 1 < len(examples) <= (_MOST_KINDS if len(splits) > 1 else most):
            return sorted(start + _pattern(example, examples) for example in examples)
    return [f"**/*{suffix}*" for suffix in suffixes] if suffixes[1:] else []


def _pattern(name: str, examples: list[str]) -> str:
    """For this name with any numbers in it, and if possible for none of the other examples."""
    return _narrowest([_NUMBER.sub(blank, glob.escape(name)) for blank in _BLANKS], examples)


def _narrowest(forms: list[str], examples: list[str]) -> str:
    return min(forms, key=lambda form: len(fnmatch.filter(examples, form)))


def _search(folder: Path, notes: dict[str, None]) -> list[Path]:
    files: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=_refuse):
        folders[:] = [name for name in folders if not name.startswith(".")]
        files += [Path(parent, name) for name in names if not name.startswith(".")]
    tables, texts, documents = (
        sorted(file for file in files if suffix_of(file) in suffixes) for suffixes in _SEARCHED
    )
    logs = [file for file in documents if not _SETTINGS.match(file.name)]
    if not (found := tables or _with_steps(logs) or texts or logs or documents):
        raise InputError(
            f"{folder} has no file that ends in {', '.join(sorted(set.union(*_SEARCHED)))}; "
            f"name others by a pattern, as in '{folder}/**/loss'"
        )
    if others := sorted({file.name for file in set(files) - set(found)}):
        notes[f"other files, not read: {listed(others, 3)}"] = None
    return found


def _with_steps(documents: list[Path]) -> list[Path]:
    """The JSON files that are named like one that holds steps, so that no odd run is lost."""
    logs: set[str] = set()
    for path in documents:
        if (kind := _NUMBER.sub("0", path.name)) not in logs:
            with suppress(InputError):
                for (source,) in open_sources([path]):
                    tables = find_tables(source).values()
                    if any(has_steps(rows) and len(rows[-1]) > 1 for rows in tables):
                        logs.add(kind)
    return [path for path in documents if _NUMBER.sub("0", path.name) in logs]


def _refuse(error: OSError) -> None:
    raise InputError(f"cannot read {error.filename}: {error.strerror}")
