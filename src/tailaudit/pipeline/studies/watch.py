"""Watch a user's code at work: what it uses, and whether it hangs."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache, wraps
from pathlib import Path, PurePath
from types import FrameType
from typing import Any
from urllib.parse import unquote, urlsplit

from tailaudit.base.imports import Module, is_installed
from tailaudit.pipeline.studies.uses import (
    OUR_LIBRARIES,
    UNKNOWABLE,
    UNSETTLED,
    files_of,
    is_library_data,
    may_be_users,
    state_of,
)

PATIENCE_SECONDS = 10.0
# Code that runs a study, and code that a study calls but that only keeps its own books.
_NOT_FOR_THE_USER = (
    *("tailaudit.audit.", "tailaudit.checks.bounds.", "tailaudit.checks.deep."),
    *("tailaudit.pipeline.", "tailaudit.simulation.", "tailaudit.base.imports."),
    "tailaudit.base.blame.",
    *("numba.", "tempfile.", "linecache.", "inspect.", "ctypes.util.", "threadpoolctl."),
    "importlib.metadata.",
)
# Stands for the libraries called while one is imported. They look at many folders then.
_IMPORTING = "<import>"
# These open their files through Python, so a path that they merely handle does not count.
_READ_IN_SIGHT = ("numpy.", "matplotlib.", _IMPORTING)
_ELSEWHERE = ("subprocess.Popen", "os.system", "os.posix_spawn", "os.fork", "socket.connect")
_EVENTS = frozenset(
    {"open", "exec", "os.listdir", "os.scandir", "os.mkdir", "os.rename", "os.putenv"}
    | {"sqlite3.connect", "ctypes.dlopen", *_ELSEWHERE}
)
# Python has no audit event for these, so they are wrapped while code is watched.
_UNAUDITED = [
    *((os, name) for name in ("stat", "lstat", "access", "fspath")),
    *((type(os.environ), name) for name in ("__getitem__", "__iter__")),
]
# What these return may go straight to a compiled reader.
_SPELLERS = [(PurePath, "__str__"), (os.path, "join")]


@dataclass
class Uses:
    """`states` holds each use as it was when first seen. What the code made itself is no use."""

    states: dict[str, str] = field(default_factory=dict)
    opened: set[str] = field(default_factory=set)
    made: set[str] = field(default_factory=set)
    code: set[Path] = field(default_factory=set)
    #: The paths that it put together.
    spelled: set[str] = field(default_factory=set)
    #: Whether it started a program or loaded compiled code, either of which reads unseen.
    went_unseen: bool = False
    #: Only a job has a process of its own, and so always sees what a library reads just once.
    is_job: bool = False
    home: Path = field(default_factory=Path.cwd)
    since: int = field(default_factory=time.time_ns)

    def add(self, use: str) -> None:
        if use not in self.states and use not in self.made:
            self.states[use] = state_of(use)

    def add_path(self, kind: str, path: Path) -> None:
        """A path in the working folder moves with it. Given in full, it may also stay behind."""
        if f"{kind} {path}" in self.states and Path.cwd() == self.home:
            return  # A step may read the same file a million times.
        places = {f"file {self.name_of(place)}" for place in (path, *path.absolute().parents)}
        counts = may_be_users(path) or (self.is_job and is_library_data(path))
        if counts and self.made.isdisjoint(places):
            self.add(f"{kind} {self.name_of(path)}")
            if path.is_absolute() and path.suffix != ".py":
                self.add(f"{kind} {path}")

    def add_made(self, path: Path) -> None:
        names = {self.name_of(path), str(path.absolute())}
        if f"file {self.name_of(path)}" not in self.opened:
            for use in (f"{kind} {name}" for kind in ("file", "folder") for name in names):
                self.made.add(use)
                self.states.pop(use, None)

    def name_of(self, path: Path) -> str:
        if not path.is_absolute() and Path.cwd() == self.home:
            return str(path)
        path = path.absolute()
        return str(path.relative_to(self.home) if path.is_relative_to(self.home) else path)

    def drop_code(self, code: list[Module]) -> None:
        """Leave out source files that a fingerprint covers more finely."""
        covered = {module.file.resolve() for module in code if module.file}
        for use in [use for use in self.states if use.endswith(".py")]:
            if any(file.resolve() in covered for file in files_of(use)):
                del self.states[use]

    def present(self) -> dict[str, str]:
        """The states of the files that exist, which a copy of the working folder has too."""
        named = ((use, *use.partition(" ")[::2]) for use in sorted(self.states))
        return {
            use: self.states[use]
            for use, kind, name in named
            if kind in ("file", "folder", "listing") and self.states[use]
            if not Path(name).is_relative_to(self.home)
        }

    def settled(self) -> dict[str, str]:
        """The states, given that a file may have been edited since, and even changed back."""
        return {
            use: UNSETTLED if any(touched(file, self.since) for file in files_of(use)) else state
            for use, state in sorted(self.states.items())
        }


_watched: list[Uses] = []
_users_code: set[str] = set()  # The files of it that have run. Asking anew would spell paths.
_busy = threading.local()
#: The user's modules that watched code has imported.
helpers: set[str] = set()


@contextmanager
def watching(is_job: bool = False) -> Iterator[Uses]:
    """Record what the user's code uses."""
    _listen()
    known = {*sys.modules, "__mp_main__"}  # multiprocessing's second name for the running script
    with ExitStack() as stack:
        # Python trusts cached bytecode after an edit that keeps the size, within the same second.
        stack.enter_context(replaced(sys, "dont_write_bytecode", True))
        for wrap, places in () if _watched else ((_reporting, _UNAUDITED), (_spelling, _SPELLERS)):
            for owner, name in places:
                stack.enter_context(replaced(owner, name, wrap(getattr(owner, name))))
        _watched.append(Uses(is_job=is_job))
        try:
            yield _watched[-1]
        finally:
            _watched.pop()
            helpers.update(filter(is_helper, set(sys.modules) - known))


@contextmanager
def patiently(study: Path, doing: str) -> Iterator[None]:
    """Name the study if the block takes long."""
    notice = (
        f"tailaudit: {study} has been {doing} for {PATIENCE_SECONDS:g} s; "
        "if it hangs, press Ctrl-C and look for an endless loop or a wait"
    )
    timer = threading.Timer(PATIENCE_SECONDS, print, [notice], {"file": sys.stderr, "flush": True})
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def touched(file: Path, since: int) -> bool:
    """Whether it was written, replaced or removed since then. No program can set this time back."""
    try:
        times = file.stat().st_ctime_ns, file.lstat().st_ctime_ns
    except OSError:
        return True
    return any(since < changed <= time.time_ns() for changed in times)


def is_helper(module: str) -> bool:
    """Whether this is an imported Python file of the user's."""
    file = getattr(sys.modules.get(module), "__file__", None)
    return isinstance(file, str) and file.endswith(".py") and is_users(Path(file))


def is_users(path: Path) -> bool:
    """Whether this is a file, and no part of Python, of a library or of the system."""
    return os.path.isfile(path) and may_be_users(path)  # noqa: PTH113 (never raises)


@contextmanager
def replaced(owner: Any, name: str, value: Any) -> Iterator[None]:
    """As `mock.patch.object`, whose import every job would pay for."""
    previous = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, previous)


def _reporting(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def reported(*arguments: Any, **options: Any) -> Any:
        _report(function.__name__, (*arguments, *options.values()), sys._getframe(1))
        return function(*arguments, **options)

    return reported


def _spelling(function: Callable[..., str]) -> Callable[..., str]:
    @wraps(function)
    def spelled(*arguments: Any) -> str:
        path, caller = function(*arguments), sys._getframe(1).f_code.co_filename
        if caller in _users_code:
            for uses in _watched:
                uses.spelled.add(os.fsdecode(path))
        return path

    return spelled


@cache
def _listen() -> None:
    def on_event(event: str, arguments: tuple[Any, ...]) -> None:
        if _watched and event in _EVENTS:
            _report(event, arguments, sys._getframe().f_back)

    sys.addaudithook(on_event)  # A hook cannot be removed, so there is only ever one.


def _report(event: str, arguments: tuple[Any, ...], frame: FrameType | None) -> None:
    if getattr(_busy, "now", False):
        return
    _busy.now = True  # Taking a state opens files too.
    try:
        if (libraries := [] if event == "exec" else _libraries_called(frame)) is not None:
            for uses in [u for u in _watched if u.is_job or _IMPORTING not in libraries]:
                with suppress(TypeError, ValueError, IndexError):  # It is no path.
                    _note(uses, event, arguments, libraries)
    finally:
        _busy.now = False


def _libraries_called(frame: FrameType | None) -> list[str] | None:
    """The installed modules through which the user's code got here, or None if it did not."""
    libraries: list[str] = []
    while frame:
        code = frame.f_code
        module, whose = _whose(code.co_filename, str(frame.f_globals.get("__name__")))
        if whose == "user":
            return libraries
        is_import = code.co_name == "<module>" and "__spec__" in frame.f_locals
        if whose == "books" or (is_import and module.partition(".")[0] in OUR_LIBRARIES):
            return None
        if is_import or _IMPORTING in libraries:
            libraries = [_IMPORTING]
        elif whose == "importlib" and code.co_name != "get_data":
            return None  # Python is looking for a module.
        elif whose == "library":
            libraries.append(module)
        frame = frame.f_back
    # A thread that the user's code started need not run any of it.
    return None if threading.current_thread() is threading.main_thread() else libraries


@cache  # Drawing a figure asks this of very many frames.
def _whose(file: str, name: str) -> tuple[str, str]:
    """A module's name with a dot after it, and what kind of code it is."""
    module = f"{name}."
    if not file.startswith("<") and may_be_users(Path(file)):
        return module, "user"
    if module.startswith(_NOT_FOR_THE_USER):
        return module, "books"
    if file.startswith("<frozen importlib"):
        return module, "importlib"
    return module, "library" if is_installed(Path(file)) else "other"


def _note(uses: Uses, event: str, arguments: tuple[Any, ...], libraries: list[str]) -> None:
    if event in _ELSEWHERE:
        uses.add(UNKNOWABLE)
        uses.went_unseen = True
    elif event == "__iter__":
        uses.add("variables")
    elif event == "__getitem__":
        uses.add(f"variable {os.fsdecode(arguments[1])}")
    elif event == "os.putenv":
        uses.made.add(f"variable {os.fsdecode(arguments[0])}")
    elif event == "exec":
        if is_users(file := Path(getattr(arguments[0], "co_filename", ""))):
            _users_code.add(arguments[0].co_filename)
            uses.code.add(file.absolute())
            uses.add_path("file", file)
    elif event == "os.rename":
        uses.add_made(Path(os.fsdecode(arguments[1])))
    elif event in ("os.listdir", "os.scandir"):
        uses.add_path("listing", Path(os.fsdecode(arguments[0] or ".")))
    else:
        name = os.fsdecode(arguments[0])
        if name.startswith("file:"):  # A URI, as Arrow and SQLite take.
            name = unquote(urlsplit(name).path)
        _note_path(uses, event, Path(name), arguments[-1], libraries)


def _note_path(uses: Uses, event: str, path: Path, flags: Any, libraries: list[str]) -> None:
    is_handed_on = any(not library.startswith(_READ_IN_SIGHT) for library in libraries)
    if event == "open" and flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
        uses.add_made(path)
    elif event == "os.mkdir":
        if not os.path.lexists(path):
            uses.add_made(path)
    elif event == "sqlite3.connect":
        uses.add_path("file", path)
        uses.add_path("folder", Path(f"{path}-wal"))  # Its latest changes.
    elif event == "lstat" and os.path.isdir(path):  # noqa: PTH112 (never raises)
        pass  # Resolving a path looks at every folder above it.
    elif event != "fspath" or is_handed_on:
        uses.add_path("file", path)
        uses.went_unseen |= event == "ctypes.dlopen"
        if event == "open" and uses.states.get(use := f"file {uses.name_of(path)}"):
            uses.opened.add(use)
        # A library may hand the path to a compiled reader, which takes a folder as one table.
        is_folder = is_handed_on and os.path.isdir(path)  # noqa: PTH112 (never raises)
        if is_folder and not uses.home.is_relative_to(os.path.realpath(path)):
            uses.add_path("folder", path)
