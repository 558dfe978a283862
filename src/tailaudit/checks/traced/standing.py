"""An algorithm's step as a certificate stores it, and whether that is still the algorithm's own."""

from collections.abc import Mapping
from typing import Any

from tailaudit.base.errors import InputError
from tailaudit.checks.algorithm import Algorithm
from tailaudit.checks.certified.profiles import Standing
from tailaudit.proofs.traced.certificate import StepCertificate
from tailaudit.proofs.traced.prover import require_horizon
from tailaudit.proofs.traced.replay import require_same
from tailaudit.proofs.traced.step import TracedStep
from tailaudit.proofs.traced.tracer import trace

OWN_STEP = "The proof is about the step of {} itself, and assumes no profile."


def step_of(
    algorithm: Algorithm, given: Mapping[str, Any], horizon: int, delta: float, quantity: str = ""
) -> TracedStep:
    """The step of the instance with these parameters, traced and held against the dynamic."""
    require_horizon(horizon)
    dynamic, parameters = algorithm.member(given, horizon, delta)
    step = trace(dynamic, quantity or algorithm.quantity, algorithm.name, parameters)
    require_same(step, dynamic, horizon)
    return step


def step_standing(certificate: StepCertificate, algorithm: Algorithm | None) -> Standing:
    """`algorithm` is the one that has the step's name, if any does."""
    stored, name = certificate.step, ascii(certificate.step.name)[1:-1]
    if algorithm is None:
        sentence = (
            f"The proof is about the step that the file stores. No study here is called {name}, "
            "so that step was compared with no dynamic."
        )
        return Standing("confirmed", sentence)
    try:
        given = stored.parameters, certificate.horizon, certificate.delta, stored.quantity
        own = step_of(algorithm, *given).starting(stored.start_ranges)
        difference = "" if own.model_dump() == stored.model_dump() else "the two differ"
    except InputError as error:
        difference = str(error)
    if not difference:
        return Standing("confirmed", OWN_STEP.format(name), shipped=True)
    sentence = f"its step is not the one that {name} takes today ({difference})"
    if algorithm.certified and algorithm.certified.is_audited:
        return Standing("none", sentence, misnamed=True)
    return Standing(
        "none", f"{sentence}; make it again with: tailaudit certify {name}", outdated=True
    )
