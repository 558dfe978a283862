"""The proofs for the bandit and Oja's rule hold, and each fails when it is broken on purpose."""

import ast
import math
import operator
import re
from dataclasses import replace

import numpy as np
import pytest
from proving import (
    CLAIMS,
    derivation,
    follows,
    formula_with,
    judged,
    sampled_runs,
    shipped,
    unproved_line,
)
from transcriptions import algorithm_3, one_stream

from tailaudit.audit.verdict import decide
from tailaudit.checks.bounds.claims import with_readings
from tailaudit.papers.chou2022.bandit.beta import paper_beta
from tailaudit.papers.chou2022.bandit.claims.sharper import SHARPER_ERROR, SHARPER_REGRET
from tailaudit.papers.chou2022.bandit.claims.theorem_e2 import REGRET
from tailaudit.papers.chou2022.bandit.claims.theorem_e3 import ERROR
from tailaudit.papers.chou2022.bandit.dynamic import BanditInstance
from tailaudit.papers.chou2022.bandit.model import OPTIMISTIC
from tailaudit.papers.chou2022.oja.claims import schedule_d32, theorem_d2
from tailaudit.papers.chou2022.oja.claims.sharper import SHARPER_LAST, SHARPER_UNIFORM
from tailaudit.papers.chou2022.oja.claims.theorem_d2 import LAST, UNIFORM
from tailaudit.papers.chou2022.oja.model import OJA_STEP, offset_for


@pytest.mark.parametrize(
    ("name", "old", "new", "is_proved"),
    [
        ("sharper-bandit-error", "3*d", "2*d", False),
        ("sharper-bandit-regret", " + min(d, D)", "", False),
        ("theorem-e.3", "288", "64", True),
        ("theorem-e.3", "288", "63", False),
        ("theorem-e.2", "34", "33", False),  # 2 sqrt(288) = 33.94
        ("sharper-oja-last", "2*", "", False),
        ("theorem-d.2-last", "2000", "143", False),  # 2 t_0 gap^2 / lambda is 144 at delta = 1/e
    ],
)
def test_a_bound_follows_only_down_to_what_its_proof_gives(name, old, new, is_proved):
    assert follows(name, formula=formula_with(name, old, new)) == is_proved


def test_ojas_last_iterate_proof_does_not_cover_all_steps_at_once():
    assert not follows("sharper-oja-last", event="uniform")


def test_theorem_e3_is_not_proved_up_to_the_delta_of_its_witness():
    claim = CLAIMS["theorem-e.3"]
    wider = replace(claim, says=replace(claim.says, given="delta <= 0.991"))
    assert "l >= 1/10 does not follow" in derivation(judged(wider, same_step=True)).description


@pytest.mark.parametrize(
    ("dynamic", "field", "formula", "where"),
    [
        ("bandit", "mean", "eta*logdet", "spent_mean[0]"),
        ("bandit", "variance", "3*eta*Lambda*(logdet + d)", "spent_variance[0]"),
        ("bandit", "proxy", "4*eta*Lambda*logdet", "spent_proxy[0]"),
        ("bandit", "exponent", "0.51/eta", "E(exp("),
        ("oja", "mean", "eta^2*(min(lambda, 1)*cross + m*square)", "E(N) <="),
        ("oja", "limit", "4/eta", "X[t-1] <= gap*"),
    ],
)
def test_an_understated_profile_is_not_proved(dynamic, field, formula, where):
    assert where in unproved_line(dynamic, field, formula)


def test_theorem_d2_has_one_learning_rate_for_all_steps():
    statement = with_readings(theorem_d2.CLAIMS[0]).printed.statement
    assert "there is a learning rate with which, for every $t >= 1$, $Pr" in statement


def test_a_repair_states_its_own_hypotheses():
    claim = with_readings(schedule_d32.CLAIMS[0])
    assert "100000" in claim.repaired.statement and "100000" not in claim.printed.statement


MEANINGS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: np.dot,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.Eq: lambda a, b: np.allclose(a, b, rtol=1e-9, atol=1e-9),
    ast.LtE: lambda a, b: a <= b + 1e-9,
    ast.GtE: lambda a, b: a >= b - 1e-9,
    ast.Lt: operator.lt,
    ast.Gt: operator.gt,
    "dot": np.vdot,
    "norm": np.linalg.norm,
}


def unmet(names, outcomes):
    """A model's lines that equally likely outcomes break, read by NumPy. One has no means."""

    def parsed(text):
        return ast.parse(re.sub(r"\blambda\b", "lam", text).replace("^", "**"), mode="eval").body

    def value(node, at):
        match node:
            case ast.Constant(number):
                return number
            case ast.Name(name):
                return at[name] if name in at else value(parsed(names.definitions[name]), at)
            case ast.UnaryOp(ast.USub(), inner):
                return -value(inner, at)
            case ast.BinOp(left, sign, right):
                return MEANINGS[type(sign)](value(left, at), value(right, at))
            case ast.Call(ast.Name("E"), [inner]):
                return np.mean([value(inner, outcome) for outcome in outcomes])
            case ast.Call(ast.Name(name), parts):
                return (MEANINGS.get(name) or getattr(np, name))(*(value(x, at) for x in parts))
        sides = [value(side, at) for side in (node.left, *node.comparators)]
        return all(MEANINGS[type(sign)](*sides[i : i + 2]) for i, sign in enumerate(node.ops))

    lines = [f"{name} == {own}" for name, own in names.definitions.items() if name in outcomes[0]]
    lines += [line for part in names.hypotheses.values() for line in part]
    lines = [line for line in lines if len(outcomes) > 1 or "E(" not in line]
    return [line for line in lines if not all(value(parsed(line), at) for at in outcomes)]


@pytest.mark.parametrize(("n", "k"), [(2, 1), (7, 3)])
def test_ojas_model_holds_for_algorithm_2_itself(n, k):
    rng = np.random.default_rng(n)
    rows = rng.normal(size=(12, n)) * np.geomspace(1, 0.2, n)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    spectrum, basis = np.linalg.eigh(rows.T @ rows / len(rows))
    spectrum, rows = spectrum[::-1], rows @ basis[:, ::-1]
    W, gap = rng.normal(size=(n, k)), spectrum[k - 1] - spectrum[k]
    fixed = {"lam": spectrum[:k].sum(), "gap": gap, "low": spectrum[k], "t": 5, "t_0": 30}

    def tangent(W):
        return W[k:] @ np.linalg.inv(W[:k])

    def outcome(x, eta):
        Y = tangent((np.eye(n) - eta * np.outer(x, x)) @ W)
        state = {"X__start": 1, "Y__before": tangent(W), "Y__now": Y, "X__now": np.sum(Y**2)}
        return fixed | state | {"v": x[:k], "z": x[k:], "Y__start": np.eye(1)}

    names, eta = OJA_STEP.vocabulary(), -1 / (gap * 35)
    assert unmet(names, [outcome(x, eta) for x in rows]) == []
    (broken,) = unmet(names, [outcome(x, -eta) for x in rows])
    assert broken.startswith("Y__now ==")


@pytest.mark.parametrize(("d", "T"), [(1, 40), (3, 100), (16, 5)])
def test_the_bandits_model_holds_along_a_path_of_algorithm_3(d, T):
    rng = np.random.default_rng(d)
    instance = BanditInstance(2 * rng.normal(size=(24, d)), rng.normal(size=d), lam=3.0)
    best = instance.arms[np.argmax(instance.arms @ instance.theta)]
    fixed = {"lam": 3.0, "L": instance.L, "L_star": instance.L_star, "d": d, "I": np.eye(d)}
    fixed |= {"theta_star": instance.theta, "beta": 5.0}

    def outcome(path, t):
        at = {"w": path.w[t - 1], "x": path.x[t - 1], "epsilon": path.eps[t - 1]}
        at["w_best"] = np.linalg.solve(path.V[t - 1], best)
        for suffix, s in (("start", 0), ("before", t - 1), ("now", t)):
            state = {"u": path.u[s], "V": path.V[s], "P": path.V[s] - 3 * np.eye(d), "X": path.X[s]}
            state["regret"] = path.regret[:s].sum()
            at |= {f"{name}__{suffix}": own for name, own in state.items()}
        return fixed | at

    names, path = OPTIMISTIC.vocabulary(), algorithm_3(instance, 5.0, T, one_stream())
    assert [line for t in range(1, T + 1) for line in unmet(names, [outcome(path, t)])] == []
    flipped = algorithm_3(instance, 5.0, 1, one_stream(), "flipped-sign")
    (broken,) = unmet(names, [outcome(flipped, 1)])
    assert broken.startswith("u__now ==")


@pytest.mark.parametrize("d", [1, 2, 1000])
@pytest.mark.parametrize("delta", [0.9, 0.1, 1e-100])
def test_the_bandit_bounds_that_are_sampled_lie_above_the_sharper_ones(d, delta):
    instance, T = BanditInstance(5 * np.eye(d)[:1], np.full(d, 1e-6), lam=0.2), [1, 7, 1e12]
    at = {"t": T, "T": T, "delta": delta, **instance.parameters}
    beta = ERROR.at(**at)
    assert beta == pytest.approx([paper_beta(instance, horizon, delta) for horizon in T])
    assert np.all(SHARPER_ERROR.at(**at) < beta)
    assert np.all(SHARPER_REGRET.at(beta=beta, **at) < REGRET.at(**at))


@pytest.mark.parametrize(("lam", "gap"), [(1, 1), (0.5, 1e-6), (1e-4, 1e-4)])
@pytest.mark.parametrize("ell", [1, 230])
def test_the_oja_bounds_that_are_sampled_lie_above_the_sharper_ones(lam, gap, ell):
    at = {"t": np.geomspace(1, 1e40, 200), "delta": math.exp(-ell), "lambda": lam, "gap": gap}
    at["t_0"] = offset_for(lam, gap, ell)
    assert np.all(SHARPER_LAST.at(**at) < LAST.at(**at))
    assert np.all(SHARPER_UNIFORM.at(**at) < UNIFORM.at(**at))


@pytest.mark.parametrize(
    ("name", "experiment"),
    [("sharper-bandit-error", "sharper-bandit-line"), ("sharper-oja-last", "sharper-oja-plane")],
)
@pytest.mark.parametrize(("share", "verdict"), [(1, "confirmed"), (1 / 4, "refuted")])
def test_sampled_runs_overrule_a_proof(name, experiment, share, verdict):
    assert decide([derivation(shipped(name)), sampled_runs(name, share, experiment)]) == verdict
