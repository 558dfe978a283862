"""One round of Algorithm 3, as the proofs take it and as the simulation must."""

from dataclasses import replace

import numpy as np

from tailaudit import Model, State, Streams

from .beta import FORMULA
from .claims.equation_e_1 import UPDATE
from .dynamic import Bandit

_TIE = 1e-12


def _reads(bandit: Bandit, state: State) -> dict[str, object]:
    own = bandit.instance
    P = state["V"] - own.lam * np.eye(own.d)[..., None]
    return {"u": state["error"], "P": P, "theta_star": own.theta, "beta": bandit.beta}


def _draws(bandit: Bandit, state: State, streams: Streams, t: int) -> State:
    """The arms on offer, the first of the most promising among them, and the noise."""
    instance, count = bandit.instance, len(bandit.instance.arms)
    signs = streams.signs(1 + count * instance.changing)
    is_offered = np.ones((count, signs.shape[1]), bool)
    if instance.changing:
        is_offered = (signs[1:] < 0) | (np.arange(count) == t % count)[:, None]
    arms, inverse = instance.arms, np.linalg.inv(np.moveaxis(state["V"], -1, 0))
    widths = np.einsum("ai,rij,aj->ar", arms, inverse, arms)
    hopes = arms @ (state["error"] + instance.theta[:, None]) + np.sqrt(bandit.beta * widths)
    hopes = np.where(is_offered, hopes, -np.inf)
    chosen = (hopes >= (top := hopes.max(axis=0)) - _TIE * abs(top)).argmax(axis=0)
    best = np.where(is_offered, instance.means[:, None], -np.inf).argmax(axis=0)
    w, w_best = (np.einsum("rij,rj->ir", inverse, arms[arm]) for arm in (chosen, best))
    return {"w": w, "w_best": w_best, "epsilon": instance.noise * signs[0]}


#: However the arms are chosen.
ROUND = Model(
    parameters="lambda, L, L_star > 0; d >= 1; eta = lambda/L^2",
    start="norm(u[0]) <= L_star; P[0] = 0",
    step=[
        "u, w vector; P psd; V matrix; trace(I) == d",
        "epsilon random; abs(epsilon) <= 1; E(epsilon) == 0",
        "x = V[t-1]*w; norm(x) <= L; u[t] = u[t-1] + eta*(epsilon - dot(u[t-1], x))*w",
        "P[t] = P[t-1] + eta*outer(x, x); V[t] = lambda*I + P[t]; X[t] = dot(u[t], V[t]*u[t])",
    ],
    meaning="Here $u_t = theta_t - theta_*$ moves by (E.1), and $epsilon$ is the noise. The arm "
    "$x$ is given by $w = V_{t-1}^-1 x$.",
    lemmas=[replace(UPDATE, name="(E.1)")],
    reads=_reads,
    draws=_draws,
)
OPTIMISM = (
    "dot(theta_star + u[t-1], best - x) <= sqrt(beta*dot(x, w)) - sqrt(beta*dot(best, w_best))"
)
#: With Algorithm 3's choice of the arm, for any beta.
OPTIMISTIC = replace(
    ROUND,
    parameters=[*ROUND.parameters, "theta_star vector; beta >= 0"],
    start=[*ROUND.start, "regret[0] = 0"],
    step=[
        *ROUND.step,
        "w_best vector; best = V[t-1]*w_best; regret[t] = regret[t-1] + dot(theta_star, best - x)",
        OPTIMISM,
    ],
    meaning=f"{ROUND.meaning} The last line says that $x$ looks no worse than the $best$ arm.",
)
AS_PRINTED = OPTIMISTIC.where(f"beta = {FORMULA}")
