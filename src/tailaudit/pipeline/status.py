"""A run's progress in one line, in place of Snakemake's five lines for each job.

Snakemake's own `--quiet` cannot drop "Select jobs to execute...", and what it does drop is lost to
its log too. Its logger plugins name the running rules, and ours are few and generic.
"""

import logging
import os
import re
import threading
import time
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

from tailaudit.base.errors import BAD_INPUT, FAILED, INTERRUPTED

_ROUTINE_EVENTS = ("resources_info", "run_info", "job_started", "job_finished", "progress")
_ROUTINE_TEXT = re.compile(
    r"Select jobs to|Building DAG|Using shell|Assuming unrestricted|Conda environments: ignored"
    r"|Complete log|Elapsed time|Job \d+ has been submitted|Job rate limit"
    r"|Shutting down|Exiting because a job"
    # A job that ends with one of our statuses has said why.
    rf"|RuleException:\n(?s:.*) job \w+ .* exit status ({BAD_INPUT}|{FAILED}|{INTERRUPTED})\."
)
_MOST_NAMED = 4
# Seconds between lines that are not redrawn. They grow with the run, so a long one prints few.
_SHORTEST_PAUSE, _LONGEST_PAUSE = 15, 600


def condense(logger: logging.Logger, settings: Any) -> "Status | None":
    """Take over the terminal, unless Snakemake's output `settings` ask for something else.

    The workflow's profiles ask for this with `quiet: [rules, host]`.
    """
    handlers = {handler.name: handler for handler in logger.handlers}
    terminal, log = handlers.get("DefaultStreamHandler"), handlers.get("DefaultLogFileHandler")
    quiet = {str(about) for about in settings.quiet or ()}
    if quiet != {"rules", "host"} or settings.dryrun or not isinstance(log, logging.FileHandler):
        return None
    log.filters.clear()
    if not isinstance(terminal, logging.StreamHandler):  # A logger plugin has the terminal.
        return None
    if settings.verbose or settings.printshellcmds or settings.show_failed_logs:
        terminal.filters.clear()
        return None
    status = Status(terminal.stream, os.path.relpath(log.baseFilename))
    terminal.filters.insert(0, status)
    return status


class Status(logging.Filter):
    """Follows Snakemake's records, and holds back the routine ones.

    On a terminal one line is redrawn each second. Elsewhere a line is added now and then.
    """

    def __init__(self, stream: Any, log: str) -> None:
        super().__init__()
        self._stream, self._log = stream, log
        self._redraws = stream.isatty() and os.environ.get("TERM") != "dumb"
        self._running: dict[int, tuple[str, list[str]]] = {}
        self._seen: set[str] = set()
        self._done = self._total = 0
        self._started = time.monotonic()
        self._is_drawn = False
        self._lock, self._ended = threading.RLock(), threading.Event()

    def filter(self, record: Any) -> bool:
        event = str(getattr(record, "event", ""))
        with self._lock:
            if event == "run_info":
                self._total = record.stats["total"]
            elif event == "progress":
                self._done, self._total = record.done, record.total
            elif event == "job_info":
                name = " ".join([record.rule_name, *record.wildcards.values()])
                self._running[record.jobid] = (name, record.log)
            elif event == "job_finished":
                self._running.pop(record.job_id, None)
            elif event == "job_error" and record.jobid in self._running:
                name, _ = self._running.pop(record.jobid)
                cause = " ".join((record.rule_msg or "").split()).rstrip(".")  # From a cluster.
                self._say(f"Failed: {name}. {cause + '. ' if cause else ''}", record.log)
            elif event not in _ROUTINE_EVENTS and not _ROUTINE_TEXT.match(str(record.msg)):
                # An executor may repeat a warning for every job.
                is_new = record.levelno != logging.WARNING or str(record.msg) not in self._seen
                self._seen.add(str(record.msg))
                self._erase()
                return is_new
        return False

    def start(self) -> None:
        self._started = time.monotonic()
        self._say(f"Running {self._total} job{'s' * (self._total != 1)}. ", [self._log])
        threading.Thread(target=self._keep_showing, daemon=True).start()

    def end(self) -> None:
        with self._lock:
            self._ended.set()
            self._running.clear()
            self._say(self.line())

    def line(self) -> str:
        """Such as: 37 of 262 jobs done after 0:01:20; running simulate walk/0-400 (40%)"""
        elapsed = timedelta(seconds=round(time.monotonic() - self._started))
        running = list(self._running.values())
        names = [name + _share_done(logs) for name, logs in running[:_MOST_NAMED]]
        if len(running) > _MOST_NAMED:
            names.append(f"{len(running) - _MOST_NAMED} more")
        line = f"{self._done} of {self._total} jobs done after {elapsed}"
        return f"{line}; running {', '.join(names)}" if names else line

    def _keep_showing(self) -> None:
        while not self._ended.wait(self._pause()):
            with self._lock:
                if self._ended.is_set():
                    return
                if self._redraws:
                    self._draw()
                else:
                    self._say(self.line())

    def _pause(self) -> float:
        elapsed = time.monotonic() - self._started
        return 1 if self._redraws else min(max(_SHORTEST_PAUSE, elapsed / 4), _LONGEST_PAUSE)

    def _draw(self) -> None:
        """The line fills its row, so that whatever a job prints starts on the next."""
        with suppress(OSError):
            width = os.get_terminal_size(self._stream.fileno()).columns or 80
            self._write("\r" + self.line()[:width].ljust(width))
            self._is_drawn = True

    def _erase(self) -> None:
        if self._is_drawn:
            self._write("\r\033[K")
            self._is_drawn = False

    def _say(self, text: str, logs: list[str] | None = None) -> None:
        self._erase()
        self._write(text + (f"Log: {', '.join(logs)}" if logs else "") + "\n")

    def _write(self, text: str) -> None:
        with suppress(OSError, ValueError):  # A closed pipe must not stop the jobs.
            self._stream.write(text)
            self._stream.flush()


def _share_done(logs: list[str]) -> str:
    """How far a simulation has come, from the last such line in its log."""
    with suppress(OSError, IndexError):
        shares = re.findall(r": (\d+%) of \S+ steps", Path(logs[0]).read_text("utf-8", "replace"))
        return f" ({shares[-1]})"
    return ""
