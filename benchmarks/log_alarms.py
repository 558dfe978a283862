"""How often `tailaudit check` doubts that an array's rows are independent runs.

Run: python benchmarks/log_alarms.py [LOGS OF EACH KIND AND SHAPE]
A doubt withholds the verdict only if the other reading would change it, so for honest logs these
counts are upper limits on the refusals.
"""

import sys
from collections import Counter

import numpy as np

from tailaudit.data.independence import may_be_turned, near_copies, neighbour_correlation, sample_of
from tailaudit.data.log import Log

SHAPES = [(10, 100), (40, 20), (200, 1), (200, 3), (200, 20), (200, 300), (2000, 10)]


def walk(rng, shape):
    return rng.standard_normal(shape).cumsum(axis=1)


def steps(shape):
    return np.arange(1, shape[1] + 1)


def mean(rng, shape):
    return (walk(rng, shape) / steps(shape)) ** 2


def levels(rng, shape):
    return rng.lognormal(0, 0.5, (shape[0], 1)) * rng.lognormal(0, 0.05, shape) / steps(shape)


def by(key, make):
    return lambda rng, shape: (x := make(rng, shape))[np.argsort(key(x), kind="stable")]


def turned(make):
    return lambda rng, shape: make(rng, shape[::-1]).T


def chain(rng, shape):
    noise = rng.standard_normal(shape)
    for run in range(1, shape[0]):
        noise[run] = 0.9 * noise[run - 1] + 0.19**0.5 * noise[run]
    return np.exp(noise) / steps(shape)


def jitter(size, seeds):
    def make(rng, shape):
        copies = mean(rng, (seeds, shape[1]))[np.arange(shape[0]) % seeds]
        return copies * (1 + size * rng.standard_normal(shape))

    return make


def noise(rng, shape):
    return rng.exponential(size=shape)


def last(values):
    return values[:, -1]


HONEST = {
    "running means": mean,
    "noise without a trend": noise,
    "walks of signs": lambda rng, shape: rng.choice([-1.0, 1], shape).cumsum(axis=1),
    "means of signs": lambda rng, s: (rng.choice([-1, 1], s).cumsum(axis=1) / steps(s)) ** 2,
    "rare events": lambda rng, shape: (rng.random(shape) < 0.02).cumsum(axis=1) / steps(shape),
    "a trend and 0.1% noise": lambda rng, shape: rng.normal(1, 1e-3, shape) / steps(shape),
    "a wave and 1% noise": lambda rng, shape: rng.normal(2, 0.02, shape) + np.sin(steps(shape)),
    "a level for each run": levels,
    "means, sorted by the last value": by(last, mean),
    "means, sorted by their mean": by(lambda x: x.mean(axis=1), mean),
    "walks, sorted by their peak": by(lambda x: x.max(axis=1), walk),
    "noise, sorted by the last value": by(last, noise),
    "levels, sorted by the last value": by(last, levels),
    "levels, sorted by their mean": by(lambda x: x.mean(axis=1), levels),
}
FAULTY = {
    "running means, turned": turned(mean),
    "levels, turned": turned(levels),
    "noise/t, turned": turned(lambda rng, shape: noise(rng, shape) / steps(shape)),
    "each run 0.9 of the last": chain,
    "one seed, noise of 1e-7": jitter(1e-7, 1),
    "five seeds, noise of 1e-6": jitter(1e-6, 5),
    "one seed, noise of 1e-4": jitter(1e-4, 1),
}


def is_doubted(values: np.ndarray) -> bool:
    log = Log.from_array(values, steps(values.shape), [])
    sample, runs = sample_of(log), log.distinct_runs()
    copied = near_copies(sample[runs], 0)
    return bool(copied.any() or neighbour_correlation(log, sample, runs) or may_be_turned(values))


def main() -> None:
    count, rng = int(sys.argv[1]) if sys.argv[1:] else 100, np.random.default_rng(0)
    print(f"| Of {count} logs |", *(f"{runs} x {length} |" for runs, length in SHAPES))
    print("|---" * (len(SHAPES) + 1) + "|")
    for name, make in (HONEST | FAULTY).items():
        doubted = Counter(s for s in SHAPES for _ in range(count) if is_doubted(make(rng, s)))
        print(f"| {name} |", *(f"{doubted[shape]} |" for shape in SHAPES), flush=True)


if __name__ == "__main__":
    main()
