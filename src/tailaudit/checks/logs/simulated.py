"""A typed bound, tried on an algorithm's hardest instances as a study of them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from tailaudit.audit.evidence import Evidence, ForcedConstant
from tailaudit.audit.study import Study, StudyFile
from tailaudit.audit.verdict import ORDINARY_DELTA
from tailaudit.base.errors import InputError
from tailaudit.base.settings import read_settings
from tailaudit.checks.algorithm import Algorithm, Instance
from tailaudit.checks.bounds.stored import StoredBound
from tailaudit.checks.bounds.study_bound import StudyBound
from tailaudit.checks.logs.question import Question
from tailaudit.checks.logs.ruling import Ruling, Trial
from tailaudit.data.log import Log
from tailaudit.simulation.dynamic import Dynamic
from tailaudit.simulation.experiment import Experiment
from tailaudit.simulation.limits import Request
from tailaudit.tails.curves import every_step
from tailaudit.tails.limits import runs_needed

_FEWEST_RUNS = 2048
_SPARE_SECONDS = 1
# The best adversary is computed up to the first of these steps, or the second if `--from` is late.
_EXACT_HORIZON, _LONGEST_EXACT_HORIZON = 500, 2000


def instances_of(
    algorithm: Algorithm, names: Sequence[str], horizon: int, delta: float | None
) -> dict[str, Instance]:
    """The instances with these names, or else the hardest."""
    names = names or algorithm.hardest or list(algorithm.instances)
    return {name: algorithm.instance(name, horizon, delta or ORDINARY_DELTA) for name in names}


def check_instances(
    question: Question,
    algorithm: Algorithm,
    instances: dict[str, Instance],
    runs: int | None,
    seed: int,
) -> Ruling:
    """The event `last` is T alone if the algorithm is tuned to its horizon, and else `each`."""
    bound, delta, horizon = question.bound, question.delta, question.horizon or algorithm.horizon
    runs = runs or max(_FEWEST_RUNS, 2 * ((delta and runs_needed(0, delta, question.alpha)) or 0))
    if not 1 <= question.first_step <= horizon:
        raise InputError(f"--from must lie between 1 and --horizon, which is {horizon}")
    notes = []
    if bound.event == "last" and (algorithm.tuned_to_horizon or question.first_step == horizon):
        bound = replace(bound, first_step=horizon)
    elif bound.event == "last":
        bound = replace(bound, event="each")
        notes.append("the last iterate is judged at every step, each with T = t")
    each = [Request.of(algorithm.name, own.dynamic, runs, horizon) for own in instances.values()]
    # Every instance is run twice, once as its own control.
    together = 2 * sum(request.step_cost for request in each)
    largest = max(each, key=lambda request: request.dimension)
    replace(largest, step_cost=together).check("give a smaller --runs or --horizon")

    trials, evidence, left_out = [], list[Evidence](), []
    for name, instance in instances.items():
        if given := [known for known in instance.parameters if known in question.parameters]:
            raise InputError(f"{given[0]} comes from each instance; leave out --param {given[0]}")
        if lacking := [needed for needed in instance.needs if needed not in question.formula.names]:
            values = ", ".join(f"{key} = {value:.3g}" for key, value in instance.parameters.items())
            taken = f"a formula without {lacking[0]} is taken to be for {lacking[0]} = 1"
            left_out.append(f"left out {name} ({values}): {taken}")
            continue
        parameters = {**question.parameters, **instance.parameters}
        own = replace(question, bound=bound, parameters=parameters)
        label = name if name == algorithm.name else f"{algorithm.name} {name}"
        trials.append(trial := _try(own, label, instance, horizon, runs, seed))
        evidence += filter(
            None, [trial.test, trial.control, _forced(own, label, instance, horizon)]
        )
    if not trials:
        raise InputError(left_out[0])
    not_checked = [f"other instances, other deltas, and steps past t = {horizon:,}"]
    return Ruling(question, evidence, trials, left_out + notes, not_checked)


def _try(
    question: Question, name: str, instance: Instance, horizon: int, count: int, seed: int
) -> Trial:
    """The instance and its control are the experiments of a study."""

    def experiment(dynamic: Dynamic, is_control: bool) -> Experiment:
        return Experiment(
            f"check {name}" + " ascent" * is_control,
            lambda: dynamic,
            horizon,
            count,
            Request.of(name, dynamic, count, horizon).step_cost,
            label=name,
            is_control=is_control,
            parameters=question.parameters,
            sure=instance.sure,
            deltas=[question.delta or ORDINARY_DELTA],
        )

    # A study would refuse this too, in its own terms.
    question.finite(question.formula, next(every_step(question.first_step, horizon)), horizon)
    dynamics = {False: instance.dynamic, True: instance.control}
    study = Study(experiments=lambda _: [experiment(d, role) for role, d in dynamics.items() if d])
    bound = StudyBound(StudyFile(Path(name), name, study), "--bound", question.bound)
    check = StoredBound(bound, name, alpha=question.alpha, spare_seconds=_SPARE_SECONDS)
    settings = read_settings({"seed": seed})
    tested, *sabotaged = check.tested(settings)
    test, needs, runs = check.afresh(tested, settings)
    control = check.afresh(sabotaged[0], settings)[0] if sabotaged else None
    shown = np.where(runs.t >= test.first_step, tested.curve(runs.t.astype(float)), np.nan)
    return Trial(test, control, needs, Log.from_array(runs.values["X"], runs.t, []), shown)


def _forced(
    question: Question, name: str, instance: Instance, horizon: int
) -> ForcedConstant | None:
    """The factor that an exactly computed adversary forces, at a horizon that is affordable."""
    T, delta = max(question.first_step, min(horizon, _EXACT_HORIZON)), question.delta
    if not (instance.forces and delta) or T > _LONGEST_EXACT_HORIZON:
        return None
    first = question.first_step if question.bound.event == "uniform" else T

    def bound(t: np.ndarray) -> np.ndarray:
        """Infinite before the first step, where the formula need not be defined."""
        values, judged = np.full(t.shape, np.inf), t >= question.first_step
        values[judged] = question.finite(question.formula, t[judged], horizon)
        return values

    t = np.arange(first, T + 1.0)
    # In units of log(1/delta) / t the answer is near 1, where the search for it starts.
    unit = float(np.min(t * bound(t)) / max(1, -np.log(delta)))
    if unit <= 0:
        return None
    return ForcedConstant(
        check=name,
        description="the adaptive adversary",
        can_refute=True,
        delta=delta,
        horizon=T,
        constant=1,
        forced=instance.forces(lambda t: bound(t) / unit, first, T, delta) / unit,
    )
