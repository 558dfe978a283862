"""A profile as a claim, and the standing that a certificate takes from it."""

import decimal
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from tailaudit.audit.claim import Claim, Context, Reading
from tailaudit.audit.verdict import decide
from tailaudit.base.formula import Formula
from tailaudit.base.settings import Settings
from tailaudit.base.typeset import as_typed, shorthand_of, symbol
from tailaudit.checks.certified.record import DELTA, Certified
from tailaudit.checks.certified.sampled_profile import ProfileTrial, SampledProfile
from tailaudit.proofs.certificate import Certificate, Reach, StoredProof
from tailaudit.proofs.process import Budgets, Process
from tailaudit.simulation.experiment import Experiment

GROUP = "Certificates"
AnyCertificate = TypeVar("AnyCertificate", bound=StoredProof)
# What a profile's terms say. The first sentence applies to any.
_OF_STEPS = {
    "": "Given the past, with $X_{t-1} = Lambda$, the noise $N_t$ has a mean of at most $mean$.",
    "variance": "Its variance is at most $variance$.",
    "difference": "It is within $difference$ of its mean.",
    "limit": "This is claimed for $Lambda <= limit$.",
    "proxy_constant": "The proxy's constant is its sub-Gaussian variance at $Lambda = 0$.",
    "proxy_slope": "Its sub-Gaussian variance proxy grows with $Lambda$ at the proxy's slope.",
    "proxy_scale": "The proxy holds for exponents up to 1 over its scale.",
    "radius_root": "It lies in an interval that is known beforehand, whose radius is the radius's "
    "constant, if any, plus its root term times $sqrt(Lambda)$.",
    "centre_slope": "The interval's centre is $mean$ plus the centre's slope times $Lambda$.",
}
_OF_BUDGETS = {
    "": "While $X$ stays below $Lambda$, the means and the variances of the noise $N_t$, given the "
    "past, sum to at most $mean$ and $variance$. Each $N_t$ is within $difference$ of its mean.",
    "proxy": "The sub-Gaussian variance proxies sum to at most $proxy$.",
    "exponent": "For $p = exponent$, the positive parts of $log E exp(p N_t) / p$ also sum to at "
    "most $mean$.",
}


def profile_claim(
    certified: Certified,
    process: Process,
    certificates: Callable[[Settings], Sequence[Certificate]] = lambda settings: (),
) -> Claim:
    """That `process` describes the algorithm of its name, whatever the parameters.

    It is also refuted by runs that refute one of `certificates(settings)`.
    """
    profile = process.profile.model_dump(exclude={"kind"}, exclude_defaults=True)
    terms = [*process.definitions, ("H_t", process.contraction), *profile.items()]
    meanings = _OF_BUDGETS if isinstance(process.profile, Budgets) else _OF_STEPS
    exact = certified.profile_checks(process) if certified.profile_checks else []
    cases = partial(_covered, certified)
    sampled = SampledProfile(cases, is_audited=certified.is_audited, certificates=certificates)
    return Claim(
        id=f"profile-{process.name}",
        group=GROUP,
        kind="certificate",
        name=f"Profile of {process.name}",
        place=f"The profile of {process.name}",
        title=f"The recursion and moment profile for {process.name}",
        printed=Reading(
            f"Let $X_t$ be {certified.process.quantity}. Then $X_t <= H_t X_{{t-1}} + N_t$, with "
            + "; ".join(_equation(name, text) for name, text in terms)
            + ".",
            [*exact, sampled],
        ),
        background={
            "Its terms": " ".join([meanings[""], *filter(None, map(meanings.get, profile))])
        },
    )


def _equation(name: str, formula: str) -> str:
    left = name if name == "H_t" else symbol(name)
    return as_typed(f"{name} = {formula}", f"{left} = {shorthand_of(Formula(formula, None))}")


def _covered(
    certified: Certified, settings: Settings
) -> list[tuple[Process, Experiment, Experiment | None]]:
    """Each experiment that a stored certificate covers, with its process and its control."""
    found = {
        runs.name: (certified.process.at(target.parameters(), DELTA), runs, control)
        for target in certified.targets_at(settings)
        for runs, control in target.trials(settings)
    }
    return list(found.values())


@dataclass(frozen=True)
class Standing:
    """`verdict` is the profile's, or "conditional" where no proof and no test of it reaches.

    It is `shipped` if checks of a known profile gave the verdict. A process that differs from the
    known one of its name is `misnamed` if that comes with tailaudit, and otherwise `outdated`.
    """

    verdict: str
    sentence: str
    tested: Reach | None = None
    shipped: bool = False
    misnamed: bool = False
    outdated: bool = False

    def on(self, certificate: AnyCertificate) -> AnyCertificate:
        """The certificate with this standing recorded in it."""
        record = {"standing": self.verdict, "tested": self.tested, "reason": self.sentence}
        return certificate.model_copy(update=record)


def standing(
    process: Process,
    certified: Certified | None,
    certificate: Certificate | None = None,
    settings: Settings | None = None,
) -> Standing:
    """Run the checks of the profile, and hold a `certificate` made from it against the runs."""
    name = process.name
    if certified is None or not (certified.profile_checks or certified.targets):
        return Standing(
            "conditional",
            f"'{name}' is not a shipped dynamic with an audited profile. The bound holds only if "
            "the certificate's own recursion and profile do, and nothing here has audited them.",
        )
    if (difference := certified.process.departure(process)) and not certified.is_audited:
        sentence = (
            f"its process is not the one that {name} states today ({difference}); "
            f"make it again with: tailaudit certify {name}"
        )
        return Standing("conditional", sentence, outdated=True)
    if difference:
        sentence = (
            f"The recursion and profile are NOT the shipped ones for {name} ({difference}), "
            f"so this is no bound on {name}."
        )
        return Standing("conditional", sentence, misnamed=True)
    by_runs = partial(_by_runs, process, certified, certificate, settings or Settings())
    if not certified.profile_checks:
        return by_runs()
    # These checks hold for any parameters, and a proof among them for any horizon and delta.
    context = Context(Settings(scale="quick"), {})
    verdict = decide([e for check in certified.profile_checks(process) for e in check.run(context)])
    if verdict == "supported" or not certified.is_audited:
        sampled = by_runs()
        if verdict == "supported" or sampled.verdict == "refuted":
            return sampled
    sentence = (
        f"The recursion and profile are the shipped ones for {name}. The bound rests on them, "
        f"and their verdict is '{verdict}'."
    )
    return Standing(verdict, sentence, shipped=True)


def _by_runs(
    process: Process, certified: Certified, certificate: Certificate | None, settings: Settings
) -> Standing:
    given, lead = process.parameters, "The bound is conditional on the profile"
    # A target that gives a parameter another value is about another instance.
    targets = [t for t in certified.targets_at(settings) if t.parameters().items() <= given.items()]
    cases = {runs.name: (runs, control) for t in targets for runs, control in t.trials(settings)}
    if not cases:
        return Standing("conditional", f"{lead}, which no runs test with these parameters.")
    trials = [ProfileTrial(process, *case, settings) for case in cases.values()]
    tests, doubts = [], []
    for trial in trials:
        tests.append(test := trial.test(certificate.horizon if certificate else None))
        against, is_void = test.violation, bool(test.violation)
        if certificate and not is_void:
            against, is_void = trial.compare(certificate)
        if is_void:
            return Standing("refuted", f"The certificate is void: {against}.", shipped=True)
        doubts += [against] if against else []
    if decide(tests) != "supported":
        sentence = f"{lead}, which next steps of {process.name} could not have refuted."
        return Standing("conditional", sentence)

    depth = max(trial.depth for trial in trials)
    tested = Reach(
        horizon=min(test.horizon for test in tests),
        delta=float(decimal.Context(2, decimal.ROUND_CEILING).create_decimal(depth)),
    )
    if certificate and certificate.horizon > tested.horizon:
        doubts.append(f"T = {certificate.horizon:,} is beyond that")
    if certificate and certificate.delta < tested.delta:
        doubts.append(f"delta = {certificate.delta:g} is below that")
    if all(certified.process.at(t.parameters(), DELTA).parameters != given for t in targets):
        doubts.append("those runs are for other parameters")
    sentence = (
        f"The bound rests on the profile, which the runs of {process.name} support up to "
        f"t = {tested.horizon:,} and down to delta = {tested.delta:g}"
    )
    if doubts:
        return Standing("conditional", f"{sentence}; but {', and '.join(doubts)}.", tested)
    return Standing("supported", f"{sentence}.", tested, shipped=True)
