"""The paper's algorithms, line by line, with the terms that no compiled dynamic keeps.

The compiled dynamics are tested against these paths, and so are the paper's lemmas.
"""

from types import SimpleNamespace

import numpy as np

from tailaudit.papers.chou2022.sgd.oracles import Additive, Logistic, Sign
from tailaudit.simulation.streams import Streams


def one_stream():
    return Streams.for_runs(0, "path", 0, 1)


def gradient_draws(oracle, d, stream):
    """Yields a function that picks g from the oracle's law at a point."""
    if isinstance(oracle, Sign | Logistic):
        while True:
            u = stream.uniform()[0]
            yield lambda law, u=u: law[1][np.searchsorted(np.cumsum(law[0]), u, "right")]
    count = d if isinstance(oracle, Additive) else 1
    steps = {5: 12, 8: 8, 11: 5}.get(count, 1)
    share = 64 // steps
    while True:
        for bits in (stream.signs(steps * share) < 0).reshape(steps, share)[:, :count]:
            yield lambda law, bits=bits: law[1][bits @ 2 ** np.arange(count)[::-1]]


def algorithm_1(instance, steps, stream, ascend=False):
    """Yields t, w_{t-1} - w*, g_t and w_t - w*."""
    w = instance.start
    draws = gradient_draws(instance.oracle, len(w), stream)
    for t in range(1, steps + 1):
        g = next(draws)(instance.oracle.outcomes(w))
        before, w = w, w - (-g if ascend else g) / (instance.lam * t)
        if np.linalg.norm(w) > instance.radius:
            w = w * instance.radius / np.linalg.norm(w)
        yield t, before - instance.optimum, g, w - instance.optimum


def algorithm_3(instance, beta, steps, stream, sabotage=None):
    """`u` (theta - theta*), `V` and `X` run from t = 0, and the other arrays from round 1."""
    arms, theta_star = instance.arms, instance.theta
    eta = instance.lam / np.max(np.sum(arms**2, axis=1))
    theta, V, rounds = [np.zeros(instance.d)], [instance.lam * np.eye(instance.d)], []
    for t in range(1, steps + 1):
        signs = stream.signs(1 + len(arms))[:, 0]
        offered = (signs[1:] < 0) | (np.arange(len(arms)) == t % len(arms))
        D = arms[offered] if instance.changing else arms
        index = D @ theta[-1] + np.sqrt(beta * np.sum(D * np.linalg.solve(V[-1], D.T).T, axis=1))
        if sabotage == "worst-arm":
            index = -D @ theta_star
        x = D[np.argmax(index >= index.max() - 1e-12 * abs(index.max()))]
        eps, w = instance.noise * signs[0], np.linalg.solve(V[-1], x)
        move = eta * w * (x @ theta_star + eps - theta[-1] @ x)
        theta.append(theta[-1] - move if sabotage == "flipped-sign" else theta[-1] + move)
        V.append(V[-1] + eta * np.outer(x, x))
        rounds.append((x, w, eps, np.max(D @ theta_star) - x @ theta_star))
    x, w, eps, regret = map(np.array, zip(*rounds, strict=True))
    u, V = np.array(theta) - theta_star, np.array(V)
    X, z, q = np.einsum("ti,tij,tj->t", u, V, u), np.sum(u[:-1] * x, axis=1), np.sum(w * x, axis=1)
    return SimpleNamespace(u=u, V=V, X=X, x=x, w=w, z=z, q=q, eps=eps, regret=regret)
