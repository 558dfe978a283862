"""Which instances a study has, as far as that is known before any is run."""

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice, product

import numpy as np

from tailaudit.audit.family import Family, Member
from tailaudit.audit.study import StudyFile
from tailaudit.base.blame import blaming
from tailaudit.base.errors import InputError
from tailaudit.checks.bounds.search import admitted_points
from tailaudit.checks.bounds.space import MOST_DRAWS
from tailaudit.simulation.one_run import draws_used

#: The most combinations of listed values, horizons and deltas in one study.
MOST_COMBINATIONS = 1000
# So many points of the ranges are built to see which classes a family's function makes.
_CLASSES_TRIED = 4
_HORIZONS_TRIED = 32


def some_members(
    file: StudyFile, T: int, delta: float, is_control: bool = False, most: int = 1
) -> list[Member]:
    """A few instances for each combination of listed values. The seed has no say in them."""
    family = file.study.family(is_control)
    with blaming(file.path):
        each = [
            islice(admitted_points(family, cell, T, delta, np.random.default_rng(0)), most)
            for cell in family.cells()
        ]
        return [member for _, member in chain(*each)]


def some_member(file: StudyFile, is_control: bool = False) -> Member:
    """An instance at the longest horizon and the largest delta that have one."""
    study = file.study
    for T in reversed(study.horizons):
        for delta in sorted(study.deltas, reverse=True):
            if found := some_members(file, T, float(delta), is_control):
                return found[0]
    family = study.family(is_control)
    assumption = f" {family.assume!r}" if isinstance(family.assume, str) else ""
    among = f", among {MOST_DRAWS:,} tried" * bool(family.ranges)
    if "first_step" in family.steps:
        raise InputError(f"{file.path}: first_step comes after the horizon for every instance")
    whose = "the control's family" if is_control else "the family"
    raise InputError(f"{file.path}: no instance of {whose} meets the assumption{assumption}{among}")


def require_few(file: StudyFile) -> None:
    """Refuses a study that lists too much."""
    study = file.study
    for given in (study.dynamic, study.control):
        if isinstance(given, Family):
            count = math.prod(map(len, given.listed.values()))
            count *= len(study.horizons) * len(study.deltas)
            if count > MOST_COMBINATIONS:
                raise InputError(
                    f"{file.path}: the listed values, horizons and deltas make {count:,} "
                    f"combinations; the limit is {MOST_COMBINATIONS:,}, so list fewer, or search a "
                    "range (low, high)"
                )


def narrowed(file: StudyFile, given: str) -> StudyFile:
    """With only the instances that meet these conditions."""
    if not given or (study := file.study).experiments:
        return file
    return _with_family(file, study.family().with_definitions(dict(study.definitions), given))


def started(file: StudyFile, first_step: int | str) -> StudyFile:
    """With each instance's own first step, where that or the horizon is a formula."""
    if (study := file.study).experiments or first_step == 1:
        return file
    if not isinstance(first_step, str) and not isinstance(study.horizon, str):
        return file
    return _with_family(file, study.family().with_step("first_step", study.expanded(first_step)))


def longest_horizon(file: StudyFile, deltas: Iterable[float]) -> int:
    """That a formula gives at these deltas, at the ends of the ranges and some points between."""
    each = (some_members(file, 1, float(delta), most=_HORIZONS_TRIED) for delta in deltas)
    return max((member.T for member in chain(*each)), default=1)


def opposed(file: StudyFile) -> StudyFile:
    """With each instance on each function, if any of them calls `draw.gradient`."""
    if (study := file.study).dynamic is None or study.family().function_parameter:
        return file
    if "gradient" not in draws_in(file):
        return file
    return _with_family(file, study.family().with_functions(dict(study.definitions)))


def draws_in(file: StudyFile) -> set[str]:
    """Which of `draw.bounded` and `draw.gradient` any of the study's dynamics calls."""
    with blaming(file.path):
        return {name for kind in _classes(file) for name in draws_used(kind)}


def _classes(file: StudyFile) -> set[type]:
    """Of the study's dynamics. A family's function may choose among several."""
    study, family = file.study, file.study.family()
    if isinstance(family.make, type):
        return {family.make}
    names, found = family.tuned_to | family.assumed_names, set[type]()
    horizons = study.horizons if "T" in names else study.horizons[-1:]
    for T, delta in product(horizons, study.deltas if "delta" in names else study.deltas[:1]):
        # A mistake is reported where the instance is run, which can name it.
        with suppress(InputError):
            for member in some_members(file, T, float(delta), most=_CLASSES_TRIED):
                with suppress(Exception):
                    found.add(type(family.build(member)))
    return found


def _with_family(file: StudyFile, family: Family) -> StudyFile:
    return replace(file, study=file.study.with_fields(dynamic=family))
