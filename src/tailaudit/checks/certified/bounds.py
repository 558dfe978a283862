"""The certified bounds as claims, tried like the papers' own on the hardest instances."""

from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from tailaudit.audit.bound import Bound
from tailaudit.audit.claim import Check, Claim, Reading
from tailaudit.audit.study import Study
from tailaudit.base.settings import Settings
from tailaudit.checks.bounds.claims import sampled
from tailaudit.checks.certified.profiles import GROUP
from tailaudit.checks.certified.record import DELTA, NO_BOUND, Certified, Target
from tailaudit.checks.exact import Measure
from tailaudit.proofs.certificate import Certificate, Event
from tailaudit.simulation.experiment import Experiment
from tailaudit.tails.curves import Curve


def bounds_claim(certified: Certified, settings: Settings) -> Claim:
    """Each stored certificate's ceilings, and the last-iterate bound at powers of ten."""
    dynamic, targets, checks = certified.process.name, certified.targets_at(settings), list[Check]()
    stored = cache(lambda target: target.read(settings))
    series = cache(lambda target: _series(certified, target, stored(target), settings))

    def ceilings(target: Target, t: np.ndarray) -> np.ndarray:
        return stored(target).bound_at(t)

    def at_horizons(target: Target, t: np.ndarray) -> np.ndarray:
        return np.min([certificate.bound_at(t) for certificate in series(target)], axis=0)

    def table(context: object) -> dict[str, Any]:
        return {
            target.name: {str(c.horizon): c.bound for c in series(target)}
            for target in targets
            if target.event == "last"
        }

    for target in targets:
        checks.append(_sampled(target.name, "uniform", target, partial(ceilings, target), settings))
        if target.event == "last":
            name = f"{target.name}, each horizon"
            checks.append(_sampled(name, "last", target, partial(at_horizons, target), settings))
    checks += certified.exact_checks
    checks.append(Measure("horizons", "the certified last-iterate bound, by horizon", table))
    return Claim(
        id=f"bounds-{dynamic}",
        group=GROUP,
        kind="certificate",
        name=f"Certificates of {dynamic}",
        place=f"The stored certificates of {dynamic}",
        title=f"The certified bounds for {dynamic}",
        printed=Reading(
            f"With probability at least {1 - DELTA:g}, $X_t$ stays under the ceilings of each of "
            f"{', '.join(target.name for target in targets)}. The same holds for the last-iterate "
            "bound certified at smaller powers of ten.",
            checks,
        ),
        rests_on=[f"profile-{dynamic}"],
    )


def _series(
    certified: Certified, target: Target, stored: Certificate, settings: Settings
) -> list[Certificate]:
    exponents = settings.pick(quick=range(3, 5), default=range(2, 13), full=range(2, 13))
    powers = [10**power for power in exponents if 10**power < stored.horizon]
    return [*(certified.certify(target, power) for power in powers), stored]


def _sampled(name: str, event: Event, target: Target, curve: Curve, settings: Settings) -> Check:
    def experiments(settings: Settings) -> list[Experiment]:
        return [replace(runs, label="", deltas=[DELTA]) for runs in target.runs(settings)]

    bound = Bound(lambda t, delta: np.minimum(curve(t), NO_BOUND), event=event)
    return sampled(name, bound, Study(experiments=experiments), reads=[target.path(settings)])
