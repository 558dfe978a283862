"""Dynamics from one function, and their exact laws, for the tests of proofs from a step."""

import itertools
from types import SimpleNamespace

from tailaudit import CompiledDynamic


def scalar(move, first=0.0, error=lambda x: x):
    """x becomes move(x, draw, t), and X is error(x)."""

    class Scalar(CompiledDynamic):
        def start(self):
            return {"x": first, "X": 0.0}

        def step(self, s, draw, t):
            s.x = move(s.x, draw, t)
            s.X = error(s.x)

    return Scalar()


def worst_chance(outcomes, first, ceilings, error=lambda x: x):
    """The exact chance of a crossing, by recursion over all paths.

    `outcomes(x, t)` lists the laws that an adversary may choose, each as pairs (chance, next x).
    """

    def chance(x, t):
        if t > len(ceilings):
            return 0.0
        return max(
            sum(p * (error(y) > ceilings[t - 1] or chance(y, t + 1)) for p, y in law if p > 0)
            for law in outcomes(x, t)
        )

    return chance(first, 1)


def centred_laws(atoms, variance=1.0):
    """Laws of mean 0 on two of these atoms, thinned with 0 down to this variance."""
    laws = [[(1.0, 0.0)]]
    for a, b in itertools.product([z for z in atoms if z < 0], [z for z in atoms if z > 0]):
        share = min(1, variance / (-a * b))
        laws.append([(share * b / (b - a), a), (-share * a / (b - a), b), (1 - share, 0.0)])
    return laws


def giving(**values):
    """A `draw` whose methods return these values."""
    return SimpleNamespace(**{name: lambda *_, x=x, **__: x for name, x in values.items()})
