"""What can be proved instead, from X_t = (1 - 1/t)^2 X_{t-1} + N_t and bounds on N_t."""

from functools import partial

from tailaudit.certified import Certified, Target, certificate_claims, certificate_files
from tailaudit.framework import NamedProcess, Process, Profile

from .dynamic import CONTROL, HORIZON, RUNS
from .theorem import BOUND


def process(parameters: dict[str, float]) -> Process:
    # N_t = 2 (1 - 1/t) w z / t + z^2 / t^2 for the draw z, and Lambda bounds X_{t-1} = w^2.
    noise = Profile(
        mean="1/t^2", variance="4*Lambda/t^2", difference="2*sqrt(Lambda)/t", proxy_slope="4/t^2"
    )
    return Process(
        name="yours", start=1, initial="1", sure="1", contraction="(1 - 1/t)^2", profile=noise
    )


CERTIFIED = Certified(
    process=NamedProcess("yours", "the squared mean of t draws of +-scale", process),
    horizon=HORIZON,
    targets=[Target("yours-last", "last", lambda _: [RUNS, CONTROL], panel="The mean")],
    paper_bounds={"last": BOUND},
)
claims, analyses = partial(certificate_claims, CERTIFIED), partial(certificate_files, CERTIFIED)
