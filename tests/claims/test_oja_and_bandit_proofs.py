"""The proofs for the bandit and Oja's rule hold, and each fails when it is broken on purpose."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import sympy
from transcriptions import algorithm_3, one_stream

from tailaudit.audit.claim import Context
from tailaudit.audit.evidence import TailTest
from tailaudit.audit.verdict import decide
from tailaudit.base.settings import Settings
from tailaudit.checks.bounds.claims import sampled_check, with_readings
from tailaudit.framework import shipped_process
from tailaudit.papers.chou2022.bandit.beta import paper_beta
from tailaudit.papers.chou2022.bandit.claims import sharper as bandit_claims
from tailaudit.papers.chou2022.bandit.claims.sharper import SHARPER_ERROR, SHARPER_REGRET
from tailaudit.papers.chou2022.bandit.claims.theorem_e2 import REGRET
from tailaudit.papers.chou2022.bandit.claims.theorem_e3 import ERROR
from tailaudit.papers.chou2022.bandit.dynamic import BanditInstance
from tailaudit.papers.chou2022.bandit.proofs import one_round
from tailaudit.papers.chou2022.bandit.proofs import theorems as bandit
from tailaudit.papers.chou2022.deduction import Known, Linear, Proof, square
from tailaudit.papers.chou2022.oja.claims import schedule_d32, theorem_d2
from tailaudit.papers.chou2022.oja.claims import sharper as oja_claims
from tailaudit.papers.chou2022.oja.claims.sharper import SHARPER_LAST, SHARPER_UNIFORM
from tailaudit.papers.chou2022.oja.claims.theorem_d2 import LAST, UNIFORM
from tailaudit.papers.chou2022.oja.proofs import one_step
from tailaudit.papers.chou2022.oja.proofs import theorems as oja
from tailaudit.proofs.polynomials import rises_from_zero

PROFILE_STEPS = {"bandit": one_round.profile_steps, "oja": one_step.profile_steps}


def edited(bound, old, new):
    assert old in bound.formula
    return replace(bound, formula=bound.formula.replace(old, new, 1))


def e3_steps(constant, largest_delta="0.9"):
    return bandit.theorem_e3_steps(edited(ERROR, "288", constant), SHARPER_ERROR, largest_delta)


def e2_steps(constant):
    claimed = edited(REGRET, "34", constant)
    return bandit.theorem_e2_steps(claimed, SHARPER_ERROR, SHARPER_REGRET, 288, "0.9")


def failed(steps):
    assert steps
    return " | ".join(text for text, holds in steps.items() if not holds)


def test_a_link_must_follow_from_what_it_cites():
    x, y = sympy.symbols("x y", real=True)
    size = sympy.Symbol("size", nonnegative=True)
    proof, mean = Proof(), Linear("E", [x])
    proof.show("means", 2 * x * y, x**2 + y**2, square(x - y))
    proof.show("variance", mean(x) ** 2, mean(x**2), mean(square(x - mean(x))))
    proof.show("scaled", size * x, size, Known(x, 1) * size)
    proof.show("too strong", 3 * x * y, x**2 + y**2, square(x - y))
    proof.show("unsigned factor", x * y, y, Known(x, 1) * y)
    proof.show("unsigned product", x**2, 1, Known(x, 1) * Known(x, 1))
    proof.show("mean of a square", mean(x**2), mean(x) ** 2)
    proof.show("one false link", 1, 0)
    proof.show("one false link", 0, 1)
    assert [text for text, holds in proof.steps.items() if holds] == ["means", "variance", "scaled"]


@pytest.mark.parametrize(("edge", "holds"), [("1/8", True), ("1/5", False)])
def test_calculus_covers_its_range_and_no_more(edge, holds):
    assert (math.exp(0.2) > 1.2 + 8 * 0.04 / 15) and (math.exp(1 / 8) < 9 / 8 + 1 / 120)
    x = sympy.Symbol("x", real=True)
    over = sympy.Rational(edge) - sympy.Symbol("less", nonnegative=True)
    assert rises_from_zero((1 + x + 8 * x**2 / 15) * sympy.exp(-x) - 1, x, over) == holds


@pytest.mark.parametrize(
    "steps",
    [
        partial(bandit.radius_steps, SHARPER_ERROR),
        partial(bandit.regret_steps, SHARPER_REGRET, SHARPER_ERROR),
        partial(e3_steps, "64"),
        partial(e2_steps, "34"),
        partial(one_round.profile_steps, shipped_process("bandit")),
        partial(oja.last_steps, SHARPER_LAST, SHARPER_UNIFORM),
        partial(oja.uniform_steps, SHARPER_UNIFORM),
        partial(oja.theorem_last_steps, edited(LAST, "2000", "144"), SHARPER_LAST),
        partial(oja.theorem_uniform_steps, UNIFORM, SHARPER_UNIFORM),
        partial(one_step.profile_steps, shipped_process("oja")),
    ],
)
def test_every_step_holds(steps):
    assert not failed(steps())


@pytest.mark.parametrize(
    ("steps", "where"),
    [
        (partial(bandit.radius_steps, edited(SHARPER_ERROR, "2*((", "2*(0*(")), "Ville"),
        (partial(bandit.radius_steps, edited(SHARPER_ERROR, "3*d", "2*d")), "Ville"),
        (partial(bandit.radius_steps, edited(SHARPER_ERROR, "2*log(1/", "log(1/")), "Ville"),
        (partial(bandit.radius_steps, edited(SHARPER_ERROR, "L_star**2", "0")), "Ville"),
        (
            partial(bandit.regret_steps, edited(SHARPER_REGRET, "min", "0*min"), SHARPER_ERROR),
            "add up",
        ),
        (partial(e3_steps, "63"), "within the multiple"),
        (partial(e3_steps, "288", "0.991"), "0.991"),
        (partial(e2_steps, "33"), "sharper regret bound"),
        (partial(oja.last_steps, SHARPER_LAST, SHARPER_UNIFORM, scale=20), "log E Z_t"),
        (partial(oja.last_steps, edited(SHARPER_LAST, "2*", ""), SHARPER_UNIFORM), "Z_t >"),
        (partial(oja.uniform_steps, SHARPER_LAST), "M_t >"),
        (partial(oja.uniform_steps, edited(SHARPER_UNIFORM, "2*", "4*")), "at most 2"),
        (partial(oja.theorem_last_steps, edited(LAST, "2000", "143"), SHARPER_LAST), "within"),
        (
            partial(oja.theorem_uniform_steps, edited(UNIFORM, "1500", "700"), SHARPER_UNIFORM),
            "within",
        ),
    ],
)
def test_a_broken_theorem_fails_at_the_step_that_it_breaks(steps, where):
    assert where in failed(steps())


@pytest.mark.parametrize(
    ("dynamic", "field", "formula", "where"),
    [
        ("bandit", "mean", "eta*logdet", "means"),
        ("bandit", "variance", "3*eta*Lambda*(logdet + d)", "variances"),
        ("bandit", "proxy", "4*eta*Lambda*logdet", "proxies"),
        ("bandit", "difference", "sqrt(3*eta*Lambda)", "difference"),
        ("bandit", "exponent", "0.51/eta", "Hoeffding"),
        ("bandit", "initial", "lambda*L_star^2/2", "initial"),
        ("oja", "mean", "eta^2*m*square", "mean"),
        ("oja", "mean", "eta^2*(min(lambda, 1)*cross + m*square)", "mean"),
        ("oja", "variance", "4*eta^2*(1 + Lambda)^2*m*Lambda", "deviations"),
        ("oja", "difference", "2*eta*sqrt(Lambda) + rest", "difference"),
        ("oja", "limit", "4/eta", "limit"),
        ("oja", "contraction", "1 - 2.01/(t + offset)", "H_t"),
    ],
)
def test_an_understated_profile_is_not_proved(dynamic, field, formula, where):
    process, change = shipped_process(dynamic), {field: formula}
    if hasattr(process.profile, field):
        change = {"profile": process.profile.model_copy(update=change)}
    assert where in failed(PROFILE_STEPS[dynamic](process.model_copy(update=change)))


def test_theorem_d2_has_one_learning_rate_for_all_steps():
    statement = with_readings(theorem_d2.CLAIMS[0]).printed.statement
    assert "there is a learning rate with which, for every $t >= 1$, $Pr" in statement


def test_a_repair_states_its_own_hypotheses():
    claim = with_readings(schedule_d32.CLAIMS[0])
    assert "100000" in claim.repaired.statement and "100000" not in claim.printed.statement


def slacks(proof, values):
    """Each premise's slack, with its symbols looked up by name."""
    for premise in proof.premises:
        slack = sympy.sympify(premise.high - premise.low)
        yield premise, evaluate(slack, values)


def evaluate(expression, values):
    symbols = list(expression.free_symbols)
    return sympy.lambdify(symbols, expression)(*(values[symbol.name] for symbol in symbols))


@pytest.mark.parametrize(("n", "k"), [(2, 1), (7, 3)])
def test_the_premises_of_ojas_step_hold_for_the_algorithm_itself(n, k):
    rng, eta, cap = np.random.default_rng(n), 0.3, 3.0
    x = rng.normal(size=(12, n)) * np.geomspace(1, 0.2, n)
    x /= np.linalg.norm(x, axis=1, keepdims=True)
    spectrum, basis = np.linalg.eigh(x.T @ x / len(x))
    spectrum, x = spectrum[::-1], x @ basis[:, ::-1]
    Y = rng.normal(size=(n - k, k))
    Y *= 1.7 / np.linalg.norm(Y)
    W = np.vstack([np.eye(k), Y])
    moved = W + eta * x[:, :, None] * (x @ W)[:, None]
    after = np.sum((moved[:, k:] @ np.linalg.inv(moved[:, :k])) ** 2, axis=(1, 2))
    v, z = x[:, :k], x[:, k:]
    vectors = {"v": v, "z": z, "A": x @ W, "r": z - v @ Y.T, "Yv": v @ Y.T, "Yz": z @ Y}
    at = {name: np.linalg.norm(vector, axis=1) for name, vector in vectors.items()}
    a, q = np.sum(x @ W * v, axis=1), np.sum(vectors["r"] @ Y * (x @ W), axis=1)
    g = 1 / (1 + eta * a)
    at |= {"Y": 1.7, "a": a, "q": q, "g": g, "change": after - 1.7**2}
    at["S"] = eta**2 * (2 * g * np.abs(a * q) + (g * at["A"] * at["r"]) ** 2)
    at |= {"eta": eta, "lam": spectrum[:k].sum(), "gap": spectrum[k - 1] - spectrum[k]}
    at |= {"cap": cap, "rho": 1 / (1 - eta * cap / 4)}
    step = one_step.Step(*sympy.symbols("eta lam gap cap rho", positive=True))
    at |= {mean.name: np.mean(evaluate(term, at)) for mean, term in step.E.terms.items()}
    assert len(step.premises) > 10
    assert [premise for premise, slack in slacks(step, at) if np.min(slack) < -1e-12] == []


@pytest.mark.parametrize(("d", "T"), [(1, 40), (3, 200), (16, 5)])
def test_the_premises_of_the_bandits_round_hold_along_a_path(d, T):
    rng = np.random.default_rng(d)
    instance = BanditInstance(2 * rng.normal(size=(24, d)), rng.normal(size=d), lam=3.0)
    path = algorithm_3(instance, 5.0, T, one_stream())
    at = {"lambda": 3.0, "L": instance.L, "L_star": instance.L_star, "d": d, "t": T}
    at |= {"D": d * math.log1p(T / d), "s": instance.eta * path.q, "eps": path.eps}
    at |= {"X_0": path.X[0], "reach": np.sum(path.w**2, axis=1)}
    proof = one_round.Round()
    proof.sums()
    at |= {total.name: np.sum(evaluate(term, at)) for total, term in proof.total.terms.items()}
    assert len(proof.premises) > 5
    assert [premise for premise, slack in slacks(proof, at) if np.min(slack) < -1e-9] == []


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
    at["t_0"] = oja.offset_for(lam, gap, ell)
    assert np.all(SHARPER_LAST.at(**at) < LAST.at(**at))
    assert np.all(SHARPER_UNIFORM.at(**at) < UNIFORM.at(**at))


@pytest.mark.parametrize(
    ("module", "experiment"),
    [(bandit_claims, "sharper-bandit-line"), (oja_claims, "sharper-oja-plane")],
)
@pytest.mark.parametrize(("share", "verdict"), [(1, "confirmed"), (1 / 4, "refuted")])
def test_sampled_runs_overrule_a_proof(module, experiment, share, verdict):
    claim, settings = module.CLAIMS[0], Settings(scale="quick")
    scaled = replace(claim.says, formula=f"{share}*({claim.says.formula})")
    sampled = sampled_check(with_readings(replace(claim, says=scaled)))
    accepted = replace(claim.proof, steps=lambda: {"a step that code accepts": True}, uses=())
    runs = sampled.replay(TailTest.model_construct(experiment=experiment, delta=0.1), settings)
    assert decide([*accepted.run(Context(settings, {})), runs]) == verdict
