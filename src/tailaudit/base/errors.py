"""How a failure reaches users: one line, and an exit status that is never 1, which is "refuted"."""

import errno

BAD_INPUT = 2
#: The work could not be finished: no memory, no room for the output, a failed job or a bug.
FAILED = 4
INTERRUPTED = 130


class InputError(Exception):
    """Bad input. The message names the cause and, where there is one, the way out."""


def describe_failure(error: BaseException) -> str:
    """One line for an exception that is no fault of the input."""
    if isinstance(error, MemoryError):
        return "out of memory; ask for less, or use a machine with more"
    if isinstance(error, OSError) and error.strerror:
        writing = error.errno in (errno.EPIPE, errno.ENOSPC)
        place = error.filename or ("cannot write the output" if writing else "the system refused")
        return f"{place}: {error.strerror}"
    return f"unexpected {type(error).__name__}: {' '.join(str(error).split())[:300]}"
