"""A typed bound, tried on an algorithm's hardest instances."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from tailaudit.audit.evidence import ForcedConstant
from tailaudit.base.errors import InputError
from tailaudit.checks.algorithm import Algorithm, Instance
from tailaudit.checks.logs.ruling import JudgedRuns, Ruling
from tailaudit.checks.logs.statement import Statement
from tailaudit.data.log import Log
from tailaudit.simulation.dynamic import Dynamic
from tailaudit.simulation.limits import Request
from tailaudit.simulation.rerun import Rerun
from tailaudit.simulation.runner import available_threads, simulate
from tailaudit.simulation.runs import Runs, checkpoints
from tailaudit.tails.counting import Counter
from tailaudit.tails.crossings import Crossings
from tailaudit.tails.curves import Curve, informative_steps
from tailaudit.tails.limits import runs_needed

_FEWEST_RUNS = 2048
_SPARE_SECONDS = 1
# The best adversary is computed up to the first of these steps, or the second if `--from` is late.
_EXACT_HORIZON, _LONGEST_EXACT_HORIZON = 500, 2000
_CONTROL = "each instance sabotaged, against the unchanged bound"


def instances_of(
    algorithm: Algorithm, names: Sequence[str], horizon: int, delta: float
) -> dict[str, Instance]:
    """The instances with these names, or else the hardest."""
    names = names or algorithm.hardest or list(algorithm.instances)
    return {name: algorithm.instance(name, horizon, delta) for name in names}


def check_instances(
    statement: Statement,
    algorithm: Algorithm,
    instances: dict[str, Instance],
    horizon: int,
    runs: int | None,
    seed: int,
) -> Ruling:
    runs = runs or max(_FEWEST_RUNS, 2 * (runs_needed(0, statement.delta, statement.alpha) or 0))
    if not 1 <= statement.first_step <= horizon:
        raise InputError(f"--from must lie between 1 and --horizon, which is {horizon}")
    if statement.event == "last" and algorithm.tuned_to_horizon:
        statement = replace(statement, first_step=horizon)
    each = [Request.of(algorithm.name, own.dynamic, runs, horizon) for own in instances.values()]
    # Every instance is run twice, once as its own control.
    together = 2 * sum(request.step_cost for request in each)
    largest = max(each, key=lambda request: request.dimension)
    replace(largest, step_cost=together).check("give a smaller --runs or --horizon")

    sources, notes, forced = [], [], None
    for name, instance in instances.items():
        if given := [known for known in instance.parameters if known in statement.parameters]:
            raise InputError(f"{given[0]} comes from each instance; leave out --param {given[0]}")
        if lacking := [needed for needed in instance.needs if needed not in statement.bound.names]:
            values = ", ".join(f"{key} = {value:.3g}" for key, value in instance.parameters.items())
            taken = f"a formula without {lacking[0]} is taken to be for {lacking[0]} = 1"
            notes.append(f"left out {name} ({values}): {taken}")
            continue
        own = replace(statement, parameters={**statement.parameters, **instance.parameters})
        label = name if name == algorithm.name else f"{algorithm.name} {name}"
        sources.append(_try(own, label, instance, horizon, runs, seed))
        if instance.forces:
            forced = _forced(own, label, instance.forces, horizon)
    if not sources:
        raise InputError(notes[0])
    if statement.event == "last" and statement.first_step < horizon:
        notes.append("the last iterate is judged at every step, each with T = t")
    not_checked = [f"other instances, other deltas, and steps past t = {horizon:,}"]
    return Ruling(statement, sources, _CONTROL, {}, notes, not_checked, forced=forced)


def _bound(statement: Statement, horizon: int) -> Curve:
    """Infinite before the first step, where the formula need not be defined."""

    def bound(t: np.ndarray) -> np.ndarray:
        values, judged = np.full(t.shape, np.inf), t >= statement.first_step
        T = horizon if statement.event == "uniform" else t[judged]
        values[judged] = statement.evaluate(statement.bound, t[judged], T)
        return values

    return bound


def _forced(
    statement: Statement, name: str, forces: Callable[[Curve, int, int, float], float], horizon: int
) -> ForcedConstant | None:
    """The factor that an exactly computed adversary forces, at a horizon that is affordable."""
    T = max(statement.first_step, min(horizon, _EXACT_HORIZON))
    if T > _LONGEST_EXACT_HORIZON:
        return None
    first, bound = (
        statement.first_step if statement.event == "uniform" else T,
        _bound(statement, horizon),
    )
    t = np.arange(first, T + 1.0)
    # In units of log(1/delta) / t the answer is near 1, where the search for it starts.
    unit = float(np.min(t * bound(t)) / max(1, -np.log(statement.delta)))
    if unit <= 0:
        return None
    factor = forces(lambda t: bound(t) / unit, first, T, statement.delta) / unit
    return ForcedConstant(
        check=name,
        description="the adaptive adversary",
        can_refute=True,
        delta=statement.delta,
        horizon=T,
        constant=1,
        forced=factor,
    )


def _try(
    statement: Statement,
    name: str,
    instance: Instance,
    horizon: int,
    count: int,
    seed: int,
) -> JudgedRuns:
    counter = Counter(_bound(statement, horizon), statement.event, statement.first_step)
    # A window ends at the first step, so that the figure's bound starts there.
    ends = np.union1d(checkpoints(horizon), [statement.first_step])
    table = counter.tabulate(ends)

    def sample(dynamic: Dynamic, stream: str, spare: float) -> tuple[Runs, Crossings]:
        threads = available_threads()
        runs = simulate(dynamic, ends, range(count), seed=seed, name=stream, threads=threads)
        cost = Request.of(name, dynamic, count, horizon).step_cost
        rerun = Rerun(lambda: dynamic, seed, stream, cost)
        return runs, counter.count(runs, table, rerun, statement.delta, statement.alpha, spare)

    sure = instance.sure
    informative = bool(informative_steps(counter.bound, sure, statement.first_step, horizon))
    later = None if informative else statement.informative_past(horizon, sure)
    runs, crossings = sample(instance.dynamic, f"check {name}", _SPARE_SECONDS)
    # Without a control the runs stand in for it, and so cannot both pass and be supported.
    control = crossings
    if instance.control:
        counter = replace(counter, may_diverge=True)
        _, control = sample(instance.control, f"check {name} ascent", 0)
    return JudgedRuns(
        statement.test(name, crossings, horizon, informative=informative, informative_from=later),
        statement.test(name, control, horizon, is_control=True),
        crossings,
        Log.from_array(runs.values["X"], ends, []),
        np.where(ends >= statement.first_step, table["bound"], np.nan),
    )
