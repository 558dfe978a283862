import signal
import threading
import time
from itertools import count

import pytest

from tailaudit.simulation import turns


@pytest.fixture(autouse=True)
def one_yield_a_turn(monkeypatch):
    monkeypatch.setattr(turns, "_TURN_SECONDS", 0)


@pytest.mark.parametrize(("threads", "most_open"), [(1, 1), (2, 3), (4, 6)])
def test_every_task_ends_and_few_are_open_at_a_time(threads, most_open):
    events = []

    def task():
        events.append(1)
        yield from [None] * 5
        events.append(-1)

    turns.run_in_turns((task() for _ in range(20)), threads)
    assert events.count(-1) == 20
    assert max(sum(events[:i]) for i in range(len(events))) <= most_open


def test_a_stalled_thread_leaves_the_other_tasks_to_share_the_rest():
    order, others_ended = [], threading.Semaphore(0)

    def stalled():
        assert all(others_ended.acquire(timeout=60) for _ in "ab")
        yield

    def task(name):
        for _ in range(200):
            order.append(name)
            yield
        others_ended.release()

    turns.run_in_turns([stalled(), task("a"), task("b")], threads=2)
    assert len(order) == 400
    assert set(order[:200]) == {"a", "b"}


def test_an_error_stops_tasks_that_would_never_end():
    def failing():
        yield
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        turns.run_in_turns([(None for _ in count()), failing()], threads=2)


def test_a_signal_that_does_not_wake_the_main_thread_is_handled_while_a_task_hangs():
    handled, outcomes = threading.Event(), []

    def task():
        time.sleep(0.2)  # The main thread is waiting by now.
        signal.pthread_kill(threading.get_ident(), signal.SIGUSR1)
        outcomes.append(handled.wait(20))
        yield

    before = signal.signal(signal.SIGUSR1, lambda *_: handled.set())
    try:
        turns.run_in_turns([task()], 1)
    finally:
        signal.signal(signal.SIGUSR1, before)
    assert outcomes == [True]
