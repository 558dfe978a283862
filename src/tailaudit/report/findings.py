"""The findings in a few sentences and two tables, for the report and the README.

They lead with what stands, go on to what needs a real change, and end with the small slips.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from tailaudit.audit.constant import rounded_down
from tailaudit.audit.verdict import ORDINARY_DELTA
from tailaudit.report.blocks import Block, Grid, Heading, Items, Line, Span, strong
from tailaudit.report.standing import ORDINARY, STANDING, Brief
from tailaudit.report.text import section

_EVERY_HORIZON = (
    "A constant that is proved for all T holds at every horizon, on every instance and for every "
    f"{ORDINARY}."
)
_PASSES = (
    "The constant that passes is the least that all the tests accept, with their own instances, "
    "horizons and margins. It proves nothing, and others may need more."
)
_ONE_HORIZON = (
    f"These figures are for δ = {ORDINARY_DELTA} and their row's setting alone, so they are not "
    "constants for the theorems. In that setting the best constant lies between the forced one, "
    "with which a known instance breaks the bound, and the certified one, which is proved."
)


def sources(briefs: Sequence[Brief]) -> dict[str, list[Brief]]:
    """The claims of each paper or study, by its name."""
    found: dict[str, list[Brief]] = {}
    has_papers = any(brief.cited for brief in briefs)
    for brief in briefs:
        if brief.kind != "certificate" or not has_papers:
            found.setdefault(brief.cited or brief.group, []).append(brief)
    return found


def theorem_table(briefs: Sequence[Brief], *, is_whole: bool = True) -> Grid:
    """The papers' theorems. Unless it `is_whole`, it leaves out what each says."""
    theorems = [brief for brief in briefs if brief.kind == "theorem" and brief.cited]
    # A bound with no number in front has the constant 1, which nobody printed.
    tested = [b.passes if b.constant != 1 else None for b in theorems]
    numbers = ["Printed constant", "Proved for all T", "Passes"]
    rows: list[list[Line]] = [
        [
            _mention(b),
            b.title * is_whole,
            b.verdict,
            _number(b.constant if b.constant != 1 else None),
            _number(b.proved, b.proved_given),
            _number(passes),
        ]
        for b, passes in zip(theorems, tested, strict=True)
    ]
    about = [_EVERY_HORIZON] * any(b.proved for b in theorems) + [_PASSES] * any(tested)
    header = ["Theorem", "Says", "Verdict", *numbers]
    return Grid(header, rows, " ".join(about), numbers, wraps=True).without_empty_columns()


def theorem_tables(briefs: Sequence[Brief], level: int) -> Iterator[Block]:
    table = theorem_table(briefs)
    if has_constants := any(name in table.header for name in table.numbers):
        yield from (Heading(level, "The theorems"), table)
    rows: list[list[Line]] = [
        [_mention(b), b.setting, _number(b.forced), _number(b.certified), b.remark]
        for b in briefs
        if b.certified and b.kind == "theorem"
    ]
    if rows:
        header = ["Theorem", "Setting", "Forced", "Certified", "Note"]
        yield Heading(level + has_constants, "The best constant at one horizon")
        yield Grid(header, rows, _ONE_HORIZON, header[2:4], wraps=True).without_empty_columns()


def _number(value: float | None, given: str = "") -> Line:
    return "" if value is None else [f"{value:g}", Span("small", given and f"with {given}")]


def account(briefs: Sequence[Brief], level: int) -> list[Block]:
    """What was found in one paper or study."""
    if not briefs[0].cited:
        return [Items([_own(brief) for brief in briefs])]
    wrong = _wrong(briefs)
    undecided = [brief for brief in briefs if not (brief.is_sound or brief.impact)]
    parts: dict[str, list[Line]] = {
        "What stands": list(_standing(briefs)),
        "What needs a change": [_failure(brief, briefs) for brief in wrong],
        "What is undecided": [
            [_mention(brief), ": ", brief.verdict, ", in the range tried."] for brief in undecided
        ],
        "Small slips": list(_slips(briefs, wrong)),
    }
    sections = (section(level, name, [Items(lines)]) for name, lines in parts.items() if lines)
    return [block for blocks in sections for block in blocks]


def in_short(briefs: Sequence[Brief]) -> Line:
    """What was found in one paper beside its theorems, for a reader who has the errata at hand."""
    wrong, steps = _wrong(briefs), [brief for brief in briefs if brief.kind == "lemma"]
    line: list[Line] = [_steps_standing(steps)]
    if slips := [brief for brief in steps if brief.impact and brief not in wrong]:
        line.append(f" {len(slips)} more need only a small repair, which stands for ")
        line.append(f"{_repaired(slips)}.")
    if wrong:
        line += [" A change is needed in ", *_names(wrong, briefs), "."]
    return line


def _own(brief: Brief) -> Line:
    """A user's own claim, with its counterexample or the first sentence of its summary."""
    why = re.split(r"(?<=[.]) (?=[A-Z])", brief.summary)[0]
    if brief.word == "refuted":
        why = f"Counterexample: {brief.counterexample}"
    return [_mention(brief), ": ", brief.verdict, f". {brief.title.rstrip('.')}. {why}"]


def _wrong(briefs: Sequence[Brief]) -> list[Brief]:
    unsound = (brief for brief in briefs if not brief.is_sound)
    wrong = [b for b in unsound if b.is_gap or (b.impact and b.kind != "lemma")]
    return sorted(wrong, key=lambda b: (b.kind != "theorem", b.repaired in STANDING, b.kind))


def _standing(briefs: Sequence[Brief]) -> Iterator[Line]:
    sound = [brief for brief in briefs if brief.kind == "theorem" and brief.is_sound]
    alike: dict[str, list[Brief]] = {}
    for brief in sorted(sound, key=lambda brief: brief.word != "proved"):
        alike.setdefault(brief.headline, []).append(brief)
    for same in alike.values():
        line = [*_names(same, briefs), ": ", same[0].verdict, "."]
        if given := {claim for b in same for claim in b.given if b.word == "conditional"}:
            used = [other for other in briefs if other.claim in given]
            lemmas = _names(used, briefs) if len(used) == len(given) else ["other claims"]
            line += [" There is no proof here of ", *lemmas, "."]
        yield line
    if (proved := [b for b in sound if b.word == "proved"]) and all(b.proved_by for b in proved):
        yield f"The {_plural('proof', len(proved))} the audit's own."
    yield from _room(sound)
    steps = _steps_standing([brief for brief in briefs if brief.kind == "lemma"])
    if others := [brief for brief in briefs if brief.kind == "statement" and brief.is_sound]:
        yield [steps, " " * bool(steps) + "Also standing: ", *_names(others, briefs), "."]
    elif steps:
        yield steps


def _steps_standing(steps: Sequence[Brief]) -> str:
    if not (standing := sum(brief.printed in STANDING for brief in steps)):
        return ""
    count = f"All {len(steps)}" if standing == len(steps) else f"{standing} of the {len(steps)}"
    subject = f"{count} lemmas and proof steps" if len(steps) > 1 else "Its one lemma"
    return f"{subject} {_verb('stand', standing)} as printed."


def _room(sound: Sequence[Brief]) -> Iterator[Line]:
    """What runs would pass is no constant for a theorem, so a proved one takes its place."""
    if room := [b.constant / b.proved for b in sound if b.constant and b.proved]:
        yield [
            f"The printed {_plural('constant', len(room))} {_span(room)} times what is proved "
            f"here for every T and {ORDINARY}."
        ]
    ratios = (b.constant / b.passes for b in sound if b.constant and b.passes)
    if room := [ratio for ratio in ratios if ratio >= 1.1]:  # Less would be rounded to 1.
        yield [
            "On the instances, horizons and deltas tested, the runs would also pass a bound "
            f"{_span(room)} times smaller. Others may not."
        ]


def _span(factors: Sequence[float]) -> str:
    ends = (f"{rounded_down(end(factors), 2):,.10g}" for end in (min, max))
    return " to ".join(dict.fromkeys(ends))


def _failure(brief: Brief, briefs: Sequence[Brief]) -> Line:
    failure = brief.failure or (brief.counterexample and f"Counterexample: {brief.counterexample}")
    line: list[Line] = [_mention(brief), ": ", brief.verdict, f". {failure}"]
    if brief.repaired in STANDING:
        line.append(f" Repair: {brief.repair}")
    elif any(other.repaired for other in briefs):
        line += [" ", strong("No repair is known to stand.")]
    above = [other for other in briefs if other.kind == "theorem" and brief.claim in other.gaps]
    if above and all(other.word == "proved" for other in above):
        line.append(f" The {_plural('theorem', len(above))} proved another way.")
    elif above and all(other.is_sound for other in above):
        line.append(f" The {_plural('theorem', len(above))} still supported by tests.")
    return line


def _slips(briefs: Sequence[Brief], told: Sequence[Brief]) -> Iterator[Line]:
    theorems = [brief for brief in briefs if brief.kind == "theorem"]
    if corners := [brief for brief in theorems if brief.is_sound and brief.impact]:
        share = _some(len(corners), len(theorems))
        yield [
            f"Read literally, {share} of the theorems' bounds "
            f"{_verb('fail', 1 if share == 'each' else len(corners))} at an edge of the stated "
            f"range, such as δ near 1. A small repair stands for {_repaired(corners)}."
        ]
    if steps := [b for b in briefs if b.kind == "lemma" and b.impact and b not in told]:
        counts = Counter(brief.impact for brief in steps)
        kinds = {"misprint": ("contain", "a misprint"), "corner": ("fail", "only in a corner")}
        tally = " and ".join(
            f"{counts[impact]} {_verb(verb, counts[impact])} {rest}"
            for impact, (verb, rest) in kinds.items()
            if counts[impact]
        )
        yield [f"Of the lemmas and proof steps, {tally}. A repair stands for {_repaired(steps)}."]


def _names(named: Sequence[Brief], among: Sequence[Brief]) -> list[Line]:
    """As in "A, B and C". "A (one)" and "A (two)" become "A" if A has no other part."""
    mentions: dict[str, Span] = {}
    for brief in named:
        whole = brief.label.partition(" (")[0]
        parts = [other for other in among if other.label.partition(" (")[0] == whole]
        is_whole = len(parts) > 1 and all(part in named for part in parts)
        text = whole if is_whole else brief.label
        mentions.setdefault(text, Span("link", text, brief.claim))
    line: list[Line] = []
    for index, mention in enumerate(mentions.values()):
        line += [" and " if index == len(mentions) - 1 else ", "] * (index > 0) + [mention]
    return line


def _mention(brief: Brief) -> Span:
    return Span("link", brief.label, brief.claim)


def _repaired(failed: Sequence[Brief]) -> str:
    return _some(sum(brief.repaired in STANDING for brief in failed), len(failed))


def _some(count: int, total: int) -> str:
    return "each" if count == total else str(count or "none")


def _plural(noun: str, count: int) -> str:
    return f"{noun} is" if count == 1 else f"{noun}s are"


def _verb(verb: str, count: int) -> str:
    return verb if count != 1 else verb + ("es" if verb.endswith("s") else "s")
