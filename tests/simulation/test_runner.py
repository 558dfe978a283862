import numpy as np
import pytest

from tailaudit.pipeline.catalogue import build_dynamic
from tailaudit.simulation import runner
from tailaudit.simulation.dynamic import SteppedDynamic
from tailaudit.simulation.runs import Runs, checkpoints

DYNAMICS = [("sgd", "cube"), ("sgd", "boundary"), ("oja", "spiked"), ("bandit", "sphere")]


def run(dynamic, runs, threads=1):
    return runner.simulate(dynamic, checkpoints(500), runs, seed=7, name="same", threads=threads)


@pytest.mark.parametrize(("dynamic", "instance"), DYNAMICS)
def test_results_do_not_depend_on_threads_shards_or_chunks(dynamic, instance, monkeypatch):
    dynamic = build_dynamic(dynamic, instance, 500, 0.1)
    whole = run(dynamic, range(300))
    monkeypatch.setattr(runner, "_CHUNK_STEPS", 7)
    parts = Runs.merge([run(dynamic, r, 2) for r in (range(1), range(1, 70), range(70, 300))])
    for name in whole.values:
        assert np.array_equal(whole.values[name], parts.values[name])
        assert np.array_equal(whole.peaks[name], parts.peaks[name])


class Spike(SteppedDynamic):
    def init(self, runs):
        return {"x": np.zeros(runs)}

    def step(self, state, streams, t):
        state["x"][:] = t == 333

    def observe(self, state):
        return {"X": state["x"]}


def test_a_spike_between_checkpoints_is_seen():
    runs = run(Spike(), range(2))
    assert runs.values["X"].max() == 0
    assert runs.peaks["X"].sum(axis=1).tolist() == [1, 1]


def test_what_is_kept_grows_with_the_logarithm_of_the_horizon():
    ends = checkpoints(10**9)
    assert ends[:13].tolist() == list(range(1, 14))
    assert ends[-1] == 10**9
    assert len(ends) < 250
    assert np.max(ends[14:] / ends[13:-1]) < 1.12
