"""Gaussian noise, and formulas that name the horizon, against closed forms."""

import math

import numpy as np
import pytest
from scipy import stats

from tailaudit.base.errors import InputError
from tailaudit.framework import (
    Certificate,
    ConditionError,
    Process,
    Profile,
    certify,
    check,
    improve,
)
from tailaudit.proofs.certificate import Exponential


def drifting(**profile):
    """A Gaussian random walk from 1,000, stopped before it could reach 0."""
    profile = Profile(**{"mean": "0", "proxy_constant": "1"} | profile)
    return Process(name="gaussian walk", initial="1000", contraction="1", profile=profile)


def gaussian_sgd(eta):
    """w <- (1 - eta) w + eta z from w = 0, for a standard normal z, with X = w^2."""
    profile = Profile(
        mean="eta^2",
        proxy_constant="2*eta^4/0.9",
        proxy_slope="4*eta^2*(1 - eta)^2/0.9",
        proxy_scale="20*eta^2",
    )
    return Process(
        name="gaussian sgd",
        definitions=[("eta", eta)],
        initial="0",
        contraction="(1 - eta)^2",
        profile=profile,
    )


def altered(certificate, **profile):
    content = certificate.model_dump()
    content["process"]["profile"] |= profile
    return Certificate(**content)


@pytest.mark.parametrize("route", ["recipe", "exponential"])
def test_a_gaussian_walk_gets_the_chernoff_bound(route):
    excess = certify(drifting(), 100, 0.01, route=route).bound - 1000
    assert math.sqrt(200 * math.log(100)) < excess < math.sqrt(200 * math.log(100)) + 2


def test_an_inequality_for_bounded_noise_is_refused_without_a_bound():
    with pytest.raises(ConditionError, match="lacks a moment that freedman needs"):
        certify(drifting(variance="1"), 100, 0.01, inequality="freedman")
    bounded = certify(drifting(variance="1", difference="1"), 100, 0.01, inequality="freedman")
    with pytest.raises(ConditionError, match="lacks a moment that freedman needs"):
        check(altered(bounded, difference=None))


def test_a_proxy_for_small_exponents_serves_only_those():
    with pytest.raises(ConditionError, match="lacks a moment that azuma needs"):
        check(altered(certify(drifting(), 100, 0.01, route="recipe"), proxy_scale="1"))
    with pytest.raises(ConditionError, match="below the profile's proxy_scale"):
        check(altered(certify(drifting(), 100, 0.01, route="exponential"), proxy_scale="50"))
    # At the exponent 1/50, Chernoff's bound is 50 log(1/delta) + 100 / (2 * 50).
    excess = certify(drifting(proxy_scale="50"), 100, 0.01).bound - 1000
    assert 50 * math.log(100) + 1 < excess < 50 * math.log(100) + 3


@pytest.mark.parametrize("T", [400, 10_000])
@pytest.mark.parametrize("eta", ["1/(t + 1)", "1/sqrt(T)"])
def test_sgd_with_gaussian_noise_against_its_chi_squared_law(eta, T):
    variance = 0
    for step in 1 / np.arange(2, T + 2) if "t +" in eta else np.full(T, T**-0.5):
        variance = (1 - step) ** 2 * variance + step**2
    quantile = variance * stats.chi2.isf(1e-3, 1)
    assert quantile < certify(gaussian_sgd(eta), T, 1e-3).bound < 4 * quantile


def counting(**more):
    profile = Profile(mean="1/T", variance="0", difference="0")
    return Process(name="count", initial="0", contraction="1", profile=profile, **more)


def test_T_is_the_horizon_in_the_search_and_in_a_stored_certificate(tmp_path):
    certify(counting(), 250, 0.1).write(tmp_path / "c.json")
    certificate = Certificate.read(tmp_path / "c.json")
    check(certificate)
    assert certificate.process == counting()
    assert 1 <= certificate.bound < 1.01


def test_one_interval_knows_no_horizon():
    with pytest.raises(InputError, match="give T among"):
        improve(counting(), 0, 10, level=0, threshold=lambda t: 1, delta=0.1)


def test_a_parameter_called_T_keeps_its_value():
    assert 25 <= certify(counting(parameters={"T": 10}), 250, 0.1).bound < 25.3


@pytest.mark.parametrize(
    ("profile", "cause"),
    [
        ({"variance": "1"}, "lacks `difference`"),
        ({"variance": "1", "difference": "1", "proxy_scale": "1"}, "proxy_scale needs"),
        ({"proxy_slope": "1", "centre_slope": "0"}, "centre_slope needs"),
    ],
)
def test_an_incomplete_profile_gets_one_line(profile, cause):
    with pytest.raises(InputError, match=cause):
        Profile(mean="0", **profile)


def test_a_negative_scale_assumes_nothing_and_so_proves_nothing():
    # N = 0 or 2 with equal chances meets this profile, and passes 1.1 half of the time.
    profile = Profile(mean="1", proxy_constant="0.0001", proxy_scale="-10")
    process = Process(name="coin", initial="0", contraction="1", profile=profile)
    claim = {"horizon": 1, "delta": 0.001, "event": "last", "bound": 1.1}
    blocks = {"initial": 0, "steps": [0, 1], "ceilings": [None]}
    with pytest.raises(ConditionError, match="proxy_scale may be negative"):
        check(Certificate(process=process, proof=Exponential(log_scale=-6), **claim, **blocks))
