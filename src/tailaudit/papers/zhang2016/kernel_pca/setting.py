"""What kernel PCA's bounds are about: its instances, with a biased sampler as the control."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import cast

from tailaudit import Experiment, Settings, Study
from tailaudit.laws import Formula

from . import experiments
from .instances import Instance

# The supplement's T is t here, since each step is judged as the last.
DEFINITIONS = {
    "tau": "log(ceil(2*log2(t))/delta)",
    # The variance that the steps would leave of scalar noise of variance 1. It is about 4 / (3 t).
    "v": "2*(2*t - 1)/(3*t*(t - 1))",
    "l": "log(1/delta)",
}
#: For T >= 2. K_hat is a fixed point of the step with K for xi, and thresholding brings no two
#: matrices further apart. So |Z_{t+1} - K_hat| <= |1 - eta_t| |Z_t - K_hat| + eta_t G, where
#: eta_2 = 1. A term of M is at most (t - 1) (G e - e^2 / 2) for e = |Z_t - K_hat|.
SURE = {"X": "G^2", "M": "G^2*t*(t - 1)/4"}
# Nothing restricts delta in this paper, so one next to 1 is tried too.
_SCALAR_DELTAS = (0.9999, 0.1, 0.01)
# A dozen runs that all cross the bound refute it at this delta.
_CONTROL_DELTA = 0.1


def parameters(instance: Instance) -> dict[str, float]:
    """What the bounds name. The rank r is full, so a bound is informative only if every run's is.

    Lemma 3's D = G is true for t > 2 and false at t = 2, so it holds only as the lemma prints it.
    """
    G = instance.G
    return {"C": instance.C, "lambda": instance.lam, "G": G, "D": G, "r": instance.n}


def sure_bound(instance: Instance) -> float:
    """What X_T never exceeds, from T = 2."""
    return float(Formula(SURE["X"], None)(**parameters(instance)))


def tested(label: str, runs: Experiment, *deltas: float) -> Experiment:
    """Each run is held against the bound for its own greatest rank."""
    return replace(
        runs,
        label=label,
        parameters=cache(lambda: parameters(cast(Instance, runs.build()))),
        deltas=sorted(set(deltas), reverse=True),
        rising={"r": "max rank"},
    )


def control(label: str, runs: Experiment) -> Experiment:
    return replace(tested(label, runs, _CONTROL_DELTA), is_control=True)


def scalar_control() -> Experiment:
    return control("scalar, always drawing +1", experiments.scalar_control())


def small_instances(settings: Settings) -> list[Experiment]:
    """Those on which Lemma 3's martingale is measured too."""
    many = settings.delta, *_SCALAR_DELTAS
    scalar = [tested("scalar (xi = +-1)", experiments.scalar(settings), *many), scalar_control()]
    if settings.scale == "quick":
        return scalar
    columns = experiments.digits_columns(settings)
    return [
        *scalar,
        tested("20 digits (Laplacian kernel, columns)", columns, settings.delta, 0.1),
        tested("edge (K on the threshold)", experiments.scalar(settings, "edge"), *many),
    ]


def _every_instance(settings: Settings) -> list[Experiment]:
    digits, label = (
        experiments.digits(settings),
        "the 1,797 digits (Gaussian kernel, Fourier features)",
    )
    flipped = control("the digits, with the sign of xi flipped", digits.control)
    return [
        *small_instances(settings),
        tested(label, digits.error, settings.delta, 0.1),
        *[flipped] * (settings.scale != "quick"),
    ]


def study(listed: Callable[[Settings], Sequence[Experiment]]) -> Study:
    return Study(experiments=listed, definitions=DEFINITIONS, sure=SURE)


KERNEL_PCA = study(_every_instance)
