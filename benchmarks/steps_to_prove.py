"""The algorithms that benchmarks/proofs_from_steps.py proves. In each, X is a distance."""

import math

from tailaudit import CompiledDynamic


def clip(x, low, high):
    return min(max(x, low), high)


class Scalar(CompiledDynamic):
    """`move` gives the next x, and X is its distance from `centre`."""

    first, centre = 0.0, 0.0

    def start(self):
        return {"x": self.first, "X": abs(self.first - self.centre)}

    def step(self, s, draw, t):
        s.x = self.move(s.x, draw, t)
        s.X = abs(s.x - self.centre)


class Mean(Scalar):
    def move(self, x, draw, t):
        return x + (draw.bounded(1) - x) / t


class MeanOfSigns(Scalar):
    def move(self, x, draw, t):
        return x + (draw.sign() - x) / t


class MeanWithVariance(Scalar):
    def move(self, x, draw, t):
        return x + (draw.bounded(1, variance=0.1) - x) / t


class Quantile(Scalar):
    first, centre = 0.5, 0.9

    def move(self, x, draw, t):
        return x + (0.9 - (draw.uniform() <= x)) / (t + 10)


class SignDescent(Scalar):
    first = 1.0

    def move(self, x, draw, t):
        return x - 0.01 if x + 2 * draw.uniform() - 1 > 0 else x + 0.01


class TemporalDifference(Scalar):
    centre, feature, reward = 8 / 11, (1.0, 0.5), (1.0, -1.0)

    def move(self, x, draw, t):
        now, after = draw.integers(2), draw.integers(2)
        error = self.reward[now] + (0.5 * self.feature[after] - self.feature[now]) * x
        return x + 3 / (t + 10) * self.feature[now] * error


class Urn(Scalar):
    first = centre = 0.5

    def move(self, x, draw, t):
        return x + ((draw.uniform() < x) - x) / (t + 20)


def oja(x, z, t):
    eta, dot = 2 / (t + 10), 1 + z / 2 * x
    return (x + eta * dot * z / 2) / (1 + eta * dot)


class Oja(Scalar):
    first = 1.0

    def move(self, x, draw, t):
        return oja(x, draw.sign(), t)


class OjaForAnyLaw(Oja):
    def move(self, x, draw, t):
        return oja(x, draw.bounded(1), t)


class TwoCurvatures(Scalar):
    first = 0.5

    def move(self, x, draw, t):
        slope = 4 * x if x > 0 else x
        return x - (slope + draw.bounded(1)) / (t + 10)


class LeastMeanSquares(Scalar):
    first = 0.5

    def move(self, x, draw, t):
        if draw.integers(2):
            return x + (math.sqrt(2) * draw.sign() - 2 * x) / (t + 10)
        return x


class ClippedOutliers(Scalar):
    first = 1.0

    def move(self, x, draw, t):
        size = 10 if draw.uniform() < 0.1 else 0.5
        return x - 2 / (t + 10) * clip(x + size * draw.sign(), -1, 1)


class ClippedUniform(Scalar):
    first = 1.0

    def move(self, x, draw, t):
        return x - 2 / (t + 10) * clip(x + 4 * draw.uniform() - 2, -1, 1)


class DoubleWell(Scalar):
    first = centre = 1.0

    def move(self, x, draw, t):
        return x - 0.02 * (x**3 - x + draw.bounded(1))


class Projected(Scalar):
    first = 1.0

    def move(self, x, draw, t):
        return max(0.0, x - (x + 0.2 + draw.bounded(1)) / (t + 1))


class GaussianMean(Scalar):
    def move(self, x, draw, t):
        return x + (draw.normal() - x) / t


class GaussianMedian(Scalar):
    first = 1.0

    def move(self, x, draw, t):
        return x + 2.5 * (0.5 - (draw.normal() < x)) / (t + 5)


class ExponentialMean(Scalar):
    centre = 1.0

    def move(self, x, draw, t):
        return x + (-math.log(1 - draw.uniform()) - x) / t


class Room(Scalar):
    """A room's temperature under a controller, from the benchmarks of PRoTECT."""

    first = centre = 20.0

    def move(self, x, draw, t):
        valve = 0.8 - 0.0120155 * x
        return (0.94 - 0.145 * valve) * x + 6.525 * valve - 0.9 - 0.1 * math.log(draw.uniform())


class QLearning(Scalar):
    """Stay for a reward of 0 or 1, or leave for a sure 0.8. The discount is 1/2."""

    centre = 1.0

    def move(self, x, draw, t):
        return x + 3 / (t + 3) * (draw.integers(2) + 0.5 * max(x, 0.8) - x)


class Queue(Scalar):
    def move(self, x, draw, t):
        return max(0.0, x + 2 * draw.uniform() - 1.2)


class Logistic(Scalar):
    """Robbins and Monro's search for the dose at which 70% respond."""

    centre = math.log(7 / 3)

    def move(self, x, draw, t):
        responds = draw.uniform() < 1 / (1 + math.exp(-x))
        return x - 5 / (t + 10) * (responds - 0.7)


class SaturatedAverage(Scalar):
    def move(self, x, draw, t):
        return x - 0.05 * math.tanh(x + draw.normal())


class Regression(Scalar):
    first = 1.0

    def move(self, x, draw, t):
        feature = 2 * draw.uniform() - 1
        return x - 4 / (t + 20) * feature * (feature * x + draw.normal())


def noisy_gradient(x, draw):
    return draw.gradient(x, 1, 4) + draw.bounded(1)


class Descent(CompiledDynamic):
    """`move` changes w and m, which stand for vectors, and X is the size of w."""

    def start(self):
        return {"w": 1, "m": 0, "X": 1}

    def step(self, s, draw, t):
        self.move(s, draw, t)
        s.X = abs(s.w)

    def move(self, s, draw, t):
        s.w -= noisy_gradient(s.w, draw) / (t + 10)


class ConstantRate(Descent):
    def move(self, s, draw, t):
        s.w -= noisy_gradient(s.w, draw) / 100


class HeavyBall(Descent):
    def move(self, s, draw, t):
        s.m = s.m / 2 + noisy_gradient(s.w, draw)
        s.w -= s.m / (t + 10)


class SlowHeavyBall(Descent):
    def move(self, s, draw, t):
        s.m = 0.9 * s.m + noisy_gradient(s.w, draw) / 10
        s.w -= 2 * s.m / (t + 100)


class Nesterov(Descent):
    def move(self, s, draw, t):
        s.m = s.m / 2 - noisy_gradient(s.w + s.m / 2, draw) / (t + 10)
        s.w += s.m


class Averaged(Descent):
    """m is the iterate, and w its weighted average."""

    def start(self):
        return {"w": 1, "m": 1, "X": 1}

    def move(self, s, draw, t):
        s.m -= 2 * noisy_gradient(s.m, draw) / (t + 10)
        s.w += 2 * (s.m - s.w) / (t + 1)


class Extragradient(Descent):
    def move(self, s, draw, t):
        ahead = s.w - noisy_gradient(s.w, draw) / (t + 10)
        s.w -= noisy_gradient(ahead, draw) / (t + 10)


class OptimisticDescent(Descent):
    def move(self, s, draw, t):
        gradient = noisy_gradient(s.w, draw)
        s.w -= (2 * gradient - s.m) / (t + 20)
        s.m = gradient


GROUPS = {
    "scalar": [
        Mean,
        MeanWithVariance,
        Quantile,
        SignDescent,
        TemporalDifference,
        Urn,
        Oja,
        OjaForAnyLaw,
        TwoCurvatures,
        LeastMeanSquares,
        ClippedOutliers,
        ClippedUniform,
        DoubleWell,
    ],
    "vector": [Descent, ConstantRate, HeavyBall, SlowHeavyBall, Nesterov, Averaged],
    "further": [Projected, GaussianMean, GaussianMedian, ExponentialMean, Regression],
    # Keep the searches' settings from being chosen by these.
    "held out": [
        QLearning,
        Queue,
        Logistic,
        SaturatedAverage,
        Extragradient,
        OptimisticDescent,
    ],
}
