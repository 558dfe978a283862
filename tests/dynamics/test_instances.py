from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from tailaudit.base.errors import InputError
from tailaudit.data.digits import unit_digits
from tailaudit.papers.chou2022.bandit.dynamic import Bandit, BanditInstance
from tailaudit.papers.chou2022.dice.dynamic import Dice
from tailaudit.papers.chou2022.oja.dynamic import Oja, OjaInstance
from tailaudit.papers.chou2022.oja.instances import INSTANCES as OJA
from tailaudit.papers.chou2022.oja.schedule_d31 import schedule_d31
from tailaudit.papers.chou2022.oja.schedule_d32 import schedule_d32
from tailaudit.papers.chou2022.sgd.dynamic import Sgd, SgdInstance
from tailaudit.papers.chou2022.sgd.instances import INSTANCES as SGD
from tailaudit.papers.chou2022.sgd.instances import sure_bound
from tailaudit.papers.chou2022.sgd.oracles import Sign
from tailaudit.simulation.runner import simulate
from tailaudit.simulation.runs import checkpoints


@pytest.mark.parametrize(
    ("name", "G", "optimum"),
    [
        ("coin", 1, [0]),
        ("sign", 1, [0]),
        ("gate", 1.1, [0]),
        ("cube", 0.4 + 0.2 * 8**0.5, [0] * 8),
        ("nonsmooth", 0.5 + np.hypot(1.65, 1.25), [0.15, 0]),
        ("boundary", 0.5 + np.hypot(1.8, 1.2), [0.5, 0]),
    ],
)
def test_sgd_constants(name, G, optimum):
    instance = SGD[name]()
    assert (instance.lam, instance.G) == pytest.approx((1, G))
    assert instance.optimum == pytest.approx(optimum)


def test_the_digits_optimum_agrees_with_scikit_learn():
    images, digits = unit_digits()
    model = LogisticRegression(C=1 / (0.1 * len(images)), fit_intercept=False, tol=1e-12)
    assert SGD["digits"]().optimum == pytest.approx(
        model.fit(images, digits % 2).coef_[0], abs=1e-6
    )


def test_perpendicular_follows_its_closed_form():
    runs = simulate(Sgd(SGD["perpendicular"]()), np.arange(1, 301), range(3), seed=0, name="p")
    t = np.arange(2, 301)
    harmonic = np.cumsum(1 / np.arange(1, 301))[1:]
    assert runs.values["X"][2, 1:] == pytest.approx((t - harmonic) / (t * (t - 1)), rel=1e-6)


@pytest.mark.parametrize("name", SGD)
def test_no_run_exceeds_the_sure_bound(name):
    instance = SGD[name]()
    runs = simulate(Sgd(instance), checkpoints(200), range(512), seed=0, name="sure")
    assert np.all(runs.values["X"] <= sure_bound(instance, runs.t.astype(float)) + 1e-12)


@dataclass(frozen=True)
class Biased(Sign):
    def outcomes(self, w):
        return super().outcomes(w / 2)


@dataclass(frozen=True)
class Understated(Sign):
    def gradient_bound(self, radius):
        return 0.99


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: Sgd(SgdInstance(Biased(), 1.0, np.zeros(1))), "subgradient"),
        (lambda: Sgd(SgdInstance(Understated(), 1.0, np.zeros(1))), "<= G"),
        (lambda: Sgd(SgdInstance(Sign(), 2.0, np.zeros(1))), "form a law"),
        (lambda: Sgd(SgdInstance(Sign(), 0.5, np.ones(1))), "in the ball"),
        (lambda: Oja(OjaInstance.from_spectrum(np.array([0.5, 0.5]), 1), None), "gap"),
        (lambda: Oja(OjaInstance.from_spectrum(np.array([0.9, 0.2]), 1), None), "sphere"),
        (lambda: Oja(OjaInstance(np.array([0.9, 0.1]), np.array([[2.0]])), None), "X_0"),
        (lambda: Bandit(BanditInstance(np.ones((1, 1)), np.ones(1), noise=2), 1), "noise"),
    ],
)
def test_an_instance_outside_the_setting_is_refused(build, cause):
    with pytest.raises(InputError, match=cause):
        build()


def test_oja_constants():
    assert (OJA["spiked"]().lam, OJA["spiked"]().gap) == pytest.approx((1 / 2, 3 / 14))
    top = np.linalg.svd(unit_digits()[0], compute_uv=False)[:2] ** 2 / 1797
    assert (OJA["digits"]().lam, OJA["digits"]().gap) == pytest.approx((top[0], top[0] - top[1]))


def test_the_schedules_follow_their_sections():
    # On `plane` lambda = 0.9 and gap = 0.8, and a phase lasts about 2 / gamma steps.
    gamma_1, gamma_2 = 0.64 / (1350 * np.log(20)), 0.32 / (1350 * np.log(80))
    d31 = schedule_d31(OJA["plane"](), 0.1)
    end = int(d31.ends[0])
    assert end == pytest.approx(2 / gamma_1, abs=1)
    assert d31.rates(end - 1, end + 1) == pytest.approx([gamma_1 / 1.6, gamma_2 / 1.6])
    gamma = 0.64 / (90_000 * np.log(10))
    for reading, growth in [("continued", [1, 2, 4]), ("shifted", [1, 4, 8])]:
        d32 = schedule_d32(OJA["plane"](), 0.1, reading)
        assert d32.ends[:3] == pytest.approx(2 / gamma * np.array(growth), rel=1e-5)
        assert d32.etas[:3] == pytest.approx(gamma / 1.6 / np.array(growth))


@pytest.mark.parametrize(("faces", "allowed"), [(6, (1, 3, 5)), (20, (1, 2)), (4, (1,)), (1, (1,))])
def test_dice_closed_forms(faces, allowed):
    # An attempt ends at the first 1 or barred face, and which of them is independent of when.
    ending_faces = faces - len(allowed) + 1
    expected = [faces, len(allowed), Fraction(faces, ending_faces)]
    die = Dice(faces, allowed)
    assert [die.expected_rolls(r) for r in ("plain", "loaded", "restarted")] == expected
