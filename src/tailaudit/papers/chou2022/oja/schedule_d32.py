"""The learning rate of section D.3.2, given for Theorem D.2's last-iterate bound.

As printed it is undefined after the first phase: t_i = 2^i t_0 with t_0 = 0, and gamma_i =
2^-i gamma_0 with no gamma_0. Each reading fills that in.
"""

import math
from functools import partial

import numpy as np

from tailaudit import InputError
from tailaudit.numerics import portable

from .dynamic import OjaInstance, Phases
from .setting import NamedSchedule

PRINTED_CONSTANT = 100_000
REPAIRED_CONSTANT = 1500
READINGS = {
    "continued": "t_0 = t_1 / 2 and gamma_0 = 2 gamma_1, so that the formulas hold at i = 1",
    "shifted": "t_0 = t_1 and gamma_0 = gamma_1",
    "base-2": "as 'continued', with the logarithm in t_1 in base 2",
}
_PHASES = 60


def schedule_d32(
    instance: OjaInstance,
    delta: float,
    reading: str = "continued",
    constant: float = PRINTED_CONSTANT,
) -> Phases:
    gamma_1 = instance.gap**2 / (constant * instance.lam * -float(portable.nearest("log", delta)))
    if gamma_1 >= 1:
        raise InputError(f"schedule D.3.2 is undefined at delta = {delta}, where gamma_1 >= 1")
    base = 2.0 if reading == "base-2" else math.e
    t_1 = math.ceil(-2 * math.log(base) / portable.nearest("log1p", -gamma_1))
    growth = np.ldexp(1.0, np.arange(_PHASES))
    if reading == "shifted":
        growth[1:] *= 2
    return Phases(t_1 * growth, gamma_1 / growth / (2 * instance.gap))


def _in_each_reading(suffix: str, constant: float) -> list[NamedSchedule]:
    return [
        NamedSchedule(
            f"d.3.2{'' if reading == 'continued' else '-' + reading}{suffix}",
            partial(schedule_d32, reading=reading, constant=constant),
        )
        for reading in READINGS
    ]


D32_PRINTED = _in_each_reading("", PRINTED_CONSTANT)
D32_REPAIRED = _in_each_reading("-repaired", REPAIRED_CONSTANT)
