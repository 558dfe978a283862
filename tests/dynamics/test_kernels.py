"""What the compiled kernels owe beyond following their algorithms."""

import numpy as np
import pytest

from tailaudit.papers.chou2022.oja.dynamic import Oja, OjaInstance, Phases
from tailaudit.papers.chou2022.sgd.dynamic import Sgd
from tailaudit.papers.chou2022.sgd.instances import INSTANCES as SGDS
from tailaudit.pipeline.catalogue import build_dynamic
from tailaudit.simulation.runner import simulate
from tailaudit.simulation.runs import checkpoints
from tailaudit.simulation.streams import Streams

RUNS = 11
DYNAMICS = [("sgd", "cube"), ("sgd", "sign"), ("oja", "spiked"), ("bandit", "sphere")]


def advanced(dynamic, state, steps=50):
    streams = Streams.for_runs(0, "kernels", 0, RUNS)
    return dynamic.advance(state, streams, 0, steps)["X"], dynamic.observe(state)["X"]


@pytest.mark.parametrize(("name", "instance"), DYNAMICS)
def test_nan_shows_in_its_own_run_and_in_no_other(name, instance):
    dynamic = build_dynamic(name, instance, 50, 0.1)
    spoilt = dynamic.init(RUNS)
    next(iter(spoilt.values()))[..., 3] = np.nan
    for found, clean in zip(
        advanced(dynamic, spoilt), advanced(dynamic, dynamic.init(RUNS)), strict=True
    ):
        clean[3] = np.nan
        np.testing.assert_array_equal(found, clean)


def test_a_strided_state_is_advanced_in_place_and_nothing_beside_it_is_touched():
    dynamic = build_dynamic("sgd", "cube", 50, 0.1)
    wide = dynamic.init(2 * RUNS + 16)
    found = advanced(dynamic, {name: array[:, : 2 * RUNS : 2] for name, array in wide.items()})
    np.testing.assert_array_equal(found, advanced(dynamic, dynamic.init(RUNS)))
    for array in wide.values():
        assert np.flatnonzero(array.any(axis=0)).tolist() == list(range(0, 2 * RUNS, 2))


@pytest.mark.parametrize("ascend", [False, True])
@pytest.mark.parametrize("name", ["cube", "digits", "sign", "nonsmooth", "boundary"])
def test_leaving_out_the_projection_changes_no_bit(name, ascend, monkeypatch):
    def runs():
        dynamic = Sgd(SGDS[name](), ascend)
        found = simulate(dynamic, checkpoints(2000), range(RUNS), seed=0, name="kernels")
        return found.values["X"], found.peaks["X"]

    for threshold in ("_MANY_COORDINATES", "_MANY_STEPS"):
        monkeypatch.setattr(f"tailaudit.papers.chou2022.sgd.dynamic.{threshold}", 1)
    skipping = runs()
    monkeypatch.setattr(Sgd, "_stays_inside", lambda *_: False)
    np.testing.assert_array_equal(skipping, runs())


def test_a_state_too_large_for_the_stack_follows_algorithm_2():
    n, k, eta, steps = 1201, 130, 0.05, 3
    rows = np.eye(n)[np.r_[np.arange(n), np.arange(k)]]
    instance = OjaInstance.from_spectrum(np.mean(rows**2, axis=0), k, rows)
    dynamic = Oja(instance, Phases(np.array([steps]), np.array([eta])))
    state = dynamic.init(RUNS)
    advanced(dynamic, state, steps)
    W = np.vstack([np.eye(k), instance.start])
    stream = Streams.for_runs(0, "kernels", RUNS - 1, RUNS)
    for _ in range(steps):
        x = rows[stream.integers(len(rows))[0]]
        W += eta * np.outer(x, x @ W)
    np.testing.assert_allclose(state["Y"][..., -1], W[k:] @ np.linalg.inv(W[:k]), rtol=1e-10)


@pytest.mark.parametrize("kind", [np.float32, np.int64])
def test_rows_of_another_type_give_the_same_runs(kind):
    def runs(rows):
        instance = OjaInstance.from_spectrum(np.array([0.75, 0.25]), 1, rows)
        dynamic = Oja(instance, Phases(np.array([50]), np.array([0.1])))
        return advanced(dynamic, dynamic.init(RUNS))

    rows = np.eye(2)[[0, 0, 0, 1]]
    np.testing.assert_array_equal(runs(rows.astype(kind)), runs(rows))
