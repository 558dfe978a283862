"""Ctrl-C ends this process and all that it started, with status 130, whatever they are doing."""

import atexit
import ctypes
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

from tailaudit.base.errors import INTERRUPTED

#: Called after Ctrl-C, once every job has ended.
tidying: list[Callable[[], object]] = []

# Python handles a signal only between two of its own instructions, and compiled code that hangs
# may keep every thread of Python from running. So the last resort is machine code. It reads the
# numbers of signals from a pipe, and after Ctrl-C gives Python three seconds.
_DEADLINE = f"""
declare i64 @read(i32, ptr, i64)
declare i32 @sleep(i32)
declare void @_exit(i32)

define void @deadline(i32 %pipe) {{
  %byte = alloca i8
  br label %wait
wait:
  store i8 0, ptr %byte
  %count = call i64 @read(i32 %pipe, ptr %byte, i64 1)
  %is_closed = icmp eq i64 %count, 0
  br i1 %is_closed, label %closed, label %look
closed:
  ret void
look:
  %number = load i8, ptr %byte
  switch i8 %number, label %wait [i8 {signal.SIGINT:d}, label %end]
end:
  call i32 @sleep(i32 3)
  call void @_exit(i32 {INTERRUPTED})
  unreachable
}}
"""


def end_on_ctrl_c() -> None:
    """Does nothing where Ctrl-C is ignored, as in the background, or has a handler already."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        return
    signal.signal(signal.SIGINT, _end)
    signals, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake)
    threading.Thread(
        target=_keep_deadline, args=(_compile_deadline(), signals), daemon=True
    ).start()


def unwind_on_ctrl_c() -> None:
    """Raise KeyboardInterrupt instead, with no deadline, so that a cluster's jobs are cancelled."""

    def unwind(*_: Any) -> NoReturn:
        atexit.register(os._exit, INTERRUPTED)
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is _end:
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGINT, unwind)


def _end(*_: Any) -> NoReturn:
    """No exception would do: a study may catch it, and a thread that hangs is waited for."""
    try:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # The jobs that end here have not failed.
        _kill_descendants()
        for tidy in tidying:
            tidy()
        sys.stdout.flush()
    finally:
        os._exit(INTERRUPTED)


def _kill_descendants() -> None:
    """All are stopped first, so that none starts another, or loses its parent and is missed."""
    import psutil

    stopped: set[psutil.Process] = set()
    while found := set(psutil.Process().children(recursive=True)) - stopped:
        stopped |= found
        for process in found:
            with suppress(psutil.Error):
                process.suspend()
    for process in stopped:
        with suppress(psutil.Error):
            process.kill()


def _compile_deadline() -> Any:
    from llvmlite import binding

    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    machine = binding.Target.from_default_triple().create_target_machine()
    engine = binding.create_mcjit_compiler(binding.parse_assembly(_DEADLINE), machine)
    engine.finalize_object()
    return engine


def _keep_deadline(engine: Any, signals: int) -> None:
    ctypes.CFUNCTYPE(None, ctypes.c_int)(engine.get_function_address("deadline"))(signals)
