"""Each compiled kernel against its algorithm, transcribed one run at a time, on the same noise."""

import numpy as np
import pytest
from transcriptions import algorithm_1, algorithm_3

from tailaudit.papers.chou2022.bandit import instances as bandit_instances
from tailaudit.papers.chou2022.bandit.dynamic import Bandit, BanditInstance
from tailaudit.papers.chou2022.oja import instances as oja_instances
from tailaudit.papers.chou2022.oja.dynamic import Oja, OjaInstance, Phases
from tailaudit.papers.chou2022.sgd import instances as sgd_instances
from tailaudit.papers.chou2022.sgd.dynamic import Sgd, SgdInstance
from tailaudit.papers.chou2022.sgd.oracles import Additive, Logistic
from tailaudit.papers.chou2022.sgd.worst_case import Curved
from tailaudit.simulation.runner import simulate
from tailaudit.simulation.runs import checkpoints
from tailaudit.simulation.streams import Streams

STEPS, RUNS, COMPARED = 200, 37, (0, 17, 36)


def assert_follows(dynamic, transcription):
    ends = checkpoints(STEPS)
    runs = simulate(dynamic, ends, range(RUNS), seed=1, name="test")
    for run in COMPARED:
        for name, path in transcription(Streams.for_runs(1, "test", run, run + 1)).items():
            peaks = np.maximum.reduceat(path, np.r_[0, ends[:-1]])
            close = {"rtol": 1e-7, "atol": 1e-12}
            np.testing.assert_allclose(runs.values[name][run], np.array(path)[ends - 1], **close)
            np.testing.assert_allclose(runs.peaks[name][run], peaks, **close)


SGDS = sgd_instances.INSTANCES | {
    "five signs a step": lambda: SgdInstance(
        Additive(np.full(5, 0.1), 0.7, 0.05), 0.3, np.zeros(5)
    ),
    "eleven": lambda: SgdInstance(Additive(np.zeros(11), 0.2), 0.4, np.zeros(11)),
    "six features": lambda: SgdInstance(Logistic(np.tri(9, 6) - 0.7, 0.5), 1.0, np.zeros(6)),
    "curved": lambda: Curved(Additive(np.array([0.2, 0.0]), 1.0), 0.5, np.array([0.3, 0.1]), 2.5),
}


@pytest.mark.parametrize(
    ("name", "ascend"), [*((name, False) for name in SGDS), ("coin", True), ("digits", True)]
)
def test_sgd(name, ascend):
    instance = SGDS[name]()

    def transcription(stream):
        return {"X": [after @ after for *_, after in algorithm_1(instance, STEPS, stream, ascend)]}

    assert_follows(Sgd(instance, ascend), transcription)


WIDE = OjaInstance.from_spectrum(np.r_[0.2, 0.15, 0.1, np.full(67, 0.55 / 67)], k=3)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("name", [*oja_instances.INSTANCES, "more than 64 signs"])
def test_oja(name, sign):
    instance = oja_instances.INSTANCES.get(name, lambda: WIDE)()
    k, n = instance.k, len(instance.eigenvalues)

    def algorithm_2(stream):
        W, path = np.vstack([np.eye(k), instance.start]), []
        for t in range(1, STEPS + 1):
            if instance.rows is None:
                x = stream.signs(n)[:, 0] * np.sqrt(instance.eigenvalues)
            else:
                x = instance.rows[stream.integers(len(instance.rows))[0]]
            eta = 0.02 if t <= 90 else 0.005
            W = np.linalg.qr(W + sign * eta * np.outer(x, x) @ W)[0]
            path.append(np.sum((W[k:] @ np.linalg.inv(W[:k])) ** 2))
        return {"X": path}

    schedule = Phases(np.array([90, 1000]), np.array([0.02, 0.005]))
    assert_follows(Oja(instance, schedule, sign), algorithm_2)


UNEVEN = BanditInstance(
    np.array([[2.0, 0.0], [0.3, 1.1], [-0.5, 0.2]]), np.array([0.1, 0.4]), noise=0.7, lam=3.0
)


@pytest.mark.parametrize("sabotage", [None, "worst-arm", "flipped-sign"])
@pytest.mark.parametrize("name", [*bandit_instances.INSTANCES, "uneven"])
def test_bandit(name, sabotage):
    instance = bandit_instances.INSTANCES.get(name, lambda: UNEVEN)()

    def transcription(stream):
        path = algorithm_3(instance, 9.0, STEPS, stream, sabotage)
        return {"X": path.X[1:], "regret": np.cumsum(path.regret)}

    assert_follows(Bandit(instance, 9.0, sabotage), transcription)


def test_rank_one_updates_have_not_drifted_after_ten_million_rounds():
    instance = bandit_instances.INSTANCES["shifting"]()
    bandit = Bandit(instance, beta=1e4)
    state = bandit.init(1)
    bandit.advance(state, Streams.for_runs(0, "drift", 0, 1), 0, 10**7)
    inverse, arms = np.linalg.inv(state["V"][..., 0]), instance.arms
    assert np.linalg.norm(state["V_inverse"][..., 0] - inverse) < 1e-7 * np.linalg.norm(inverse)
    np.testing.assert_allclose(state["width"][:, 0], np.sum(arms @ inverse * arms, 1), rtol=1e-7)
    theta = instance.theta + state["error"][:, 0]
    np.testing.assert_allclose(state["estimate"][:, 0], arms @ theta, atol=1e-10)
