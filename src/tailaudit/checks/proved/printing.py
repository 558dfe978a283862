"""The proof that a reader sees, printed from the theorems that the rules made."""

import ast
import re
from collections.abc import Mapping, Sequence

from tailaudit.audit.scope import joined
from tailaudit.base.prose import literal, plain
from tailaudit.checks.lemmas.wording import marked, values_in_words
from tailaudit.checks.proved.kernel import NotProvedError, Rules, Theorem, chance_of
from tailaudit.checks.proved.model import Model
from tailaudit.checks.proved.vocabulary import flat, stem, typed
from tailaudit.lemmas.given import sorted_out
from tailaudit.lemmas.lemma import Lemma, objection
from tailaudit.lemmas.syntax import free_names

_MARKS = {"lemma": "named lemma", "theorem": "cited result"}


def shown(text: str) -> str:
    """A line or a formula as marked prose, without the brackets that rules put around its parts."""
    # The prefix lets Python read a name such as lambda.
    source = re.sub(r"(?<![\w.])(?!and\b)(?=[A-Za-z_])", "_", text.strip()).replace("^", "**")
    text = re.sub(r"(?<![\w.])_", "", ast.unparse(ast.parse(source)))
    text = re.sub(r" (\*\*?|/) ", r"\1", text).replace(" - 0 - ", " - ")  # A mean of 0 is left out.
    return marked(typed(text))


def worded(message: str) -> str:
    """A message of the kernel, in which lines stand between backticks."""
    return re.sub(r"`([^`]+)`", lambda quoted: shown(quoted[1]), message)


def setting(model: Model, given: Sequence[str]) -> list[str]:
    """Sentences that define every symbol of the model. The last has the claim's conditions."""
    names, lemmas = model.vocabulary(), joined(list(map(name_of, model.lemmas)))
    free = [n for n in names.kinds if "__" not in n and n not in (*names.definitions, "t")]
    known = [shown(n) for n in free if not (names.is_fixed(n) or names.is_random(n))]
    parts = {"For a whole run": model.parameters, "At the start": model.start}
    parts["At each step $t >= 1$"] = model.step
    given_too = f" and {joined(known)}" * bool(known)
    sentences = [
        model.meaning,
        *(f"{lead}: {'; '.join(_in_order(own))}." for lead, own in parts.items() if own),
        f"$E$ is the mean over a step's draw, given the past{given_too}."
        + f" These lines rest on the lemma {lemmas}." * bool(lemmas),
        f"Fix a whole $T$ and $delta$, with {_all(['T >= 1', '0 < delta < 1', *given])}.",
    ]
    return list(filter(None, sentences))


def _in_order(lines: Sequence[str]) -> list[str]:
    """As marked prose: declarations, then each definition after those it uses, then conditions."""
    roles = {line: sorted_out([flat(typed(line))]) for line in lines}
    line_of = {name: line for line, own in roles.items() for name in own.definitions}
    ordered = [line for line, own in roles.items() if own.declared]

    def define(name: str) -> None:
        for used in free_names(roles[line_of[name]].definitions[name].tree):
            if used in line_of:
                define(used)
        ordered.append(line_of[name])

    for name in line_of:
        define(name)
    return [marked(typed(line)) for line in dict.fromkeys([*ordered, *lines])]


def name_of(lemma: Lemma) -> str:
    """What a proof calls a lemma that it cites."""
    return literal(lemma.name) or marked(lemma.statement)


def steps(rules: Rules, ends: Sequence[Theorem], standing: Mapping[str, str]) -> list[str]:
    """Those on which the `ends` rest. Each first defines the names that it brings in."""
    (made, names), needed = rules.record, rested_on(ends)
    listed = [theorem for theorem in made if theorem in needed and theorem.rule != "assume"]
    waiting = [line for each in made if each.rule == "let" for line in each.about["definitions"]]
    found = []
    for number, theorem in enumerate(listed, 1):
        texts = [*theorem.lines, *theorem.assumed, *theorem.about.get("needed", ())]
        texts += [
            chance_of(theorem.risks),
            *filter(None, map(theorem.about.get, ("process", "total"))),
        ]
        used = {stem(name) for text in texts for name in names.sources(text)}
        new = [line for line in waiting if used & _introduces(line)]
        waiting = [line for line in waiting if line not in new]
        lets = f"Let {joined(_in_order(new))}. " if new else ""
        cited = sorted({listed.index(p) + 1 for p in theorem.premises if p in listed})
        source = f" This uses step{'s' * (len(cited) > 1)} {joined(list(map(str, cited)))}." * bool(
            cited
        )
        mark = "textbook fact" if "fact" in theorem.about else _MARKS.get(theorem.rule, "checked")
        found.append(f"Step {number}, {mark}: {lets}{_sentence(theorem, standing)}{source}")
    return found


def rested_on(theorems: Sequence[Theorem]) -> list[Theorem]:
    """These, and their premises all the way down."""
    found = list(theorems)
    for theorem in found:
        found += [premise for premise in dict.fromkeys(theorem.premises) if premise not in found]
    return found


def failure(error: NotProvedError) -> str:
    """Why a rule refused, with values that break its side condition if a search finds some."""
    searched = error.lemma and objection(error.lemma)
    if not (error.lemma and searched and searched.witness):
        return worded(str(error))
    values = literal(typed(plain(values_in_words(error.lemma.problem, searched.witness))))
    return f"{shown(error.lemma.statement)} does not follow from its premises, as at {values}"


def _introduces(line: str) -> set[str]:
    given = sorted_out([line])
    return set(map(stem, [*given.declared, *given.definitions]))


def _all(lines: Sequence[str]) -> str:
    return joined(list(dict.fromkeys(map(shown, lines))))


def _sentence(theorem: Theorem, standing: Mapping[str, str]) -> str:
    about, said = theorem.about, _all(theorem.lines)
    said += f", at every step with {_all(theorem.assumed)}" if theorem.assumed else ""
    if theorem.risks:
        limit = "below" if any(risk.strict for risk in theorem.risks) else "of at most"
        said += ", at every step" * (not theorem.assumed)
        said += f", except with a chance {limit} {shown(chance_of(theorem.risks))}"
    match theorem.rule:
        case "step":
            return f"The setting gives {said}."
        case "show":
            return f"By arithmetic, {said}."
        case "lemma":
            name = name_of(about["lemma"])
            return f"By the lemma {name}, which is {standing[name]}, {said}."
        case "moment":
            reason = about.get("fact") or f"{shown(about['curve'])} up to {shown(about['largest'])}"
            return f"We have {_all(about['needed'])}. So by {reason}, {said}."
        case "induction":
            return f"By induction from the start, {said}."
        case "drift":
            ends = (
                [f"after the first step that breaks {_all(about['cap'])}"] if about["cap"] else []
            )
            ends += [f"when {shown(line)} ends" for line in about["window"]]
            stopped = f", if it is stopped {' or '.join(ends)}" * bool(ends)
            return (
                f"{shown(about['process'])} is a supermartingale that is never negative{stopped}. "
                f"At $t = {about['first']}$ its mean is at most {shown(about['start'])}."
            )
        case "epoch":
            index, inside = shown(about["index"]), _all(theorem.lines)
            return f"Every step lies in an epoch, with {inside} for a whole {index} from 0 on."
        case "union":
            total = f"From any epoch on, the chances add up to at most {shown(about['total'])}"
            return f"{total}. So by {about['fact']}, {said}."
        case "ville":
            return f"By {about['fact']}, {said}."
        case "theorem":
            return f"By {about['claim']}, {said}."
    return f"So {said}, as claimed."
