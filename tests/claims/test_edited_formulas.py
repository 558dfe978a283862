"""A theorem's formula stands once in the source, and its proof fails once that text is false."""

from pathlib import Path

import pytest
from proving import CLAIMS, follows

from tailaudit import Bound, papers
from tailaudit.pipeline.catalogue import all_claims


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("theorem-e.3", "288*", "2*"),
        ("theorem-e.3", "L_star^2*lambda", "lambda"),
        ("theorem-e.3", "*log(1/delta)", ""),
        ("theorem-e.3", "log(1 + T/d)", "log(1 + 1/d)"),
        ("theorem-e.2", "34*", "0.1*"),
        ("theorem-e.2", "34*", "-34*"),
        ("theorem-e.2", "2*d*T*", "2*d*"),
        ("sharper-bandit-error", " + 2*log(1/delta)", ""),
        ("sharper-bandit-error", "d*log(1 + t/d)", "log(1 + t/d)"),
        ("sharper-bandit-regret", "2*L*", "-2*L*"),
        ("sharper-bandit-regret", "beta*T", "beta*sqrt(T)"),
        ("theorem-d.2-last", "2000*", "0.001*"),
        ("theorem-d.2-last", "delta)/(gap^2*t)", "delta)/(gap^2*t^2)"),
        ("theorem-d.2-uniform", "1500*lambda", "1500*lambda*gap^2"),
        ("sharper-oja-last", "2*t_0/(t + t_0)", "2*t_0/(t^2 + t_0)"),
        ("sharper-oja-uniform", "log(1 + log(1 + t/t_0))", "0"),
        ("kpca-theorem-1", "8/t*", "8/t^2*"),
        ("kpca-theorem-1", "8 + 6*", "8 + 0*"),
        ("sharper-kernel-pca", "1 + 2*(log(1/delta)) + log", "1 + log(1/delta) + log"),
    ],
)
def test_a_formula_made_false_is_not_proved(name, old, new):
    formula = CLAIMS[name].about.expanded(CLAIMS[name].says.formula)
    assert old in formula
    assert not follows(name, formula=formula.replace(old, new))


def test_each_formula_is_typed_once():
    source = "".join(path.read_text() for path in Path(papers.__file__).parent.rglob("*.py"))
    bounds = {claim.id: claim.says for claim in all_claims() if isinstance(claim.says, Bound)}
    counts = {name: source.count(f'"{bound.formula}"') for name, bound in bounds.items()}
    assert counts == dict.fromkeys(["theorem-e.2", "schedule-d.3.1", "kpca-lemma-3", *counts], 1)
