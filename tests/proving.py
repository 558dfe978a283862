"""The papers' proofs, run with no sampled test or witness, as shipped and after a change."""

import inspect
from copy import copy
from dataclasses import replace
from functools import cache
from types import SimpleNamespace

from tailaudit import Proof
from tailaudit.audit.claim import Context
from tailaudit.audit.evidence import TailTest
from tailaudit.audit.judge import judge
from tailaudit.base.settings import Settings
from tailaudit.certified import ProfileProof
from tailaudit.checks.bounds.claims import sampled_check, with_readings
from tailaudit.checks.proved.kernel import NotProvedError
from tailaudit.checks.proved.vocabulary import typed
from tailaudit.framework import shipped_process
from tailaudit.papers.chou2022.bandit import profile as bandit_profile
from tailaudit.papers.chou2022.bandit.claims import sharper as bandit
from tailaudit.papers.chou2022.bandit.claims import theorem_e2, theorem_e3
from tailaudit.papers.chou2022.oja import profile as oja_profile
from tailaudit.papers.chou2022.oja.claims import sharper as oja
from tailaudit.papers.chou2022.oja.claims import theorem_d2
from tailaudit.papers.chou2022.sgd import profile as sgd_profile
from tailaudit.papers.chou2022.sgd.claims import sharper as sgd
from tailaudit.papers.chou2022.sgd.claims import theorem_last, theorem_uniform
from tailaudit.papers.zhang2016.kernel_pca import profile as kpca_profile
from tailaudit.papers.zhang2016.kernel_pca.claims import sharper as kpca
from tailaudit.papers.zhang2016.kernel_pca.claims import theorem_1
from tailaudit.papers.zhang2016.kernel_pca.setting import small_instances, study

QUICK = Settings(scale="quick")
_MODULES = sgd, theorem_last, theorem_uniform, oja, theorem_d2, bandit, theorem_e2, theorem_e3, kpca
_PROFILES = {
    "sgd": sgd_profile,
    "oja": oja_profile,
    "bandit": bandit_profile,
    "kernel-pca": kpca_profile,
}
# The comparisons of shipped models with shipped dynamics, and what each shipped argument derived.
_COMPARED, _ARGUED = {}, {}


def to_prove(claim):
    """The claim as repaired, if it has a repair, with its `Proof` and nothing else."""
    printed, of_repair = claim.proofs
    if repair := claim.repair:
        claim = replace(claim, says=repair.applied_to(claim.says), about=repair.about)
    (proof,) = (check for check in of_repair or printed if isinstance(check, Proof))
    return replace(claim, proof=proof, repair=None, witness=None, also=())


CLAIMS = {claim.id: to_prove(claim) for module in _MODULES for claim in module.CLAIMS}
# The digits take ten seconds to build, and the model then leaves them out as too large.
CLAIMS["kpca-theorem-1"] = replace(to_prove(theorem_1.THEOREM), about=study(small_instances))


def edited(module, old, new):
    """The module as it would be after this edit of its source."""
    source, names = inspect.getsource(module), {"__package__": module.__package__}
    assert source.count(old) == 1
    names["__name__"] = module.__name__
    exec(source.replace(old, new), names)
    return SimpleNamespace(**names)


def with_proof(name, **changes):
    """A claim whose proof has another `model` or `argument`."""
    proof = copy(CLAIMS[name].proof)
    vars(proof).update(changes)
    return replace(CLAIMS[name], proof=proof)


def judged(claim, beneath=None, *, same_step=False):
    """By its proof alone. With `same_step`, neither the model nor the simulation has changed."""
    if beneath is None:
        beneath = {name: shipped(name) for name in claim.proof.uses}
    claim = with_readings(claim)
    claim = replace(claim, printed=replace(claim.printed, checks=[_proof(claim)]))
    return judge(claim, Context(QUICK, {}, beneath, _COMPARED if same_step else {}))


def _proof(claim):
    return next(check for check in claim.checks if isinstance(check, Proof))


def _noting(name, argument):
    def noted(rules):
        _ARGUED[name] = rules, (theorems := argument(rules))
        return theorems

    return noted


@cache
def shipped(name):
    """The result of an unchanged claim. Ask for it before patching anything."""
    argument = _noting(name, CLAIMS[name].proof.argument)
    return judged(with_proof(name, argument=argument), same_step=True)


def derivation(result):
    (found,) = result.printed.evidence
    return found


def require_confirmed(name):
    assert shipped(name).printed.verdict == "confirmed", derivation(shipped(name)).description


def follows(name, **changes):
    """Whether a changed bound follows from what the shipped argument derived."""
    assert "given" not in changes  # The argument would have to run again.
    require_confirmed(name)
    (rules, theorems), says = _ARGUED[name], replace(CLAIMS[name].says, **changes)
    claim = replace(with_proof(name, argument=lambda _: theorems), says=says)
    try:
        return bool(_proof(with_readings(claim)).concluded(rules))
    except NotProvedError:
        return False


def formula_with(name, old, new):
    assert CLAIMS[name].says.formula.count(old) == 1
    return CLAIMS[name].says.formula.replace(old, new)


def sampled_runs(name, share, experiment):
    """The test at delta = 0.1 of this share of a claim's bound."""
    says = replace(CLAIMS[name].says, formula=f"{share}*({CLAIMS[name].says.formula})")
    check = sampled_check(with_readings(replace(CLAIMS[name], says=says)))
    return check.replay(TailTest.model_construct(experiment=experiment, delta=0.1), QUICK)


@cache
def shipped_profile(dynamic):
    """A shipped process's `ProfileProof`, and its derivation."""
    checks = _PROFILES[dynamic].checks(shipped_process(dynamic))
    (proof,) = (check for check in checks if isinstance(check, ProfileProof))
    proof.argument = _noting(dynamic, proof.argument)
    return proof, *proof.run(Context(QUICK, {}))


@cache
def _argued_rules(dynamic):
    """The rules after a profile's argument, which decide each unchanged formula only once."""
    return SimpleNamespace(let=lambda _: None, conclude=cache(_ARGUED[dynamic][0].conclude))


def unproved_line(dynamic, field, text):
    """Where a profile's proof stops with `text` for a formula, in which {} is the shipped one."""
    shipped, found = shipped_profile(dynamic)
    assert found.is_proof, found.description
    process = shipped.process
    owner = process if field in type(process).model_fields else process.profile
    changed = owner.model_copy(update={field: text.format(getattr(owner, field))})
    changed = changed if owner is process else process.model_copy(update={"profile": changed})
    proof = ProfileProof(shipped.model, lambda _: _ARGUED[dynamic][1], changed, shipped.keeping)
    try:
        proof.concluded(_argued_rules(dynamic))
    except NotProvedError as error:
        return typed(error.lemma.statement)
    return ""
