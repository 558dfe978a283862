"""What `tailaudit check` found, as JSON and in words."""

from collections.abc import Iterator
from typing import Any

from tailaudit.audit.advice import false_variant, leaning, runs_in_words, why_undecided
from tailaudit.audit.constant import rounded_down, rounded_up
from tailaudit.audit.evidence import GrowthTest
from tailaudit.audit.growth_summary import account_of_growth
from tailaudit.audit.instances import account_of_means
from tailaudit.audit.scope import deltas_in_words, steps_in_words
from tailaudit.audit.verdict import breaks, catching_half
from tailaudit.base.prose import plain
from tailaudit.checks.logs.ruling import Ruling, Trial
from tailaudit.data.table import WARNING, listed
from tailaudit.report.needed_tables import needed_tables
from tailaudit.report.terminal import terminal
from tailaudit.tails.limits import runs_needed, runs_to_refute

_EVENTS = {
    "last": "X_T > bound at T = {horizon:,} alone",
    "each": "X_t > bound for each t {steps}",
    "uniform": "X_t > bound for some t {steps}",
    "always": "X_t > bound in any run, for some t {steps}",
}
_USUAL_ALPHA = 0.05
_DOUBTS = {
    "not_finite": "hold a NaN or an infinite value, or end in empty cells",
    "cut_short": "end before t = {horizon:,} (--horizon sets an earlier end)",
    "repeated": "have different values at one step",
    "steps_not_logged": "have steps that were not logged",
    "too_close_to_call": "meet the bound to within rounding",
    "not_stopped": "have not stopped by t = {horizon:,}",
    "range_crosses": "are means whose range, from __MIN to __MAX, holds the bound",
}


def figures(ruling: Ruling) -> dict[str, Any]:
    """For `--json`."""
    question, log = ruling.question, ruling.log
    found = {
        "verdict": ruling.verdict,
        "read": (log.in_words or None) if log else None,
        "event": question.bound.event,
        "judged_as": ruling.event,
        "side": question.bound.side,
        "stop": question.bound.stop or None,
        "distinct_runs": ruling.distinct_runs,
        "notes": ruling.notes,
        "not_checked": ruling.not_checked,
    }
    if log and not ruling.trials:
        evidence = [item.model_dump(mode="json") for item in ruling.evidence]
        return found | {"summary": _summary(ruling), "runs": len(log.labels), "evidence": evidence}
    trial, forced = ruling.hardest, ruling.forced
    factors = [other.smallest_factor for other in ruling.trials]
    factors += [rounded_up(forced.forced, digits=6)] if forced else []
    sabotaged = "each instance sabotaged, against the unchanged bound"
    point = "last value" if ruling.event == "each" else "trough" if question.is_lower else "peak"
    point = "value at its stop" if question.bound.stop else point
    beside = "above" if question.is_lower else "below"
    control = f"a bound known to be false, a constant just {beside} every run's {point}"
    if not log and not trial.control:
        control = false_variant(trial.test)
    return found | {
        **_of_trial(trial),
        **trial.reach,
        "smallest_factor": None if None in factors else max(f or 0.0 for f in factors),
        "forced": forced and {"factor": forced.forced, "horizon": forced.horizon},
        "violating_runs": [trial.log.labels[run] for run in trial.needs.violating],
        "doubts": ruling.doubts,
        "bound": question.formula.text,
        "delta": question.delta,
        "alpha": question.alpha,
        "from": question.first_step if log else trial.test.first_step,
        "horizon": trial.test.horizon,
        "logged_only": question.logged_only,
        "control": f"the same runs against {control}" if log or not trial.control else sabotaged,
        "trials": list(map(_of_trial, ruling.trials)),
    }


def _of_trial(trial: Trial) -> dict[str, Any]:
    shown = ("runs", "violations", "possible_violations", "step", "lower", "upper", "informative")
    test, control, needed = trial.test, trial.control, trial.runs_needed
    return {
        "source": trial.test.description,
        **trial.test.model_dump(include={*shown, "informative_from"}),
        "smallest_factor": trial.smallest_factor,
        "largest_factor": trial.largest_factor,
        "runs_needed": needed and needed[0],
        "runs_needed_at_most": needed and needed[1],
        "leaning": leaning(trial.test),
        "control_refuted": breaks(control) if control else bool(catching_half(test, [test])),
    }


def account(ruling: Ruling) -> list[str]:
    """Lines for a person."""
    lines = [f"read {ruling.log.in_words}"] if ruling.log else []
    lines += [note for note in ruling.notes if note.startswith(WARNING)]
    if ruling.trials:
        lines.append(f"{ruling.verdict}: {_reason(ruling)}")
        fields = list(_fields(ruling, figures(ruling)))
    else:
        lines += [_summary(ruling), "", terminal(needed_tables(ruling.evidence)), ""]
        fields = [("event", "X_T at each horizon T alone")] * (ruling.event == "last")
    fields += [("not checked", text) for text in ruling.not_checked]
    fields += [("note", text) for text in ruling.notes if not text.startswith(WARNING)]
    return lines + [f"  {name:<18}{text}" for name, text in fields]


def _summary(ruling: Ruling) -> str:
    if isinstance(test := ruling.evidence[0], GrowthTest):
        return plain(" ".join(account_of_growth(test, ruling.verdict)))
    return account_of_means(ruling.evidence, ruling.verdict, "log {runs:,} of them")


def _fields(ruling: Ruling, found: dict[str, Any]) -> Iterator[tuple[str, str]]:
    trial, logged_only = ruling.hardest, ruling.question.logged_only
    test = trial.test
    event = _EVENTS[test.event].format(horizon=test.horizon, steps=steps_in_words([test]))
    if test.stop:
        event = "X > bound where a run stops" + ", in any run" * (test.event == "always")
    event = event.replace(">", "<") if test.side == "lower" else event
    yield "bound", " ".join(found["bound"].split())
    yield "event", event + ", logged steps only" * logged_only
    yield "violations", f"{test.violations:,} of {test.runs:,} ({test.description})"
    if ruling.distinct_runs and test.runs > 1:
        yield "distinct runs", _distinct(trial, ruling.distinct_runs)
    if test.step and test.events > 1:
        yield "worst step", f"t = {test.step:,}"
    if found["violating_runs"]:
        yield "violating runs", _runs(found["violating_runs"])
    for fault, runs in ruling.doubts.items():
        what = _DOUBTS[fault].format(horizon=test.horizon)
        if fault == "steps_not_logged" and test.event != "last" and not logged_only:
            what += " (--logged-only judges just the logged ones)"
        yield "not a pass", f"{len(runs):,} of the runs {what}: {_runs(runs)}"
    yield "probability", f"{test.lower:.3g} to {test.upper:.3g}, each at level {test.alpha:g}"
    where = "at this delta and horizon" if test.delta else "on these runs"
    which = "largest" if test.is_inverted else "smallest"
    yield f"{which} factor", f"{_factor(found[f'{which}_factor'])}, {where}"
    if test.delta:
        needed = trial.runs_needed
        yield "runs needed", runs_in_words(needed) if needed else "more runs alone would not decide"
    caught = "refuted, as it must be" if found["control_refuted"] else "not refuted"
    yield "control", f"{caught}: {found['control']}"
    if ruling.verdict == "inconclusive":
        yield from (("with so few runs", text) for text in _reach(trial))
    if forced := ruling.forced:
        exact = f"forces the factor {rounded_down(forced.forced):g} by t = {forced.horizon:,}"
        yield "best adversary", f"{exact}, by an exact computation"
    for other in ruling.trials if len(ruling.trials) > 1 else ():
        outcome = f"{other.test.violations:,} violations; factor {_factor(other.smallest_factor)}"
        yield other.test.description, outcome + "; not informative" * (not other.test.informative)


def _reason(ruling: Ruling) -> str:
    trial = ruling.hardest
    test, delta = trial.test, plain(deltas_in_words([trial.test.delta]))
    match ruling.verdict:
        case "refuted" | "supported" if test.event == "always":
            return f"{test.violations:,} of {test.runs:,} runs cross the bound, and none may"
        case "refuted" if ruling.forced and not breaks(test):
            return (
                f"{ruling.forced.description} crosses the bound with a chance of at least {delta}"
            )
        case "refuted":
            return f"the chance of crossing is at least {test.lower:.3g}, above {delta}"
        case "supported":
            return f"the chance of crossing is at most {test.upper:.3g}, below {delta}"
        case "vacuous":
            step = test.informative_from
            later = f"; it would be from t = {step:,}" if step else ""
            beyond = "above" if test.side == "lower" else "below"
            return f"the bound is nowhere {beyond} what holds surely{later}"
    if (broken := len(ruling.doubts.get("not_finite", ()))) and broken >= test.delta * test.runs:
        return f"{broken:,} of {test.runs:,} runs may have diverged: they {_DOUBTS['not_finite']}"
    if (distinct := trial.without_copies) and test.delta:
        count = distinct.runs
        return f"the {test.runs:,} runs are copies of {count:,} distinct run{'s' * (count > 1)}"
    if ruling.doubts and not trial.runs_needed:
        doubtful = test.possible_violations - test.violations
        return f"{doubtful:,} of {test.runs:,} runs may or may not cross the bound"
    if test.upper < test.delta and (trial.runs_needed or [0])[0] > test.runs:
        return (
            "these runs are too few to refute even the control, so the test could not have failed"
        )
    way = "log {runs:,} of them" if ruling.log else "give --runs {runs}"
    return f"the test {why_undecided(test, ruling.evidence, way)}"


def _distinct(trial: Trial, count: int) -> str:
    if trial.without_copies:
        return (
            f"{count:,}, so the limits hold both with the copies and without them; if the runs are "
            "equal by chance, as those of a short discrete process are, give --allow-copies"
        )
    return f"{count:,}" + ", and equal runs count as independent" * (count < trial.test.runs)


def _reach(trial: Trial) -> list[str]:
    """What the runs can and cannot decide, if they are too few for support."""
    test, reach = trial.without_copies or trial.test, trial.reach
    if test.runs >= (needed := reach["runs_to_support"] or 10**12):
        return []
    support = f"support is out of reach: it takes {needed:,} runs or more, with no violation"
    if test.alpha < _USUAL_ALPHA and (fewer := runs_needed(0, test.delta, _USUAL_ALPHA)):
        fewer = max(fewer, runs_to_refute(test.delta, _USUAL_ALPHA / test.events))
        support += f" ({fewer:,} with --alpha {_USUAL_ALPHA})"
    refutation = (
        f"refuting is out of reach: it takes {reach['runs_to_refute']:,} runs, all crossing"
    )
    if hits := reach["violations_to_refute"]:
        refutation = f"the bound would be refuted if {hits:,} of the {test.runs:,} crossed it"
    shown = f"they show only that the chance of crossing is at most {trial.test.upper:.3g}"
    return [support, refutation, *[shown] * (trial.test.upper < 0.999)]


def _factor(factor: float | None) -> str:
    return "none would pass on these runs" if factor is None else f"{factor:g}"


def _runs(labels: list[int | str]) -> str:
    return listed([repr(label) for label in labels], 10)
