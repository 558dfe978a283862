"""SGD's certified bounds against the exact laws: no sampling error, and any delta."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import product

import numpy as np

from tailaudit.checks import Context, Inequality, Sides
from tailaudit.framework import Certificate, certify
from tailaudit.laws import TailEvent, exact_log_tail, exact_quantile

from ..exact_grid import EXACT_DELTAS, QUANTILES, exact_grid
from .dynamic import Sgd
from .instances import INSTANCES
from .process import PROCESS


def _crossing(certificate: Certificate, factor: float) -> TailEvent:
    """X_t passes `factor` times one of the certificate's ceilings."""
    return TailEvent(lambda t: factor * certificate.bound_at(t), 1, certificate.horizon)


def _sgd_instances() -> list[tuple[str, Sgd]]:
    """All have lambda = 1, so a bound for G = 1 scales by G^2."""
    return [(name, Sgd(INSTANCES[name]())) for name in ("coin", "gate", "gate-2")]


def _sgd_quantiles(context: Context) -> Iterator[Sides]:
    process = PROCESS.at()
    for T, delta in exact_grid(context):
        bounds = np.array(
            [
                certify(process, T, delta, route="exponential").bound,
                certify(process, T, delta, route="recipe").bound,
            ]
        )
        for name, sgd in _sgd_instances():
            label = f"{name}, T = {T}, delta = {delta:g}"
            yield Sides(label, exact_quantile(sgd, T, delta), sgd.instance.G**2 * bounds)


def _sgd_crossings(context: Context) -> Iterator[Sides]:
    process, horizon = PROCESS.at(), context.settings.pick(quick=300, default=1000, full=30_000)
    short = context.settings.pick(quick=50, default=200, full=2000)
    for delta in EXACT_DELTAS:
        certificates = [
            certify(process, horizon, delta, "uniform", route="exponential"),
            certify(process, short, delta, "uniform", route="convex"),
        ]
        for certificate, (name, sgd) in product(certificates, _sgd_instances()):
            label = f"{name}, {certificate.proof.route}, delta = {delta:g}"
            events = (
                _crossing(certificate, factor)
                for factor in (sgd.instance.G**2, sgd.instance.G**2 / 10)
            )
            chance, lowered = (math.exp(exact_log_tail(sgd, event)) for event in events)
            variant = Sides("a tenth of the ceilings", lowered, delta)
            yield Sides(label, chance, delta, variant=variant)


EXACT_CHECKS = [
    # `coin` has a quarter of the variance that G allows, so a tenth is false.
    Inequality("exact quantiles", QUANTILES, _sgd_quantiles, false_share=Fraction(1, 10)),
    Inequality(
        "exact crossings",
        "the exact chance of ever passing a uniform certificate's ceilings is at most $delta$",
        _sgd_crossings,
    ),
]
