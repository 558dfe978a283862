"""What SGD's bounds are about: every instance, the adversary, and gradient ascent as a control.

The algorithm does not depend on delta, so one experiment serves every delta.
"""

from dataclasses import replace
from functools import cache, partial

import numpy as np

from tailaudit import Experiment, Settings, Study
from tailaudit.checks import ALPHA

from .adversary import Adversary
from .dynamic import Sgd
from .instances import INSTANCES, sure_bound

#: The constants of the instances on which witnesses and the paper's own proofs work.
UNIT = {"G": 1, "lambda": 1}
_DELTAS = (0.003, 0.01, 0.03, 0.1, 0.3)

# Horizon and runs at the default scale, and nanoseconds a step. Each horizon lies well past the
# step from which the uniform bound is informative.
_SIZES = {
    "sign": (100_000, 8192, 1),
    "sign-shifted": (30_000, 8192, 1),
    "coin": (100_000, 4096, 1),
    "gate": (2_000_000, 256, 1),
    "perpendicular": (100_000, 256, 3),
    "cube": (100_000, 1536, 1.5),
    "nonsmooth": (300_000, 512, 2),
    "boundary": (300_000, 512, 3),
    "digits": (300_000, 256, 60),
}
_QUICK = ("sign", "coin")


def sgd_experiment(settings: Settings, name: str) -> Experiment:
    horizon, runs, cost = _SIZES[name]
    instance = cache(INSTANCES[name])
    return Experiment(
        f"sgd-{name}",
        lambda: Sgd(INSTANCES[name]()),
        horizon=settings.pick(quick=horizon // 2, default=horizon, full=100 * horizon),
        runs=settings.pick(quick=1536, default=runs, full=max(65_536, 32 * runs)),
        step_cost=cost,
        label=f"sgd {name}",
        parameters=lambda: {"G": instance().G, "lambda": instance().lam},
        sure=lambda t: sure_bound(instance(), t),
    )


def adversary_experiment(settings: Settings) -> Experiment:
    """The adaptive oracle, aimed at the horizon's 90% quantile."""
    horizon = settings.pick(quick=15_000, default=15_000, full=1_000_000)
    return Experiment(
        "sgd-adversary",
        lambda: Adversary.aimed_at(horizon, 0.1),
        horizon,
        runs=settings.pick(quick=2048, default=2048, full=65_536),
        step_cost=50,
        label="sgd adversary",
        parameters={"G": 1, "lambda": 1},
        sure=np.ones_like,
        deltas=[0.1],
    )


def sgd_control(settings: Settings) -> Experiment:
    """Gradient ascent on `coin`."""
    return replace(
        sgd_experiment(settings, "coin"),
        name="sgd-coin-ascent",
        build=lambda: Sgd(INSTANCES["coin"](), ascend=True),
        runs=128,
        step_cost=2.5,
        label="sgd coin, ascending",
        deltas=[0.1],
        is_control=True,
    )


def experiments(settings: Settings, edge: float | None = None) -> list[Experiment]:
    """Each instance, at the deltas that its runs can decide."""

    def tested(name: str) -> Experiment:
        runs = sgd_experiment(settings, name)
        decidable = [delta for delta in _DELTAS if (1 - delta) ** runs.count(settings) < ALPHA]
        return replace(runs, deltas=sorted(filter(None, {*decidable, settings.delta, edge})))

    if settings.scale == "quick":
        return [*map(tested, _QUICK), sgd_control(settings)]
    return [*map(tested, _SIZES), adversary_experiment(settings), sgd_control(settings)]


def up_to(edge: float) -> Study:
    """The same study, with a test at the largest delta that a repair allows."""
    return Study(experiments=partial(experiments, edge=edge))


SGD = Study(experiments=experiments)
