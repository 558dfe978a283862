from itertools import product

import numpy as np
import pytest

from tailaudit.papers.chou2022.walk import crossing_probability, peak_quantile

WEIGHTS = 1 / np.arange(1.0, 11)


def every_peak(start):
    walks = start + np.cumsum(list(product((-1, 1), repeat=len(WEIGHTS))), axis=1)
    return np.max(WEIGHTS * walks**2, axis=1)


@pytest.mark.parametrize("start", [0, 3, -2])
@pytest.mark.parametrize("level", [0.01, 1.01, 2.7, 6.1, 99])
def test_crossing_probability_against_every_path(start, level):
    expected = np.mean(every_peak(start) > level)
    assert crossing_probability(start, WEIGHTS, level) == pytest.approx(expected)


@pytest.mark.parametrize("delta", [0.9, 0.3, 0.001])
def test_the_quantile_is_rounded_up(delta):
    peaks, level = every_peak(1), peak_quantile(1, WEIGHTS, delta)
    assert np.mean(peaks > level) < delta <= np.mean(peaks > level / 1.011)
