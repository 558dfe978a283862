"""In a compiled step, arithmetic on whole numbers gives Python's value or one line."""

import math
from dataclasses import dataclass

import numba
import numpy as np
import pytest

from tailaudit import CompiledDynamic, InputError, sample


@numba.njit
def jitted(n):
    return math.log(3**n)


@numba.vectorize
def vectorized(n):
    return math.log(3**n)


@numba.cfunc("float64(int64)")
def callback(n):
    return math.log(3**n)


def grown(n):
    sizes = np.ones(2, np.int64)
    for _ in range(n):
        sizes *= 3
    return sizes[0]


def stored(n):
    small = np.zeros(2, np.int8)
    small[0] = n
    return small[0]


@dataclass
class Sums(CompiledDynamic):
    """One loop serves every case, so all but the first meet a loop that is already trusted."""

    case: str
    n: int

    @property
    def index(self):
        return list(CASES).index(self.case)

    def start(self):
        return {"X": 0}

    def step(self, state, draw, t):
        n, index = self.n, self.index
        if index == 0:
            state.X = math.log(3**n)
        elif index == 1:
            state.X = 2 ** (10 - n)
        elif index == 2:
            state.X = n * n * n - n
        elif index == 3:
            state.X = 5 << n
        elif index == 4:
            state.X = 1000 >> n
        elif index == 5:
            state.X = 100 // n + 100 % n
        elif index == 6:
            state.X = math.floor(3.0**n)
        elif index == 7:
            state.X = np.full(n, 3).prod()
        elif index == 8:
            state.X = np.log((np.arange(3) + 1) ** n)[2]
        elif index == 9:
            state.X = grown(n)
        elif index == 10:
            state.X = stored(n)
        elif index == 11:
            state.X = jitted(n)
        elif index == 12:
            state.X = vectorized(n)
        elif index == 13:
            state.X = vectorized(np.array([1, n]))[1]
        elif index == 14:
            state.X = callback(n)
        elif index == 15:
            state.X = np.power(3, n) % 7
        else:
            state.X = math.floor(3**n) % 7


# The last n that is safe, its value, the next n, and the operation that must be named then.
# Operators on numbers go up to 2^63, and functions and arrays up to 2^53.
CASES = {
    "power": (39, 39 * math.log(3), 40, "**"),
    "negative power": (10, 1, 11, "**"),
    "product": (2**21 - 1, (2**21 - 2) * (2**21 - 1) * 2**21, 2**21, "*"),
    "left shift": (60, 5 * 2**60, 61, "<<"),
    "right shift": (63, 0, 64, ">>"),
    "division": (1, 100, 0, "//"),
    "rounding": (39, 3**39, 40, "floor"),
    "method of an array": (33, 3**33, 34, "prod"),
    "inside an array expression": (33, 33 * math.log(3), 34, "**"),
    "in place": (33, 3**33, 34, "*"),
    "narrow array": (127, 127, 128, "="),
    "njit": (39, 39 * math.log(3), 40, "**"),
    "vectorize": (39, 39 * math.log(3), 40, "**"),
    "vectorize on an array": (39, 39 * math.log(3), 40, "**"),
    "cfunc": (39, 39 * math.log(3), 40, "**"),
    "a function that goes through floats": (33, 3**33 % 7, 34, "power"),
    "rounding what is whole": (33, 3**33 % 7, 34, "floor"),
}


def last_value(dynamic, horizon=2):
    return sample(dynamic, [horizon], runs=2)["X"][0, 0]


@pytest.mark.parametrize("case", CASES)
def test_a_later_instance_is_right_up_to_the_edge_and_refused_past_it(case):
    safe, value, unsafe, operation = CASES[case]
    assert last_value(Sums(case, safe)) == pytest.approx(value, rel=1e-14)
    with pytest.raises(InputError, match="compute with floats") as raised:
        last_value(Sums(case, unsafe))
    assert f"`{operation}`" in str(raised.value)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize("n", [2**63, 2**70, np.uint64(2**63), [1, 2**63]])
def test_a_parameter_past_64_bits_is_refused(n):
    with pytest.raises(InputError, match=r"self\.n is too large"):
        last_value(Sums("product", n))


def test_an_overflow_late_in_a_run_is_refused():
    class Late(CompiledDynamic):
        def start(self):
            return {"X": 0}

        def step(self, state, draw, t):
            state.X = int(t) ** 4

    last = math.isqrt(math.isqrt(2**63 - 1))
    assert last_value(Late(), last) == float(last**4)
    with pytest.raises(InputError, match="overflows"):
        last_value(Late(), last + 1)


def test_whole_numbers_may_be_stacked_and_sorted():
    class Rearranging(CompiledDynamic):
        def start(self):
            return {"X": 0}

        def step(self, state, draw, t):
            x = np.array([1, 2, 3])
            state.X = np.hstack((x, x))[4] + 10 * np.vstack((x, x))[1, 2] + sorted([int(t), 900])[0]

    assert sample(Rearranging(), [100], runs=1)["X"].item() == 2 + 30 + 100
