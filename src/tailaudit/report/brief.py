"""A claim's result in a few lines: the answer, and the instance that came closest to it."""

from collections.abc import Iterator

from tailaudit.audit.constant import passing_constant, rounded_down, rounded_up, typed_passing
from tailaudit.audit.evidence import (
    STEPS,
    GrowthTest,
    InequalityTest,
    MeanTest,
    Measurement,
    TailTest,
)
from tailaudit.audit.foundations import proof_of
from tailaudit.audit.instances import finding
from tailaudit.audit.result import ClaimResult, Judgement
from tailaudit.audit.scope import honest_tests, joined, parameters_in_words
from tailaudit.audit.summary import summarise
from tailaudit.audit.verdict import refutes
from tailaudit.report.blocks import Block, Glossary, Items, Paragraph
from tailaudit.report.refutation import witnesses
from tailaudit.report.terminal import terminal
from tailaudit.report.text import event_in_words


def brief(stored: ClaimResult) -> str:
    result = stored.marked()
    answer = Paragraph(f"{result.claim}: {result.headline or result.printed.verdict}.")
    title = Paragraph(f"{result.title} ({result.place}; scale {result.settings.scale})")
    return terminal([answer, title, Paragraph(result.summary), Glossary(list(_details(result)))])


def lemma_brief(stored: ClaimResult) -> str:
    """For a reader who has just typed the lemma: the verdict first, and then why."""
    result = stored.marked()
    blocks: list[Block] = [Paragraph(summarise(result.model_copy(update={"repaired": None}), {}))]
    if proof := proof_of(result.printed):
        offered = (e for e in result.printed.evidence if e.description == STEPS)
        steps = [pair for e in offered if isinstance(e, Measurement) for pair in e.values.items()]
        used = [f"{step}, as a step" for step, state in steps if state == "proved"]
        blocks.append(Items([*used, *proof.steps]))
    if repaired := result.repaired:
        blocks.append(Paragraph(f"A repair that is {repaired.verdict}. {repaired.statement}"))
    return terminal(blocks)


def _details(result: ClaimResult) -> Iterator[tuple[str, str]]:
    best = result.repaired or result.printed
    if hardest := _hardest(best):
        yield "Hardest", hardest
    if result.failure:  # Otherwise the summary quotes the witness.
        yield from (("Witness", found) for found in witnesses(result.printed.evidence)[:1])
    if proof := _proof(best):
        yield "Proof", proof
    if meaning := event_in_words(result.printed):
        yield "Event", f"{result.printed.event}: {meaning}."
    for name, reading in result.readings.items():
        verdict = f"({reading.verdict}) " * bool(result.repaired)
        term = "Stated" if name == "printed" and not result.cited else name.capitalize()
        yield term, verdict + (reading.statement or result.title)


def _hardest(judgement: Judgement) -> str:
    """Nothing where the reading is refuted: its witness is the hardest instance."""
    if judgement.verdict == "refuted":
        return ""
    if found := passing_constant(judgement, ordinary_only=True):
        if forced := found.forced:
            return (
                f"{forced.description}, at delta = {forced.delta:g} and t = {forced.horizon:,}: it "
                f"forces the constant {rounded_down(forced.forced):g}, and {forced.constant:g} is "
                "claimed."
            )
        return _sampled(found.hardest)
    if tails := honest_tests(judgement.evidence):
        return _sampled(
            max(tails, key=lambda test: (test.informative, test.upper / (test.chance or 1)))
        )
    if means := [e for e in judgement.evidence if isinstance(e, MeanTest) and not e.is_control]:
        return f"{finding(max(means, key=lambda test: test.estimate))}."
    for growth in (e for e in judgement.evidence if isinstance(e, GrowthTest) and e.needed):
        row = max(growth.needed, key=lambda row: row.estimate)
        instance = parameters_in_words({**row.parameters, "T": row.horizon})
        return f"{instance}: it needs {growth.constant_name} of about {row.estimate:.3g}."
    tests = [e for e in judgement.evidence if isinstance(e, InequalityTest) and not refutes(e)]
    if tests := [test for test in tests if test.least_slack is not None]:
        test = min(tests, key=lambda test: test.least_slack or 0)
        return f"{test.tightest_case}: the relative slack is {test.least_slack:.3g}."
    return ""


def _sampled(test: TailTest) -> str:
    if not test.smallest_constant:
        return f"{finding(test)}."
    constant = rounded_up(test.smallest_constant)
    if test.smallest_constant <= test.constant:  # The claimed one did pass.
        constant = min(constant, test.constant)
    passes = f"they pass with the constant {typed_passing(test, constant):g}"
    return f"{finding(test)}; {passes}, and {test.as_typed(test.constant):g} is claimed."


def _proof(judgement: Judgement) -> str:
    if judgement.verdict != "confirmed" or not (proof := proof_of(judgement)):
        return ""
    count, uses = len(proof.steps), list(proof.uses)
    how = "for which its own code vouches" if proof.is_vouched else "decided exactly"
    if any(item.kind == "coverage" and item.check == proof.check for item in judgement.evidence):
        return "certificates from the step, each checked apart from its search."
    steps = f"{count} step{'s' * (count > 1)}, {'checked by the rules' if proof.setting else how}"
    return f"{steps}, from {joined(uses)}." if uses else f"{steps}."
