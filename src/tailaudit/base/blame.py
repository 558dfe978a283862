"""Report an error in a user's code as one line that names its place."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from tailaudit.base.errors import InputError


@contextmanager
def blaming(path: Path, instance: str = "") -> Iterator[None]:
    """Turn any exception into one line that names the file, and the line in it if there is one."""
    try:
        with np.errstate(all="ignore"):  # A value that is not finite gets its own message.
            yield
    except (Exception, SystemExit) as error:
        frames = [
            (f.f_code.co_filename, line) for f, line in traceback.walk_tb(error.__traceback__)
        ]
        cause = str(error)
        if isinstance(error, SyntaxError) and error.filename and error.lineno:
            frames, cause = [*frames, (error.filename, error.lineno)], error.msg
        lines = [
            f"{path / Path(file).resolve().relative_to(path.resolve())}, line {line}"
            for file, line in frames
            if Path(file).resolve().is_relative_to(path.resolve())
        ]
        if isinstance(error, InputError) and path.is_dir() and not lines:
            raise  # It is about a stored file or a limit, or names its place already.
        if not isinstance(error, InputError):
            cause = f"{type(error).__name__}: {cause}".removesuffix(": ")
        place = lines[-1] if lines else path
        on = f" (on the instance {instance})" * bool(instance)
        raise InputError(f"{place}: {' '.join(cause.split())}{on}") from None
