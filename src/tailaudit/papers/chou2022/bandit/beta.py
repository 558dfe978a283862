"""Algorithm 3's beta. Theorem E.3 bounds X_t by the same level, but editing it changes no run."""

from collections.abc import Mapping

from tailaudit.numerics import portable

from .dynamic import BanditInstance

CONSTANT = 288
FORMULA = f"{CONSTANT}*max(L_star^2*lambda, d*lambda/L^2*log(1 + T/d)*log(1/delta))"


def beta_at(given: Mapping[str, float], horizon: int, ell: float) -> float:
    """For an instance's `parameters` and ell = log(1/delta). It is the same in every round."""
    d, lam = given["d"], given["lambda"]
    noise = d * lam / given["L"] ** 2 * portable.nearest("log1p", horizon / d) * ell
    return CONSTANT * max(given["L_star"] ** 2 * lam, float(noise))


def paper_beta(instance: BanditInstance, horizon: int, delta: float) -> float:
    return beta_at(instance.parameters, horizon, -float(portable.nearest("log", delta)))
