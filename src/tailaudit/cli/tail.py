"""tailaudit tail"""

import math
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Option

from tailaudit.base.errors import InputError
from tailaudit.cli.options import AsJson, count, emit, probability
from tailaudit.tails.limits import ALPHA

if TYPE_CHECKING:
    from tailaudit.tails.sample import SampledTail
    from tailaudit.tails.split import SplitTail

Answer = tuple[dict[str, Any], list[str]]
_SAMPLED_RUNS = 10_000
_PROBABILITIES = ("estimate", "lower", "upper")


def tail(
    dynamic: Annotated[str, typer.Argument(help="The name of an algorithm or of a study.")],
    horizon: Annotated[int, Option(parser=count, metavar="T")],
    threshold: Annotated[str, Option(metavar="X", help="A number, or a formula in t: 20/t.")],
    instance: Annotated[
        str | None,
        Option(metavar="NAME", help="A name or a data file; needed if there are several."),
    ] = None,
    runs: Annotated[
        int | None,
        Option(parser=count, metavar="N", help="[default: 10,000; for split, up to 8e8 / T]"),
    ] = None,
    method: Literal["sample", "exact", "split"] = "sample",
    event: Annotated[
        Literal["last", "uniform"], Option(help="X_T > X, or X_t > X for some t <= T.")
    ] = "last",
    first_step: Annotated[
        int | None, Option(parser=count, metavar="T0", help="Of a uniform event [default: 1]")
    ] = None,
    quantity: Annotated[str, Option(metavar="NAME", help="What the dynamic observes.")] = "X",
    seed: Annotated[int, Option(min=0)] = 0,
    threads: Annotated[int | None, Option(min=1, max=1024, help="[default: all cores]")] = None,
    delta: Annotated[
        float,
        Option(parser=probability, metavar="D", help="For an algorithm that is tuned to it."),
    ] = 0.1,
    schedule: Annotated[str | None, Option(metavar="NAME", help="Where there is a choice.")] = None,
    alpha: Annotated[
        float, Option(parser=probability, metavar="A", help="The level of each limit.")
    ] = ALPHA,
    as_json: AsJson = False,
) -> None:
    """Find Pr[X_T > X]: by sampling, exactly, or by splitting where it is too rare to sample."""
    from tailaudit.pipeline.catalogue import find_algorithm
    from tailaudit.simulation.limits import Request
    from tailaudit.simulation.runner import available_threads
    from tailaudit.tails.event import TailEvent
    from tailaudit.tails.split import default_runs, split_tail

    if first_step and event == "last":
        raise InputError("--first-step belongs to --event uniform")
    first_step = horizon if event == "last" else first_step or 1
    process = find_algorithm(dynamic).instance(instance, horizon, delta, schedule).dynamic
    label = f"{dynamic} {instance or dynamic}"
    runs = runs or (default_runs(process, horizon) if method == "split" else _SAMPLED_RUNS)
    if method != "exact":
        asked = Request.of(label, process, runs, horizon, windows=0)
        asked.check("lower --runs or --horizon")
    wanted = TailEvent.uniform(horizon, threshold, first_step, quantity)
    how: dict[str, Any] = {
        "seed": seed,
        "name": f"tail {label}".lower(),
        "threads": threads or available_threads(),
        "alpha": alpha,
    }
    if method == "exact":
        from tailaudit.tails.exact import exact_log_tail

        found, lines = _exact(exact_log_tail(process, wanted))
    elif method == "split":
        found, lines = _split(split_tail(process, wanted, runs, **how), alpha)
    else:
        from tailaudit.tails.sample import sample_tail

        found, lines = _sampled(sample_tail(process, wanted, runs, **how), alpha)
    logs = {
        f"log10_{key}": math.log10(found[key]) if found[key] else None for key in _PROBABILITIES
    }
    content = {"method": method, "event": event, **found, **(logs | found)}
    emit(as_json, content, f"Pr[{wanted}] " + "\n".join(lines))
    if found.get("failure"):
        raise typer.Exit(3)


def _exact(log_p: float) -> Answer:
    if log_p == -math.inf:
        return dict.fromkeys(_PROBABILITIES, 0.0), ["is exactly 0: it cannot happen"]
    p, log10 = math.exp(log_p), log_p / math.log(10)
    found = dict.fromkeys(_PROBABILITIES, p) | {f"log10_{key}": log10 for key in _PROBABILITIES}
    if p >= 1e-307:
        return found, [f"is {p:.9g} (exact)"]
    # A float cannot hold this. The limits stay true, and the logarithms carry the value.
    found |= {"lower": 0.0, "upper": 1e-307}
    digits = 9 - max(0, len(str(int(-log10))) - 5)
    return found, [f"is {10 ** (log10 % 1):.{digits}g}e{math.floor(log10)} (exact)"]


def _sampled(found: "SampledTail", alpha: float) -> Answer:
    lines = [
        f"is about {found.estimate:.4g} ({found.exceeded:,} of {found.runs:,} runs)",
        f"limits: {found.lower:.4g} to {found.upper:.4g}, each exact at level {alpha:g}",
    ]
    if found.doubtful:
        lines.append(
            f"{found.doubtful - found.broken:,} runs tie with the threshold and {found.broken:,} "
            "are not finite; they count towards the upper limit only"
        )
    if not found.exceeded:
        lines.append("no run crossed; --method split reaches rarer events")
    return asdict(found) | {"alpha": alpha}, lines


def _split(found: "SplitTail", alpha: float) -> Answer:
    if found.failure:
        lines = [f"was not estimated: {found.failure}", f"lower limit: {found.lower:.4g}"]
    else:
        lines = [
            f"is about {found.estimate:.4g} (standard error {found.relative_error:.1%})",
            f"limits at level {alpha:g}: {found.lower:.4g} (rigorous) "
            f"to {found.upper:.4g} (approximate)",
        ]
    lines.append(
        f"{found.repetitions_hit} of {found.repetitions} repetitions reached the event "
        f"({found.effective_repetitions:.1f} effective); {found.particles:,} particles each, "
        f"{found.stages} stages, {found.steps:.2g} steps in all"
    )
    if found.doubtful:
        lines.append(
            f"ties with the threshold and values that are not finite have probability about "
            f"{found.doubtful:.3g}; they count towards the upper limit only"
        )
    return asdict(found) | {"alpha": alpha, "upper_is_approximate": True}, lines
