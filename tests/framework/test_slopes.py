"""A moment counts at its largest value up to the threshold, wherever that lies."""

import numpy as np
import pytest
from flint import arb

from tailaudit.framework import (
    Certificate,
    ConditionError,
    Formulas,
    Process,
    Profile,
    certify,
    check,
)
from tailaudit.proofs.checker import enclose_block, stopped_deviation

pytestmark = pytest.mark.filterwarnings("ignore:the thresholds")


def drifting(mean, initial="0", variance="0", difference="0"):
    profile = Profile(mean=mean, variance=variance, difference=difference)
    return Process(name="drift", initial=initial, sure="1", contraction="1", profile=profile)


def counted(mean):
    """The mean that the checker counts for step 3, with the threshold 1."""
    f = Formulas(drifting(mean))
    return float(stopped_deviation(f, [enclose_block(f, 2, 3, 1.0, False)], 0.5, "freedman")[0])


@pytest.mark.parametrize(
    "mean",
    [
        "0.9 - Lambda",
        "Lambda*(1 - Lambda)",
        "sqrt(Lambda*(1 - Lambda))",
        "Lambda*exp(-30*t*Lambda)",
        "exp(-(1000*(Lambda - 0.37))^2)",
        "abs(Lambda - 0.7)",
        "min(Lambda, 0.5 - Lambda)",
        "max(0.3 - Lambda, Lambda/10)",
        "4*Lambda - floor(4*Lambda)",
        "ceil(3 - 3*Lambda)",
        "1/(Lambda + 0.1)",
        "2^(-Lambda) + log2(2 - Lambda) + log10(2 - Lambda) + log1p(-Lambda/pi)",
        "(Lambda - 0.6)^2",
    ],
)
def test_a_formula_that_falls_counts_at_its_peak(mean):
    levels = np.linspace(0, 1, 200_001)
    peak = Formulas(drifting(mean)).floats(["mean"], t=3, Lambda=levels)[0].max()
    assert peak * (1 - 1e-12) <= counted(mean) <= peak * 1.02


@pytest.mark.parametrize(
    "mean",
    [
        "Lambda/(1 + Lambda)",
        "2*Lambda - Lambda^2",
        "(1/t - 1/t^2)*sqrt(Lambda)",
        "min(t, floor(Lambda) + 1)",
        "0*sqrt(Lambda) + Lambda^1.5/(1 - Lambda/2)",
    ],
)
def test_a_formula_that_rises_counts_at_the_threshold_alone(mean):
    (at_one,) = Formulas(drifting(mean)).intervals(["mean"], t=arb(3), Lambda=arb(1))
    assert counted(mean) == pytest.approx(float(at_one), rel=1e-14)


@pytest.mark.parametrize(
    "mean", ["1/Lambda", "1/(0.3 - Lambda)", "(Lambda - 0.3)^-2", "sqrt(Lambda - 0.5)"]
)
def test_a_formula_with_a_pole_or_a_gap_is_refused(mean):
    with pytest.raises(ConditionError, match="formula for mean"):
        counted(mean)


@pytest.mark.parametrize("event", ["last", "uniform"])
def test_a_mean_that_falls_gives_a_true_bound(event):
    # X <- X + (0.9 - X)/100 from 1/2 is 0.9 - 0.4 * 0.99^t.
    found = certify(drifting("(0.9 - Lambda)/100", "1/2"), 40, 0.001, event)
    t = np.arange(41)
    assert np.all(0.9 - 0.4 * 0.99**t <= found.bound_at(t)) and found.bound < 0.87


def test_the_checker_rejects_a_proof_that_reads_the_mean_at_the_threshold_only():
    interval = {"end": 100, "level": 0.51, "delta": 0.001, "inequality": "freedman"}
    forged = Certificate(
        process=drifting("(0.9 - Lambda)/100", "1/2"),
        horizon=100,
        delta=0.001,
        event="last",
        bound=0.51,  # X_100 is 0.754.
        proof={"route": "recipe", "intervals": [interval]},
        initial=0.5,
        steps=[0, 100],
        ceilings=[0.9],
    )
    with pytest.raises(ConditionError, match="pull-out"):
        check(forged)
