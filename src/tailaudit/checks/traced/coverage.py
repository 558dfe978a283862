"""Compare certified ceilings with a claim's, and say where they imply it."""

import math
from collections.abc import Sequence

import numpy as np
from flint import arb, ctx

from tailaudit.audit.constant import rounded_up
from tailaudit.audit.evidence import Covered
from tailaudit.audit.family import Member
from tailaudit.audit.scope import deltas_in_words, horizons_in_words, joined, parameters_in_words
from tailaudit.base.prose import literal
from tailaudit.checks.bounds.study_bound import StudyBound
from tailaudit.proofs.certificate import shortfall


def why_not_covered(bound: StudyBound) -> str:
    """What keeps any certificate from implying this bound, or "" if nothing does."""
    causes = {
        "a certificate bounds a tail, and not a mean": bound.event == "mean",
        "a certificate bounds from above; observe the negative": bound.is_lower,
        "a certificate is about fixed steps, and not a stop": bool(bound.stop),
        "a certificate leaves a chance, and this bound leaves none": bound.event == "always",
        "the bound is a function, and not a formula": bound.formula is None,
        "the bound has no value for its constant": bound.constant is None,
        "the bound differs from run to run; bound the ratio instead": bool(bound.path),
        "no horizon reaches every large enough step": bound.bound.eventually,
        "a certificate is for one instance; list values in place of a range": bool(
            bound.family.ranges
        ),
    }
    return next((cause for cause, holds in causes.items() if holds), "")


def claimed_ceilings(bound: StudyBound, member: Member) -> np.ndarray:
    """By step, rounded down. It is infinite where the claim says nothing."""
    assert bound.formula is not None
    formula, given = bound.formula, {**member.values, **bound.bound.constants}
    times, ceilings = ["t", *["T"] * bound.reads_T_as_t], np.full(member.T, np.inf)
    with ctx.workprec(128):
        # As the decimals that were typed.
        values = {name: arb(str(given[name] * 1)) for name in formula.names & given.keys()}
        for t in range(bound.first_step(member), member.T + 1):
            now = dict.fromkeys(times, t)
            if (ball := formula.enclose(**values | now)).is_finite():
                low = min(float(ball.lower()), 1e90)
                ceilings[t - 1] = low if arb(low) <= ball else math.nextafter(low, -math.inf)
            elif formula(**given | now) != np.inf:
                ceilings[t - 1] = -np.inf
    return ceilings


def covered(member: Member, proved: np.ndarray, claimed: np.ndarray) -> Covered:
    """From the ceilings of both, by step."""
    factors = shortfall(proved, claimed)
    edges = np.flatnonzero(np.diff(factors > 1, prepend=False, append=False)).tolist()
    return Covered(
        parameters=dict(member.parameters),
        horizon=member.T,
        delta=member.delta,
        short=[(start + 1, stop) for start, stop in zip(edges[::2], edges[1::2], strict=True)],
        factor=float(factors.max()) if factors.max() < 1e300 else None,
    )


def in_words(rows: Sequence[Covered], bound: StudyBound) -> str:
    """The deltas at which the claim is implied, and the worst case among the others."""
    missed = [row for row in rows if row.short]
    whole = {row.delta for row in rows} - {row.delta for row in missed}
    sentences = [f"the certificates imply the claim at {deltas_in_words(whole)}"] * bool(whole)
    if missed:
        worst = max(missed, key=lambda row: (row.delta, row.factor or math.inf))
        lead = "they do" if whole else "the certificates do"
        where = _case(worst, len({row.horizon for row in rows}) > 1)
        sentences.append(f"at {where}, {lead} not imply it {_steps(worst, bound)}")
    return "; ".join(sentences)


def _case(row: Covered, names_horizon: bool) -> str:
    parts = [deltas_in_words([row.delta]), *[horizons_in_words([row.horizon])] * names_horizon]
    return joined([*parts, *[literal(parameters_in_words(row.parameters))] * bool(row.parameters)])


def _steps(row: Covered, bound: StudyBound) -> str:
    rest = row.short != [
        (bound.first_step(Member(row.parameters, row.horizon, row.delta)), row.horizon)
    ]
    factor = "give no bound"
    if row.factor:
        digits = 3 if row.factor > 1.02 else 5
        factor = f"fall short by a factor of {'up to ' * rest}{rounded_up(row.factor, digits):g}"
    return f"{row.steps}, where they {factor}" + ", and they do at every other step" * rest
