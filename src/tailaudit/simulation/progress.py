"""Say how far a long simulation or search has come."""

import logging
import math
import threading
import time

_SECONDS_BETWEEN_REPORTS = 5


class Progress:
    """Call it with the steps that were just taken. A search does not know their total."""

    def __init__(self, label: str, total_steps: float = math.inf) -> None:
        self._label, self._total, self._done = label, total_steps, 0
        self._reported_at, self._reported_steps = 0.0, 0
        self._lock = threading.Lock()

    def __call__(self, steps: int) -> None:
        with self._lock:
            now = time.monotonic()
            if not self._done:  # The first steps waited for compilation, and would skew the rate.
                self._reported_at = now
            self._done += steps
            elapsed = now - self._reported_at
            if elapsed >= _SECONDS_BETWEEN_REPORTS and self._done < self._total:
                rate = (self._done - self._reported_steps) / elapsed
                self._reported_at, self._reported_steps = now, self._done
                words = f"{self._done:,} steps so far"
                if self._total < math.inf:
                    left = f"about {(self._total - self._done) / rate:.0f} s left"
                    words = f"{self._done / self._total:.0%} of {self._total:.2g} steps, {left}"
                logging.getLogger("tailaudit.progress").warning("%s: %s", self._label, words)
