"""What `tailaudit check` found, in words."""

from tailaudit.audit.advice import why_undecided
from tailaudit.audit.constant import rounded_down
from tailaudit.audit.scope import deltas_in_words, steps_in_words
from tailaudit.base.prose import plain
from tailaudit.checks.logs.ruling import JudgedRuns, Ruling
from tailaudit.data.table import WARNING, listed
from tailaudit.tails.limits import runs_needed, runs_to_refute

_USUAL_ALPHA = 0.05
_DOUBTS = {
    "not_finite": "hold a NaN or an infinite value, or end in empty cells",
    "cut_short": "end before t = {horizon:,} (--horizon sets an earlier end)",
    "repeated": "have different values at one step",
    "steps_not_logged": "have steps that were not logged",
    "too_close_to_call": "meet the bound to within rounding",
    "range_crosses": "are means whose range, from __MIN to __MAX, holds the bound",
}


def account(ruling: Ruling) -> list[str]:
    """Lines for a person."""
    found, test = ruling.as_json(), ruling.hardest.test
    runs, horizon, uniform = test.runs, test.horizon, test.event == "uniform"
    event = f"X_t > bound for {'some' if uniform else 'each'} t {steps_in_words([test])}"
    if not uniform and test.events == 1:
        event = f"X_T > bound at T = {horizon:,}"
    lines = [f"read {found['read']}"] if found["read"] else []
    lines += [note for note in ruling.notes if note.startswith(WARNING)]
    lines += [
        f"{ruling.verdict}: {_reason(ruling)}",
        _field("bound", " ".join(found["bound"].split())),
        _field("event", event + ", logged steps only" * ruling.logged_only),
        _field("violations", f"{test.violations:,} of {runs:,} ({test.experiment})"),
    ]
    if ruling.distinct_runs and runs > 1:
        lines.append(_field("distinct runs", _distinct(ruling.hardest, ruling.distinct_runs)))
    if found["step"] and found["from"] < horizon:
        lines.append(_field("worst step", f"t = {found['step']:,}"))
    if found["violating_runs"]:
        lines.append(_field("violating runs", _runs(found["violating_runs"])))
    for fault, which in found["doubts"].items():
        what = _DOUBTS[fault].format(horizon=horizon)
        if fault == "steps_not_logged" and uniform and not found["logged_only"]:
            what += " (--logged-only judges just the logged ones)"
        lines.append(_field("not a pass", f"{len(which):,} of the runs {what}: {_runs(which)}"))
    limits = f"{found['lower']:.3g} to {found['upper']:.3g}, each at level {found['alpha']:g}"
    needed = found["runs_needed"]
    caught = "refuted, as it must be" if found["control_refuted"] else "not refuted"
    lines += [
        _field("probability", limits),
        _field(
            "smallest factor", f"{_factor(found['smallest_factor'])}, at this delta and horizon"
        ),
        _field(
            "runs needed", f"about {needed:,}" if needed else "more runs alone would not decide"
        ),
        _field("control", f"{caught}: {found['control']}"),
    ]
    if ruling.verdict == "inconclusive":
        lines += [_field("with so few runs", text) for text in _reach(ruling.hardest)]
    if forced := found["forced"]:
        exact = f"forces the factor {rounded_down(forced['factor']):g} by t = {forced['horizon']:,}"
        lines.append(_field("best adversary", f"{exact}, by an exact computation"))
    if len(found["trials"]) > 1:
        lines += [
            _field(
                judged["source"],
                f"{judged['violations']:,} violations; factor {_factor(judged['smallest_factor'])}"
                + ("" if judged["informative"] else "; not informative"),
            )
            for judged in found["trials"]
        ]
    lines += [_field("not checked", text) for text in found["not_checked"]]
    return lines + [_field("note", text) for text in ruling.notes if not text.startswith(WARNING)]


def _reason(ruling: Ruling) -> str:
    judged = ruling.hardest
    test, delta = judged.test, plain(deltas_in_words([judged.test.delta]))
    match ruling.verdict:
        case "refuted" if ruling.forced and test.lower <= test.delta:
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
            return f"the bound is nowhere below what holds surely{later}"
    if len(broken := ruling.doubts.get("not_finite", ())) >= test.delta * test.runs:
        return (
            f"{len(broken):,} of {test.runs:,} runs may have diverged: they {_DOUBTS['not_finite']}"
        )
    if distinct := judged.without_copies:
        count = distinct.test.runs
        return f"the {test.runs:,} runs are copies of {count:,} distinct run{'s' * (count > 1)}"
    if ruling.doubts and not judged.runs_needed:
        doubtful = test.possible_violations - test.violations
        return f"{doubtful:,} of {test.runs:,} runs may or may not cross the bound"
    if test.upper < test.delta and (judged.runs_needed or 0) > test.runs:
        return (
            "these runs are too few to refute even the control, so the test could not have failed"
        )
    return f"the test {why_undecided(test, [judged.control])}"


def _distinct(judged: JudgedRuns, count: int) -> str:
    if judged.without_copies:
        return (
            f"{count:,}, so the limits hold both with the copies and without them; if the runs are "
            "equal by chance, as those of a short discrete process are, give --allow-copies"
        )
    return f"{count:,}" + ", and equal runs count as independent" * (count < judged.test.runs)


def _reach(judged: JudgedRuns) -> list[str]:
    """What the runs can and cannot decide, if they are too few for support."""
    test, reach = (judged.without_copies or judged).test, judged.reach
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
    shown = f"they show only that the chance of crossing is at most {judged.test.upper:.3g}"
    return [support, refutation, *[shown] * (judged.test.upper < 0.999)]


def _field(name: str, text: str) -> str:
    return f"  {name:<18}{text}"


def _factor(factor: float | None) -> str:
    return "none would pass on these runs" if factor is None else f"{factor:g}"


def _runs(labels: list[int | str]) -> str:
    return listed([repr(label) for label in labels], 10)
