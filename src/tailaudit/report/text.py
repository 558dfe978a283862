"""A claim's result in full, for the terminal, the page and the exported note alike."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tailaudit.audit.advice import undecided, why_undecided
from tailaudit.audit.constant import rounded_down, rounded_up, typed_passing
from tailaudit.audit.evidence import (
    ADVERSARY,
    STEPS,
    Counterexample,
    Coverage,
    Covered,
    DeepTailTest,
    Derivation,
    Evidence,
    ForcedConstant,
    GrowthTest,
    InequalityTest,
    MeanTest,
    Measurement,
    MomentTest,
    PathSearch,
    Search,
    TailTest,
)
from tailaudit.audit.foundations import proof_of
from tailaudit.audit.result import ClaimResult, Judgement
from tailaudit.audit.scope import joined, parameters_in_words
from tailaudit.audit.verdict import (
    ORDINARY_DELTA,
    breaks,
    casts_doubt,
    refutes,
    supports,
    without_controls,
)
from tailaudit.base.prose import literal
from tailaudit.report.blocks import (
    Block,
    Glossary,
    Grid,
    Heading,
    Items,
    Line,
    Paragraph,
    Part,
    Span,
    first_word,
    ids,
    strong,
)
from tailaudit.report.needed_tables import needed_tables
from tailaudit.report.refutation import case_against
from tailaudit.report.terminal import terminal

#: What a judgement's event asks of the bound.
EVENTS = {
    "last": "the chance of crossing the bound is judged at the horizon alone",
    "each": "the chance of crossing the bound is judged at each step on its own",
    "uniform": "the chance of crossing the bound is judged over all steps at once",
    "always": "the bound must hold at every step of every path, so one crossing refutes it",
    "mean": "the bound is on the mean",
}
_AT_STOP = "each run is judged once, where it stops, and one that has not stopped is doubtful"
TAIL_HEADER = (
    "instance",
    "delta",
    "crossed",
    "Pr within",
    "informative t",
    "passes at",
    "rate t",
    "rate log",
    "outcome",
)
_TAIL_KEY = {
    "Pr within": "`Pr within` gives exact confidence limits for the chance of crossing.",
    "passes at": "`passes at` is a constant that the runs support.",
    "rate t": "The rates are fitted exponents of a high quantile in $t$ and in $log(1/delta)$.",
}


def describe(stored: ClaimResult) -> str:
    result = stored.marked()
    heading = f"{result.claim} ({result.place}; scale {result.settings.scale})"
    lead = Paragraph([result.title, ": " * bool(result.headline), result.headline])
    return terminal([Heading(1, heading), lead, *entry(result, level=2)])


def entry(
    result: ClaimResult, level: int, commands: Sequence[tuple[Line, Line]] = ()
) -> Iterator[Block]:
    """All that a marked result says, under headings of this level.

    A refutation opens with its counterexample, and the `commands` that check it. For a claim that
    fails only in a corner, these follow what stands.
    """
    opening: list[Block] = [Paragraph(result.summary)]
    if result.printed.verdict == "refuted":
        case = Part("refutation", [Glossary([*case_against(result), *commands])])
        is_first = first_word(result.headline or "refuted") == "refuted"
        opening.insert(0 if is_first else 1, case)
    yield from opening
    notes = paragraphs(result.notes)
    # A study's note says what it is about.
    about, notes = ([], notes) if result.cited else (notes, [])
    setting = [*map(Paragraph, about), *terms(result.background)]
    yield from section(level, "The setting", setting)
    yield from section(level, "Symbols", terms(result.symbols))
    shown: list[Evidence] = []
    for name, judgement in result.readings.items():
        is_printed = name == "printed"
        impact = result.impact if is_printed and result.cited else None
        verdict = Span("verdict", judgement.verdict, impact or "")
        heading: Line = [result.wording if is_printed else "Repaired", ": ", verdict]
        if not result.repaired and result.headline:  # That has said it all.
            heading = "The statement"
        yield Part("reading", [Heading(level, heading), *reading(judgement, shown, level + 1)])
    if result.rests_on:
        proof = "printed proof" if result.cited else "proof"
        yield Paragraph([f"Its {proof} rests on ", ids(result.rests_on), "."], is_aside=True)
    ours = proof_of(result.printed) or proof_of(result.printed, "ordinary")
    if ours and ours.uses:
        yield Paragraph(["The audit's proof rests on ", ids(ours.uses), "."], is_aside=True)
    yield from section(level, "Notes", [Paragraph(note, is_aside=True) for note in notes])
    yield from section(level, "The instances tried", terms(result.instances))


def section(level: int, heading: str, blocks: Sequence[Block]) -> list[Block]:
    """No heading stands above nothing."""
    return [Heading(level, heading), *blocks] if blocks else []


def paragraphs(notes: Sequence[str]) -> list[str]:
    """One starts after an empty line, and at a line such as "Algorithm: ..."."""
    return [part for note in notes for part in re.split(r"\n\n|\n(?=[A-Z]\w+: )", note)]


def terms(meanings: dict[str, str]) -> list[Block]:
    return [Glossary(list(meanings.items()))] if meanings else []


def reading(judgement: Judgement, shown: list[Evidence], level: int) -> Iterator[Block]:
    """Evidence that is in `shown` already is only referred to. The rest is added to it."""
    yield Paragraph([judgement.statement, Span("display", judgement.latex.strip())])
    meaning = event_in_words(judgement)
    event = meaning and f"The event is `{judgement.event}`: {meaning}. "
    yield Paragraph((event + judgement.tested).strip(), is_aside=True)
    for proof in (e for e in judgement.evidence if isinstance(e, Derivation) and e.setting):
        is_repeated = any(isinstance(e, Derivation) and e.steps == proof.steps for e in shown)
        yield from section(level, "Proof", list(_proof(proof, is_repeated)))
    blocks: list[Block] = []
    listed = [e for e in judgement.evidence if not isinstance(e, TailTest | MeanTest | GrowthTest)]
    if repeated := {f"`{literal(item.check)}`": None for item in listed if item in shown}:
        blocks.append(Paragraph(f"The evidence above from {joined([*repeated])} counts here too."))
    blocks += [_evidence(item) for item in listed if item not in shown]
    shown += listed
    tails = Grid(TAIL_HEADER, tail_rows(judgement)).without_empty_columns()
    title = " ".join(["Sampled runs.", *filter(None, map(_TAIL_KEY.get, tails.header))])
    tables = [replace(tails, title=title), *needed_tables(judgement.evidence)]
    yield Part("evidence", [*blocks, *(t.without_empty_columns() for t in tables if t.rows)])


def event_in_words(judgement: Judgement) -> str:
    """What its event asks of the bound. A one-shot tail bound has no steps to choose among."""
    tests = without_controls(judgement.evidence)
    if any(test.stop for test in tests):
        return _AT_STOP
    if any(test.is_one_shot for test in tests) and judgement.event != "mean":
        return "one crossing refutes the bound" * (judgement.event == "always")
    return EVENTS.get(judgement.event, "")


def _proof(proof: Derivation, is_repeated: bool) -> Iterator[Block]:
    """Its setting ends with the claim's conditions, in which alone two readings may differ."""
    if is_repeated:
        yield Paragraph(
            f"{proof.setting[-1]} The steps above were checked again under these conditions."
        )
        return
    if proof.shows == "ordinary":
        yield Paragraph(f"This is a proof for $delta <= {ORDINARY_DELTA}$ only.")
    yield from map(Paragraph, proof.setting)
    for lead, _, text in (step.partition(": ") for step in proof.steps):
        yield Paragraph([strong(f"{lead}."), " ", text])


def _evidence(item: Evidence) -> Items:
    """Any evidence that no table shows."""
    about, lines, checks = item.description, [], {}
    match item:
        case Counterexample():
            kind = "Witness" + " (does not refute)" * (not item.replay.refutes)
            checks = item.replay.hypotheses
            lines = [f"found: {item.replay.observed}", f"claimed: {item.replay.claimed}"]
        case Derivation():
            used = {f"{claim}, which it uses, is proved": ok for claim, ok in item.uses.items()}
            kind = "Derivation" + " (this code vouches for it)" * item.is_vouched
            checks = used if item.setting else item.steps | used
            lines = [f"lemma: {name}, {state}" for name, state in item.lemmas.items()]
            lines += [f"assumed: {fact}" for fact in item.assumes]
        case Coverage():
            kind, lines = "Certificates", [_covered(row) for row in item.rows]
        case InequalityTest(is_search=True):
            kind, lines = "Search", [f"{item.cases:,} cases tried"]
            if item.least_slack is not None:
                lines.append(
                    f"least relative slack {item.least_slack:.3g}, at {item.tightest_case}"
                )
        case InequalityTest():
            kind, slack = "Test", "none" if item.least_slack is None else f"{item.least_slack:.3g}"
            lines = [
                f"{item.violations} of {item.cases:,} cases fail, at tolerance {item.tolerance:g}",
                f"least relative slack {slack}, at {item.tightest_case}",
                f"control{f' ({item.control})' * bool(item.control)}: "
                f"{'' if item.control_refuted else 'not '}refuted",
            ]
        case DeepTailTest():
            kind = "Deep tail" + " (refutes)" * refutes(item)
            found = "too few runs crossed the bound for an estimate"
            if item.estimate is not None:
                found = f"the bound is crossed with probability about {item.estimate:.2g}"
            limits = f"at least {item.lower:.2g} (rigorous), at most {item.upper:.2g} (approximate)"
            lines = [item.failure or found, *[limits] * (item.lower > 0)]
        case PathSearch():
            kind = "Rare paths" + " (refutes)" * refutes(item)
            lines = [item.crossing or "neither splitting nor forcing one draw crossed the bound"]
        case ForcedConstant():
            kind = f"Forced at $delta$ = {item.delta:g} and t = {item.horizon:,}"
            about = f"{rounded_down(item.forced):g}, by {about}"
        case MomentTest():
            kind = "Test" + " (refutes)" * refutes(item)
            lines = [
                f"{item.draws:,} from each of {item.states} states, up to t = {item.horizon:,}",
                item.violation or f"none breaks the profile, at level {item.alpha:g}",
                f"control: {item.control} is refuted" if item.control else "no control is refuted",
            ]
        case Search() if item.is_searched:
            kind, lines = "Search", [f"{item.tried:,} instances tried, on {item.runs:,} runs each"]
        case Search():
            kind, about = "Instances", about or "one dynamic"
        case Measurement(check=check) if check.startswith(ADVERSARY):
            kind = "Adversary"
        case Measurement() if about == STEPS:
            kind, lines = "Steps", [f"{step}: {state}" for step, state in item.values.items()]
        case Measurement():
            kind = "Measured" + " (disagrees)" * (not item.consistent)
            lines = [f"{name}: {_plain(value)}" for name, value in item.values.items()]
    return Items(lines, [strong(f"{kind}:"), " ", about], list(checks.items()))


def _covered(row: Covered) -> str:
    case = literal(parameters_in_words({**row.parameters, "T": row.horizon, "delta": row.delta}))
    if not row.short:
        return f"{case}: implied"
    factor = f"short by a factor of {rounded_up(row.factor, 4):g}" if row.factor else "no bound"
    return f"{case}: not implied {row.steps}; {factor}"


def tail_rows(judgement: Judgement) -> list[list[str]]:
    """A row under `TAIL_HEADER` for each tail test."""
    return [
        [
            test.description
            + f", T = {test.horizon:,}" * (test.parameters is not None and not test.is_one_shot),
            f"{test.delta:.{10 if test.delta > 0.999 else 3}g}" if test.delta else "",
            _crossed(test),
            _chance(test),
            _informative(test),
            *(
                "" if value is None or test.is_control else f"{value:.3g}"
                for value in (
                    test.smallest_constant
                    and typed_passing(test, rounded_up(test.smallest_constant)),
                    test.rate_in_t,
                    test.rate_in_log_delta,
                )
            ),
            _outcome(test, judgement),
        ]
        for test in judgement.evidence
        if isinstance(test, TailTest)
    ]


def _crossed(test: TailTest) -> str:
    doubtful = f"-{test.possible_violations}" if test.possible_violations > test.violations else ""
    broken = f" ({test.broken_runs} not finite)" if test.broken_runs else ""
    going = f" ({test.unstopped} not stopped)" if test.unstopped else ""
    return f"{test.violations}{doubtful}/{test.runs}{broken}{going}"


def _chance(test: TailTest) -> str:
    if test.is_exact and math.isclose(test.lower, test.upper):
        return f"{test.lower:.4g} (exact)"
    digits = 3 if test.rung else 2
    return f"{test.lower:.{digits}g} to {test.upper:.{digits}g}"


def _informative(test: TailTest) -> str:
    if test.is_one_shot or test.stop:
        return "" if test.informative else "never"
    if test.informative_from is None:
        return "never"
    if test.informative_from > test.horizon:
        return f"from {test.informative_from:,}, not reached"
    return f"{test.informative_from:,} to {test.informative_to or test.horizon:,}"


def _outcome(test: TailTest, judgement: Judgement) -> str:
    if test.is_control:
        return "control: " + ("refuted" if breaks(test) else "NOT refuted")
    has_time = not (test.is_one_shot or test.stop)
    if refutes(test):
        return "refutes" + f" at t = {test.step or 0:,}" * bool(test.step and has_time)
    if supports(test, judgement.evidence):
        return "supports"
    if not test.informative and not casts_doubt(test):
        return "tightness only"
    return f"{undecided(test)}: {why_undecided(test, judgement.evidence)}"


def _plain(value: object) -> str:
    if isinstance(value, dict):
        return "(" + "; ".join(f"{name}: {_plain(item)}" for name, item in value.items()) + ")"
    if isinstance(value, list):
        return ", ".join(map(_plain, value))
    if isinstance(value, float):
        return f"{value:.6g}"
    return value if isinstance(value, str) else json.dumps(value)
