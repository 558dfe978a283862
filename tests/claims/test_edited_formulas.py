"""A theorem's formula stands once in the source, and its proof fails once that text is false."""

import inspect
from importlib import import_module
from pathlib import Path

import pytest

from tailaudit import Bound, papers
from tailaudit.checks.bounds.claims import with_readings
from tailaudit.checks.exact import Exact
from tailaudit.pipeline.catalogue import all_claims

BANDIT, OJA = "chou2022.bandit.claims", "chou2022.oja.claims"
KERNEL_PCA = "zhang2016.kernel_pca.claims"


def edited_claim(module, claim_id, old, new):
    """The claim as its file would give it after this edit."""
    module = import_module(f"{papers.__name__}.{module}")
    source, names = inspect.getsource(module), {"__package__": module.__package__}
    assert source.count(old) == 1
    exec(source.replace(old, new), names)
    return with_readings(next(claim for claim in names["CLAIMS"] if claim.id == claim_id))


@pytest.mark.parametrize(
    ("module", "claim_id", "old", "new"),
    [
        (f"{BANDIT}.theorem_e3", "theorem-e.3", "288*", "2*"),
        (f"{BANDIT}.theorem_e3", "theorem-e.3", "L_star^2*lambda", "lambda"),
        (f"{BANDIT}.theorem_e3", "theorem-e.3", "*log(1/delta)", ""),
        (f"{BANDIT}.theorem_e3", "theorem-e.3", "log(1 + T/d)", "log(1 + 1/d)"),
        (f"{BANDIT}.theorem_e2", "theorem-e.2", "34*", "0.1*"),
        (f"{BANDIT}.theorem_e2", "theorem-e.2", "34*", "-34*"),
        (f"{BANDIT}.theorem_e2", "theorem-e.2", "2*d*T*", "2*d*"),
        (f"{BANDIT}.sharper", "sharper-bandit-error", " + 2*log(1/delta)", ""),
        (f"{BANDIT}.sharper", "sharper-bandit-error", "d*log(1 + t/d)", "log(1 + t/d)"),
        (f"{BANDIT}.sharper", "sharper-bandit-regret", "2*L*", "-2*L*"),
        (f"{BANDIT}.sharper", "sharper-bandit-regret", "beta*T", "beta"),
        (f"{OJA}.theorem_d2", "theorem-d.2-last", "2000*", "0.001*"),
        (f"{OJA}.theorem_d2", "theorem-d.2-last", "delta)/(gap^2*t)", "delta)/(gap^2*t^2)"),
        (f"{OJA}.theorem_d2", "theorem-d.2-uniform", "1500*lambda", "1500*lambda*gap^2"),
        (f"{OJA}.theorem_d2", "theorem-d.2-uniform", " + 2*log(log(t + 1))", ""),
        (f"{OJA}.sharper", "sharper-oja-last", "2*t_0/(t + t_0)", "2*t_0/(t^2 + t_0)"),
        (f"{OJA}.sharper", "sharper-oja-uniform", "log(1 + log(1 + t/t_0))", "0"),
        (f"{KERNEL_PCA}.theorem_1", "kpca-theorem-1", "8/t*", "8/t^2*"),
        (f"{KERNEL_PCA}.theorem_1", "kpca-theorem-1", " + 6*tau", ""),
        (f"{KERNEL_PCA}.sharper", "sharper-kernel-pca", "1 + 2*l + log", "1 + l + log"),
    ],
)
def test_a_formula_made_false_is_not_proved(module, claim_id, old, new):
    claim = edited_claim(module, claim_id, old, new)
    (proof,) = (c for c in claim.checks if isinstance(c, Exact) and c.shows == "statement")
    assert not all(proof.steps().values())


def test_each_formula_is_typed_once():
    source = "".join(path.read_text() for path in Path(papers.__file__).parent.rglob("*.py"))
    bounds = {claim.id: claim.says for claim in all_claims() if isinstance(claim.says, Bound)}
    counts = {name: source.count(f'"{bound.formula}"') for name, bound in bounds.items()}
    assert counts == dict.fromkeys(["theorem-e.2", "schedule-d.3.1", "kpca-lemma-3", *counts], 1)
