"""The learning rate of section D.3.1, given for Theorem D.2's uniform bound."""

import math
from functools import partial

import numpy as np

from tailaudit.numerics import portable

from .dynamic import OjaInstance, Phases
from .setting import NamedSchedule

#: A phase lasts -2 / log(1 - gamma) steps. Its contraction by 1/4 needs that log in base 2.
READINGS = {"natural": math.e, "base-2": 2.0}
#: The one in gamma_i. Theorem D.2 has the same number, but editing its bound changes no run.
CONSTANT = 1500
_PHASES = 60


def schedule_d31(instance: OjaInstance, delta: float, reading: str = "natural") -> Phases:
    i = np.arange(1, _PHASES + 1)
    ell_i = -portable.nearest("log", delta) + portable.nearest("log", 2.0 * i**2)
    gamma = np.ldexp(1.0, 1 - i) * instance.gap**2 / (CONSTANT * instance.lam * ell_i)
    lengths = np.ceil(-2 * math.log(READINGS[reading]) / portable.nearest("log1p", -gamma))
    return Phases(np.cumsum(lengths), gamma / (2 * instance.gap))


D31 = NamedSchedule("d.3.1", schedule_d31)
D31_BASE_2 = NamedSchedule("d.3.1-base-2", partial(schedule_d31, reading="base-2"))
