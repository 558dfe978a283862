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
from collections import Counter
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

from tailaudit.base.errors import FAILED, INTERRUPTED
from tailaudit.pipeline.__main__ import main
from tailaudit.pipeline.cache import recall_sources
from tailaudit.pipeline.studies.finding import FOLDER
from tailaudit.pipeline.warm.client import require_same_user

_TABLES = ("pyarrow.parquet", "scipy.special", "flint")
_DRAWING = ("figure", "backends.backend_agg", "backends.backend_pdf")
# What a step's jobs mostly import as they go. Never a kernel: its cache is named by the source on
# disk, which must be the source that is compiled.
_LIBRARIES = {
    "simulate": (*_TABLES, "numpy.random", "numba"),
    "estimate": _TABLES,
    "bound": _TABLES,
    "verdict": (*_TABLES, "numpy.random", "sympy"),
    "analyse": (*_TABLES, "scipy.optimize"),
    "figure": (*_TABLES, *(f"matplotlib.{name}" for name in _DRAWING), "fontTools.subset"),
}
# A short run may never need them, but no figure does without.
_JOBS_BEFORE_LIBRARIES = dict.fromkeys(_LIBRARIES, 3) | {"figure": 1}
# What loads a user's study. The study itself is run afresh by each job.
_FOR_STUDIES = ("tailaudit.pipeline.studies.shorthand",)


def serve(listener: socket.socket) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Arrow's allocator has a thread, and handlers of its own for a fork.
    warnings.filterwarnings("ignore", ".*use of fork", DeprecationWarning)
    gc.disable()  # Imports leave little to collect.
    recall_sources()
    served: Counter[str] = Counter()
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as client, suppress(OSError, EOFError):
            require_same_user(client)
            outputs = socket.recv_fds(client, 1, 2)[1]
            with client.makefile("rb") as request:
                arguments, environment = marshal.load(request)
            step = arguments[1]
            served[step] += 1
            _warm_up(step, served[step] == _JOBS_BEFORE_LIBRARIES.get(step))
            if os.fork() == 0:
                listener.close()
                _be_job(client, outputs, arguments, environment)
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


def _warm_up(step: str, with_libraries: bool) -> None:
    libraries = _LIBRARIES.get(step, ()) if with_libraries else ()
    studies = _FOR_STUDIES if FOLDER.is_dir() else ()
    for name in (f"tailaudit.pipeline.steps.{step}", *studies, *libraries):
        with suppress(Exception):  # The job will meet the same error, and report it.
            module = import_module(name)
            if name == "numba":  # Most of Numba is loaded by its first compilation.
                module.njit("int64()")(lambda: 0)
    # A collection in the job would touch, and so copy, every page that it shares with us.
    gc.freeze()


def _be_job(
    client: socket.socket, outputs: list[int], arguments: list[str], environment: dict[str, str]
) -> NoReturn:
    def die_with_client() -> None:
        with suppress(OSError):
            client.recv(1)
        if not finished:
            os.kill(os.getpid(), signal.SIGKILL)

    status, finished = FAILED, False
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
