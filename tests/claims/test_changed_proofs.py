"""A change that makes a theorem false or unproved takes `confirmed` away. Only proofs are run."""

from dataclasses import replace

import pytest
from proving import (
    CLAIMS,
    derivation,
    edited,
    judged,
    require_confirmed,
    shipped,
    shipped_profile,
    to_prove,
    with_proof,
)

from tailaudit.audit.verdict import decide
from tailaudit.checks.proved import kernel
from tailaudit.papers.chou2022.bandit import dynamic as bandit
from tailaudit.papers.chou2022.bandit.claims import theorem_e2, theorem_e3
from tailaudit.papers.chou2022.oja import dynamic as oja
from tailaudit.papers.chou2022.oja.claims import theorem_d2
from tailaudit.papers.chou2022.oja.model import TUNED
from tailaudit.papers.chou2022.oja.proofs import one_step as oja_step
from tailaudit.papers.chou2022.oja.proofs import theorems as oja_proofs
from tailaudit.papers.chou2022.sgd import dynamic as sgd
from tailaudit.papers.chou2022.sgd import proofs as sgd_proofs
from tailaudit.papers.chou2022.sgd.claims import theorem_last, theorem_uniform
from tailaudit.papers.zhang2016.kernel_pca import scalar
from tailaudit.papers.zhang2016.kernel_pca.claims import sharper as kpca

STOPS, OTHER_STEP = "the proof stops: ", "the simulation takes another step than the proof: "


def why_not_confirmed(result):
    assert decide(result.printed.evidence) == result.printed.verdict == "inconclusive"
    assert not derivation(result).holds
    return derivation(result).description


def require_lacking(theorem, below):
    """The theorem's own steps still hold, but what it cites no longer counts."""
    result = judged(CLAIMS[theorem], {below.claim: below}, same_step=True)
    assert decide(result.printed.evidence) == "inconclusive"
    assert derivation(result).holds and derivation(result).lacking == [below.claim]


@pytest.mark.parametrize("name", CLAIMS)
def test_the_proof_alone_confirms(name):
    require_confirmed(name)


@pytest.mark.parametrize("dynamic", ["sgd", "oja", "bandit", "kernel-pca"])
def test_the_profile_is_proved(dynamic):
    _, found = shipped_profile(dynamic)
    assert found.is_proof, found.description


# The last item is a part of the changed formula, at which the proof must stop.
FORMULAS = {
    "1 for 500": (theorem_last, "theorem-4.1-last", '"500*', '"1*', "<= 1*G^2*log(1/delta)/"),
    "D.2 without log log": (
        theorem_d2,
        "theorem-d.2-uniform",
        " + 2*log(log(t + 1))",
        "",
        "<= 1500*lambda*log(1/delta)/",
    ),
    "E.3 without d": (theorem_e3, "theorem-e.3", "d*lambda/L^2", "lambda/L^2", ", lambda/L^2*log"),
    "E.2 with T^0.49": (theorem_e2, "theorem-e.2", "2*d*T*", "2*d*T^0.98*", "2*d*T^0.98*max"),
    "a lower level": (
        kpca,
        "sharper-kernel-pca",
        "1 + 2*l + log(1 + 2*sqrt(l) + 2*l)",
        "1 + 1.5*l",
        "(1 + 1.5*log(1/delta))",
    ),
    # With the sign oracle t X_t tends to a chi-square variable, whose 90% quantile is 2.7. This
    # bound at delta = 0.1 is above that until t^0.0001 = 425, which is past t = 10^26000.
    "t^1.0001": (theorem_last, "theorem-4.1-last", '^2*t)", e', '^2*t^1.0001)", e', "t^1.0001"),
    # There t X_t comes back to 2 log log t for ever, which passes 1000 log(10) at t = e^(e^1151).
    "4.1 without log log": (
        theorem_uniform,
        "theorem-4.1-uniform",
        " + 2*log(log(t+1))",
        "",
        "<= 1000*G^2*log(1/delta)/",
    ),
}


@pytest.mark.parametrize(
    ("module", "name", "old", "new", "part"), FORMULAS.values(), ids=list(FORMULAS)
)
def test_a_changed_formula_is_not_confirmed(module, name, old, new, part):
    require_confirmed(name)
    (claim,) = (claim for claim in edited(module, old, new).CLAIMS if claim.id == name)
    why = why_not_confirmed(judged(to_prove(claim), same_step=True))
    assert why.startswith(STOPS) and part in why


# The method, an edit of it, the sharper claim, and the model's line that the runs then break.
GAIN = "(-1 if self.ascend else 1)"
STEPS = {
    "Oja times 0.48": (
        (oja, "Harmonic", "rates", "return 1 / (self.gap", "return 0.48 / (self.gap"),
        "sharper-oja-uniform",
        "Y[t] == Y[t-1] - eta*g*outer(r, A)",
    ),
    "kernel PCA with 0.48/t": (
        (scalar, "Scalar", "update", 'state["Z"], 2 / t', 'state["Z"], 0.48 / t'),
        "sharper-kernel-pca",
        "Z[t] == (1 - eta)*Z[t-1] + eta*xi",
    ),
    "SGD's sign": ((sgd, "Sgd", "advance", GAIN, f"-{GAIN}"), "sharper-sgd-last", "dot(y - u[t]"),
    "SGD times 0.48": (
        (sgd, "Sgd", "advance", GAIN, f"0.48 * {GAIN}"),
        "sharper-sgd-last",
        "dot(y - u[t]",
    ),
    "bandit times 0.45": (
        (bandit, "Bandit", "advance", "else 1.0,", "else 0.45,"),
        "sharper-bandit-error",
        "u[t] == u[t-1] + eta*",
    ),
}
CITED_BY = {
    "sharper-oja-uniform": "theorem-d.2-uniform",
    "sharper-kernel-pca": "kpca-theorem-1",
    "sharper-sgd-last": "theorem-4.1-last",
    "sharper-bandit-error": "theorem-e.3",
}


@pytest.mark.parametrize(("edit", "name", "line"), STEPS.values(), ids=list(STEPS))
def test_a_changed_step_is_confirmed_neither_in_a_bound_nor_in_its_theorem(
    monkeypatch, edit, name, line
):
    (module, owner, method, old, new), theorem = edit, CITED_BY[name]
    require_confirmed(name)
    require_confirmed(theorem)
    changed = getattr(getattr(edited(module, old, new), owner), method)
    monkeypatch.setattr(getattr(module, owner), method, changed)
    # The theorem notices by itself, even if the result beneath it is from before the change.
    for result in (judged(CLAIMS[name]), judged(CLAIMS[theorem])):
        why = why_not_confirmed(result)
        assert why.startswith(OTHER_STEP) and line in why


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ('"exp(Z[t])", moment, ', '"exp(Z[t])", ', "E(exp(Z[t])) <= exp(Z[t-1])"),
        ('p.drift("exp(Z[t])", moment, at_first=[positive], keeping="Z")', "moment", "Ville"),
    ],
    ids=["its premise", "its rule"],
)
def test_sgd_is_not_confirmed_without_its_supermartingale(old, new, reason):
    require_confirmed("theorem-4.1-last")
    argument = edited(sgd_proofs, old, new).last_iterate
    result = judged(with_proof("sharper-sgd-last", argument=argument), same_step=True)
    assert why_not_confirmed(result).startswith(STOPS + reason)
    require_lacking("theorem-4.1-last", result)


def test_sgd_is_not_confirmed_without_the_union_over_epochs():
    require_confirmed("sharper-sgd-uniform")
    argument = edited(sgd_proofs, 'p.union(epoch, each, total="delta/(j + 1)")', "each").uniform
    result = judged(with_proof("sharper-sgd-uniform", argument=argument), same_step=True)
    assert why_not_confirmed(result).startswith(f"{STOPS}2^j <= t does not follow")


def test_a_false_premise_in_a_proof_is_not_confirmed(monkeypatch):
    require_confirmed("sharper-oja-uniform")
    geometry = edited(oja_step, "E(q) <= -gap*", "E(q) <= -100*gap*").geometry
    monkeypatch.setattr(oja_proofs, "geometry", geometry)
    why = why_not_confirmed(judged(CLAIMS["sharper-oja-uniform"], same_step=True))
    assert why.startswith(f"{STOPS}E(q) <= -100*gap*X[t-1]")


def test_a_false_premise_in_a_model_is_not_confirmed():
    require_confirmed("sharper-oja-uniform")
    model = replace(TUNED, step=[*TUNED.step, "E(dot(r, Y[t-1]*A)) <= -100*gap*X[t-1]"])
    why = why_not_confirmed(judged(with_proof("sharper-oja-uniform", model=model)))
    assert why.startswith(OTHER_STEP) and "<= -100*gap*X[t-1] fails" in why


def test_nothing_is_confirmed_by_a_false_hoeffding_lemma(monkeypatch):
    require_confirmed("sharper-sgd-last")
    monkeypatch.setattr(kernel, "HOEFFDING", "c^2/8")
    why = why_not_confirmed(judged(CLAIMS["sharper-sgd-last"], same_step=True))
    assert why.startswith(f"{STOPS}cosh(c) <= exp(c^2/8)")


def test_a_theorem_needs_the_result_of_the_very_bound_that_it_cites():
    require_confirmed("theorem-4.1-last")
    claim = CLAIMS["sharper-sgd-last"]
    weaker = replace(claim, says=replace(claim.says, formula=f"1000*{claim.says.formula}"))
    below = judged(weaker, same_step=True)
    assert below.printed.verdict == shipped(claim.id).printed.verdict == "confirmed"
    require_lacking("theorem-4.1-last", below)
