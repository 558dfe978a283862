"""What `tailaudit tail yours`, `certify yours` and `check --dynamic yours` work on."""

import numpy as np

from tailaudit import Algorithm, Instance

from .certificate import CERTIFIED
from .dynamic import HORIZON, Mean


def signs(horizon: int, delta: float) -> Instance:
    return Instance(Mean(), control=Mean(direction=+1), sure=np.ones_like)


ALGORITHM = Algorithm(
    name="yours", instances={"signs": signs}, horizon=HORIZON, certified=CERTIFIED
)
