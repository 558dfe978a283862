"""The paper's algorithms, line by line, with the terms that no compiled dynamic keeps.

The compiled dynamics are tested against these paths, and so are the paper's lemmas.
"""

from types import SimpleNamespace

import numpy as np

from tailaudit.simulation.streams import Streams


def one_stream():
    return Streams.for_runs(0, "path", 0, 1)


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
