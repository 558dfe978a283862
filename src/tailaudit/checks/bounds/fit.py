"""Refuse a bound that its study cannot judge."""

from typing import TYPE_CHECKING

from tailaudit.base.errors import InputError

if TYPE_CHECKING:
    from tailaudit.checks.bounds.study_bound import StudyBound


def require_fit(bound: "StudyBound") -> None:
    """Raises the first cause that applies."""
    study, said, name = bound.study, bound.bound, bound.name
    if not study.claims or bound.is_repair:
        study.require_sure_by_name(said.quantity)
    has_horizon = bound.is_at_once or bound.only_at_horizon or bound.is_tuned_to_horizon
    if "T" in bound.given.names and not has_horizon:
        # The condition would hold of the last step, and an earlier one could then refute.
        raise InputError(
            f"the bound '{name}' is about each step, so given cannot name T; start it "
            'later with first_step, or write it in T with event="last"'
        )
    if study.experiments:
        said.plain_first_step("a Study of experiments")
        if bound.event == "mean" or bound.constant is None or not bound.is_product:
            raise InputError(
                f"the bound '{name}' is no known multiple of a curve that runs may cross, "
                "so it needs a Study of a dynamic, not of experiments"
            )
        return
    _require_steps(bound)
    _require_constant(bound)
    _require_names(bound)


def _require_steps(bound: "StudyBound") -> None:
    study, first, name = bound.study, bound.bound.first_step, bound.name
    if "first_step" not in bound.family.steps and int(first) > study.horizons[0]:
        raise InputError(f"the claim '{name}' starts after the horizon, {study.horizons[0]}")
    if bound.event == "each" and "T" in bound.names & bound.built_from:
        raise InputError(
            f"the bound '{name}' reads T as t, but the family is built for one T; use "
            'event="last", and list the horizons'
        )
    if bound.stop and bound.event == "mean" and (bound.has_moving_edge or not bound.is_fixed):
        raise InputError(
            f"the bound '{name}' is on a mean at the stop, so it, sure and least must be formulas "
            "without t"
        )


def _require_constant(bound: "StudyBound") -> None:
    if not bound.bound.can_refute and (bound.event == "mean" or bound.constant is None):
        raise InputError("eventually, for_some and stronger are for a tail bound with its constant")
    without_rate = {
        "holds always": bound.event == "always",
        "is judged at a stop": bound.stop,
        "has a formula for its horizon": isinstance(bound.study.horizon, str),
    }
    for cause in (c for c, holds in without_rate.items() if holds and bound.constant is None):
        raise InputError(f"the bound '{bound.name}' {cause}, so give its constant a value")


def _require_names(bound: "StudyBound") -> None:
    constants, family, name = set(bound.bound.constants), bound.family, bound.name
    if twice := constants & set(family.names):
        raise InputError(f"{min(twice)} is both a constant and a parameter; rename one")
    wanted = bound.names - {"t", "T", "delta", *constants, *bound.path}
    if lacking := wanted - set(family.names):
        raise InputError(f"the bound '{name}' takes {min(lacking)}, which is no parameter")
    if first_step := family.steps.get("first_step"):
        wanted |= first_step.names - {"T", "delta"}
    if bound.study.control and (lacking := wanted - set(bound.study.family(True).names)):
        raise InputError(
            f"the bound '{name}' names {min(lacking)}, so the control must be a Family "
            "with that parameter"
        )
