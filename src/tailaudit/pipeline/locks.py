"""Locks that the operating system releases when their holder dies, however it dies."""

import fcntl
import logging
import shutil
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from tailaudit.base.errors import InputError

FOLDER = Path(".snakemake", "tailaudit")
_SNAKEMAKE_LOCKS = Path(".snakemake", "locks")


def join_folder() -> IO[str]:
    """Be this folder's only run while the returned file is open, and unlock after a killed one.

    Snakemake's lock is a plain file, which outlives a killed run. Some file systems do not show
    other machines' locks, so it is left alone if the last run was on another machine, or if there
    are no locks at all.
    """
    FOLDER.mkdir(parents=True, exist_ok=True)
    file = (FOLDER / "running").open("a+", encoding="utf-8")
    with suppress(OSError):
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            file.close()
            raise InputError(
                f"another run is at work in {Path.cwd()}; wait for it to end, or stop it"
            ) from None
        file.seek(0)
        if file.read() == socket.gethostname():
            shutil.rmtree(_SNAKEMAKE_LOCKS, ignore_errors=True)
        elif not any(_SNAKEMAKE_LOCKS.glob("*")):
            file.truncate(0)
            file.write(socket.gethostname())
            file.flush()
    return file


@contextmanager
def alone(task: str) -> Iterator[None]:
    """Wait for any other process that is doing `task`, such as a job that outlived its run."""
    path = FOLDER / "jobs" / f"{task}.lock"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        with suppress(OSError):  # The file system may have no locks.
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                logging.getLogger("tailaudit").warning("%s: waiting for an earlier run", task)
                fcntl.flock(file, fcntl.LOCK_EX)
        yield
