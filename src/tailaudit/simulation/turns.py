"""Share threads among tasks in short turns, so that a slow core holds none of them up."""

from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from itertools import islice
from time import monotonic

_TURN_SECONDS = 0.02


def tasks_at_once(threads: int) -> int:
    """More tasks than threads, or each would stay on the core that it started on."""
    return threads + threads // 2


def run_in_turns(tasks: Iterable[Iterator[None]], threads: int) -> None:
    """Run each task to its end. A turn can end, and an error or Ctrl-C stops all, at a `yield`."""
    waiting = iter(tasks)
    with ThreadPoolExecutor(threads) as pool:
        started = islice(waiting, tasks_at_once(threads))
        turns = {pool.submit(_outlasts_a_turn, task): task for task in started}
        while turns:
            # A signal that comes just before the wait is handled only once that ends.
            for turn in wait(turns, timeout=0.5, return_when=FIRST_COMPLETED).done:
                task = turns.pop(turn)
                if following := task if turn.result() else next(waiting, None):
                    turns[pool.submit(_outlasts_a_turn, following)] = following


def _outlasts_a_turn(task: Iterator[None]) -> bool:
    until = monotonic() + _TURN_SECONDS
    return any(monotonic() >= until for _ in task)
