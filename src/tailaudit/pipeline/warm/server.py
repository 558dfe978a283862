"""Fork a job for each client, until standard input closes: server.py LISTENING-DESCRIPTOR."""

import gc
import marshal
import os
import select
import signal
import socket
import sys
import threading
import traceback
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import NoReturn

from tailaudit.base.errors import FAILED, INTERRUPTED
from tailaudit.base.imports import modules_behind, read_imported
from tailaudit.pipeline.__main__ import main
from tailaudit.pipeline.cache import recall_sources
from tailaudit.pipeline.studies.finding import FOLDER
from tailaudit.pipeline.studies.uses import OUR_LIBRARIES
from tailaudit.pipeline.warm.client import require_same_user

# A job must import anything else itself, to be seen reading what that reads.
_SHARED = OUR_LIBRARIES - sys.stdlib_module_names | {"fontTools"}
# No figure does without these, so they are imported before the first.
_DRAWING = (
    *(f"matplotlib.{name}" for name in ("figure", "backends.backend_agg", "backends.backend_pdf")),
    *("fontTools.subset", "pyarrow.parquet", "scipy.special", "flint"),
)
_MOST_REPORT_BYTES = 2**17
# What loads a user's study. The study itself is run afresh by each job.
_FOR_STUDIES = ("tailaudit.pipeline.studies.shorthand",)


def serve(listener: socket.socket) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Arrow's allocator has a thread, and handlers of its own for a fork.
    warnings.filterwarnings("ignore", ".*use of fork", DeprecationWarning)
    gc.disable()  # Imports leave little to collect.
    recall_sources()
    reports, reporter = socket.socketpair(type=socket.SOCK_DGRAM)
    # For each step, how many of its jobs have had to import each module.
    imported: dict[str, Counter[str]] = defaultdict(Counter)
    while sys.stdin not in (ready := select.select([listener, reports, sys.stdin], [], [])[0]):
        if reports in ready:
            step, *modules = reports.recv(_MOST_REPORT_BYTES).decode().split()
            imported[step].update(modules)
            continue
        with listener.accept()[0] as client, suppress(OSError, EOFError):
            require_same_user(client)
            outputs = socket.recv_fds(client, 1, 2)[1]
            with client.makefile("rb") as request:
                arguments, environment = marshal.load(request)
            step = arguments[1]
            # A short run would gain nothing from what only one job has needed.
            _warm_up(step, [name for name, jobs in imported[step].items() if jobs > 1])
            if os.fork() == 0:
                listener.close()
                _be_job(client, reporter, outputs, arguments, environment)
            for output in outputs:
                os.close(output)
        _collect_finished_jobs()
    with suppress(ChildProcessError):
        while True:
            os.wait()


def _collect_finished_jobs() -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _warm_up(step: str, common: Iterable[str]) -> None:
    studies = _FOR_STUDIES if FOLDER.is_dir() else ()
    drawing = _DRAWING if step == "figure" else ()
    for name in (f"tailaudit.pipeline.steps.{step}", *studies, *drawing, *common):
        if name not in sys.modules:
            with suppress(Exception):  # The job will meet the same error, and report it.
                import_module(name)
    if studies:
        modules_behind(["numpy"])  # Nearly every study imports it, and hashing it is slow.
    if "numba" in sys.modules:
        _load_compiler()
    # A kernel's cache is named by our source, which must be the source that is compiled.
    read_imported()
    # A collection in the job would touch, and so copy, every page that it shares with us.
    gc.freeze()


@cache
def _load_compiler() -> None:
    """Most of Numba is loaded by its first compilation."""
    with suppress(Exception):
        import_module("numba").njit("int64()")(lambda: 0)


def _be_job(
    client: socket.socket,
    reporter: socket.socket,
    outputs: list[int],
    arguments: list[str],
    environment: dict[str, str],
) -> NoReturn:
    def die_with_client() -> None:
        with suppress(OSError):
            client.recv(1)
        if not finished:
            os.kill(os.getpid(), signal.SIGKILL)

    status, finished, inherited = FAILED, False, set(sys.modules)
    try:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        for number, output in enumerate(outputs, start=1):
            os.dup2(output, number)
        os.environ.update(environment)
        gc.enable()
        sys.argv[1:] = arguments
        signal.signal(signal.SIGINT, signal.default_int_handler)
        client.sendall(b"\0")
        threading.Thread(target=die_with_client, daemon=True).start()
        status = main(*arguments)
        own = [m for m in list(sys.modules) if m not in inherited and m.split(".")[0] in _SHARED]
        with suppress(OSError):  # The server is busy or gone.
            reporter.send(" ".join([arguments[1], *own]).encode(), socket.MSG_DONTWAIT)
    except KeyboardInterrupt:
        status = INTERRUPTED
    except BrokenPipeError:  # The client is gone.
        pass
    except BaseException:
        traceback.print_exc()
    finally:
        finished = True
        try:
            sys.stdout.flush()
            client.sendall(bytes([status]))
        finally:
            os._exit(status)  # Taking the libraries apart would cost more than many a job.


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])))
