"""What `tailaudit tail yours`, `certify yours` and `check --dynamic yours` work on."""

from functools import partial

import numpy as np

from tailaudit import Algorithm, Experiment, Instance
from tailaudit.certified import Certified, Target, certificate_claims, certificate_files
from tailaudit.framework import NamedProcess, Process, Profile

from .dynamic import Mean

# X_t = (1 - 1/t)^2 X_{t-1} + N_t, and these bound N_t while X_{t-1} = Lambda.
N = Profile(
    mean="1/t^2", variance="4*Lambda/t^2", difference="2*sqrt(Lambda)/t", proxy_slope="4/t^2"
)
PROCESS = Process(
    name="yours", start=1, initial="1", sure="1", contraction="(1 - 1/t)^2", profile=N
)
RUNS = [
    Experiment("yours-mean", Mean, 500, runs=4096, sure=np.ones_like),
    Experiment("yours-control", partial(Mean, 1, +1), 500, runs=256, is_control=True),
]
CERTIFIED = Certified(
    process=NamedProcess("yours", "the squared mean", lambda parameters: PROCESS),
    horizon=500,
    targets=[Target("yours-last", "last", lambda settings: RUNS)],
)
claims, analyses = partial(certificate_claims, CERTIFIED), partial(certificate_files, CERTIFIED)
SIGNS = Instance(Mean(), control=Mean(1, +1), sure=np.ones_like)
ALGORITHM = Algorithm(
    name="yours", instances={"signs": lambda T, delta: SIGNS}, horizon=500, certified=CERTIFIED
)
