"""What a claim's `Bound` says, in the names of a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tailaudit.audit.bound import Bound
from tailaudit.audit.claim import Claim
from tailaudit.audit.study import StudyFile
from tailaudit.base.errors import InputError
from tailaudit.base.fingerprint import object_fingerprint
from tailaudit.base.formula import expanded
from tailaudit.checks.bounds.study_bound import StudyBound
from tailaudit.checks.proved.model import Model
from tailaudit.checks.proved.vocabulary import NOW, flat, kind_conditions, read, substitute
from tailaudit.lemmas.lemma import Lemma
from tailaudit.lemmas.problem import Kind


@dataclass(frozen=True)
class Goal:
    """For all fixed values that meet what is `given`, `line` holds at all the steps of `window`,
    but for a chance of `chance`. If it is `strict`, the chance is less than that.
    """

    line: str
    window: tuple[str, ...] = ()
    given: tuple[str, ...] = ()
    chance: str = "0"
    strict: bool = False

    def fingerprint(self, model: Model) -> str:
        """It ties a theorem that is cited to the result that confirms it."""
        return object_fingerprint([repr(self), model.parameters, model.start, model.step])


def goal_of(bound: StudyBound, model: Model) -> Goal:
    """All of it comes from the bound itself, so no proof can be about another statement."""
    said, names = bound.bound, model.vocabulary()
    if callable(said.formula) or said.event == "mean" or bound.constant is None:
        raise InputError("a Proof needs a typed formula with known constants, and no event 'mean'")
    if said.stop or not isinstance(first := said.first_step, int):
        raise InputError("a Proof takes no bound with stop=, or with a formula for first_step")
    if said.quantity + NOW not in names.kinds:
        raise InputError(f"the bound is on {said.quantity}, so the model needs {said.quantity}[t]")
    variables = {*bound.names, *(() if bound.study.experiments else bound.family.names)}
    if hiding := variables & {"e", "pi"} - set(said.constants):
        raise InputError(f"in a proof {min(hiding)} is the constant, so rename that parameter")
    values = {name: repr(value) for name, value in said.constants.items()}
    formula = substitute(flat(bound.study.expanded(said.formula)), values)
    given = [flat(bound.study.expanded(said.given))] * bool(said.given)
    terms = {name: name + NOW for name in read(formula).names if name + NOW in names.kinds}
    named = (read(formula).names - {"t", *terms}).union(*(read(line).names for line in given))
    if loose := sorted(n for n in named if n not in names.kinds or not names.is_fixed(n)):
        raise InputError(f"the bound names {loose[0]}, so the model's parameters must too")

    formula = substitute(formula, terms)
    if bound.meaning == "each":
        formula = substitute(formula, {"T": "t"})
    # An algorithm that is tuned to T has no run of its own that ends at an earlier step.
    is_tuned = model.mentions("T") or any("T" in read(line).names for line in given)
    if bound.only_at_horizon or (bound.meaning == "each" and not is_tuned):
        window, given = ["t == T"], [*given, f"T >= {first}"]
    else:
        window = [f"t >= {first}", *["t <= T"] * ("T" in read(formula).names)]
    is_sure = said.event == "always"
    line = f"{said.quantity}{NOW} {'>=' if bound.is_lower else '<='} {formula}"
    chance = "0" if is_sure else "delta"
    return Goal(line, tuple(window), tuple(given), chance, said.strict and not is_sure)


def parameter_ranges(bound: StudyBound, model: Model, given: Sequence[str]) -> list[Lemma]:
    """That the whole of a searched family meets each condition that the model puts on it."""
    if bound.study.experiments or not (family := bound.family).ranges:
        return []
    names, values = model.vocabulary(), {n: [x] for n, x in family.fixed.items()}
    values |= family.listed | {name: list(ends) for name, ends in family.ranges.items()}
    known = [f"{float(min(values[n]))} <= {n} <= {float(max(values[n]))}" for n in family.numbers]
    known += [f"{name} integer" for name in family.whole] + list(given)
    known += [bound.study.expanded(family.assume)] * isinstance(family.assume, str)
    lines = [*names.hypotheses["parameters"], *names.hypotheses["step"]]
    lines += [
        x for name in family.numbers for x in kind_conditions(name, names.kinds.get(name, Kind()))
    ]
    written = [expanded(line, names.definitions) for line in lines if names.is_fixed(line)]
    named = {line: read(line).names for line in written}
    return [
        Lemma(line, known)
        for line, own in named.items()
        if own & set(family.ranges) and own <= set(family.numbers)
    ]


def stated_by(claim: Claim) -> tuple[Goal, Model]:
    """What a paper's claim says as printed, and the model from which its proof starts."""
    model = getattr(claim.proof, "model", None) if isinstance(claim, Claim) else None
    if not (
        isinstance(model, Model) and isinstance(claim.says, Bound) and claim.id and claim.about
    ):
        raise InputError("a theorem that is cited is a paper's Claim, with a Proof as its proof=")
    bound = StudyBound(StudyFile(Path(claim.id), claim.id, claim.about), claim.id, claim.says)
    return goal_of(bound, model), model
