import ast
import json
import math
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from tailaudit.base.storage import write_json
from tailaudit.framework import (
    Certificate,
    ConditionError,
    Process,
    Profile,
    certify,
    certify_dynamic,
    check,
    shipped_process,
)
from tailaudit.proofs import checker, convex_checker

ELL = math.log(20)
SPIKE = "max(0, 1 - abs(t - 31))"


@cache
def sample(name):
    dynamic, route = name.split()
    horizon, event = (60, "last") if route == "convex" else (2000, "uniform")
    return certify(shipped_process(dynamic), horizon, 0.05, event, route=route)


def altered(name, place, change):
    """The certificate's JSON, with `change` applied to the value at a dotted `place`."""
    content = holder = sample(name).model_dump(mode="json")
    *parents, last = (int(key) if key.lstrip("-").isdigit() else key for key in place.split("."))
    for key in parents:
        holder = holder[key]
    holder[last] = change(holder[last])
    return content


@pytest.mark.parametrize("T", [10**3, 10**6])
def test_sgd_last_iterate_constants(T):
    assert certify(shipped_process("sgd"), T, 0.05, route="recipe").bound * T / ELL <= 9
    assert certify(shipped_process("sgd"), T, 0.05, route="exponential").bound * T / ELL <= 3.2


def test_sgd_uniform_is_50_times_below_the_paper_at_every_step():
    t = np.arange(100.0, 10**6 + 1)
    paper = 1000 * (ELL + 2 * np.log(np.log(t + 1))) / t
    assert np.all(50 * certify_dynamic("sgd", 10**6, 0.05, "uniform").bound_at(t) < paper)


@pytest.mark.parametrize(("lam", "gap"), [(0.9, 0.8), (0.5, 3 / 14)])
def test_oja_is_10_times_below_the_paper(lam, gap):
    T, given = 10**7, {"lambda": lam, "gap": gap}
    assert certify_dynamic("oja", T, 0.05, "last", given).bound < 200 * lam * ELL / (gap**2 * T)
    t = np.geomspace(100, T, 10**5).round()
    paper = 1500 * lam * (ELL + 2 * np.log(np.log(t + 1))) / (gap**2 * t)
    assert np.all(10 * certify_dynamic("oja", T, 0.05, "uniform", given).bound_at(t) < paper)


def test_the_bandits_beta_is_its_closed_form():
    given = {"d": 3, "L": 2, "L_star": 0.5, "lambda": 8}
    beta = 8 * 0.25 + 2 * (3 * math.log(1 + 1e6 / 3) + 9 + 2 * ELL)
    assert beta < certify_dynamic("bandit", 10**6, 0.05, "uniform", given).bound < 1.002 * beta


def test_kernel_pca_has_no_log_log():
    early, late = (certify_dynamic("kernel-pca", T, 0.05).bound * T for T in (10**4, 10**12))
    assert late <= early < 13


@pytest.mark.parametrize("part", [checker, convex_checker])
def test_the_checker_imports_none_of_the_search(part):
    tree = ast.parse(Path(part.__file__).read_text())
    modules = {node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
    ours = {module for module in modules if module.startswith("tailaudit")}
    assert ours - {convex_checker.__name__} == {
        "tailaudit.proofs.certificate",
        "tailaudit.proofs.process",
    }


@pytest.mark.parametrize(
    ("name", "place", "change", "cause"),
    [
        ("sgd exponential", "bound", lambda x: 0.99 * x, "above the bound"),
        ("sgd exponential", "delta", lambda x: 0.9 * x, "Ville"),
        ("sgd exponential", "ceilings.200", lambda x: 0.99 * x, "Ville"),
        ("sgd exponential", "proof.log_scale", lambda x: x - 1, "Ville"),
        ("sgd exponential", "horizon", lambda x: x + 1, "start to the horizon"),
        ("sgd exponential", "ceilings", lambda x: x[:-1], "one ceiling each"),
        ("sgd exponential", "steps.5", lambda x: x + 1, "start to the horizon"),
        ("sgd exponential", "initial", lambda x: 0.99 * x, "up to the start"),
        ("sgd exponential", "process.parameters.G", lambda x: 1.01 * x, "up to the start"),
        ("sgd exponential", "process.contraction", lambda x: "1 - 4/t", "H_t > 0"),
        ("sgd exponential", "process.profile.limit", lambda x: "0.5", "no threshold"),
        ("sgd exponential", "process.profile.mean", lambda x: "sqrt(9 - t)", "not finite"),
        ("sgd convex", "bound", lambda x: 0.99 * x, "above delta"),
        ("sgd convex", "bound", lambda x: 0.0, "ceilings of at least"),
        ("sgd convex", "delta", lambda x: 0.98 * x, "above delta"),
        ("sgd convex", "ceilings.30", lambda x: 0.6 * x, "above delta"),
        ("sgd convex", "ceilings.0", lambda x: 0.99, "start lies above"),
        ("sgd convex", "proof.ramp", lambda x: 0.1, "above delta"),
        ("sgd convex", "process.contraction", lambda x: "1 - 3/t", "H_t > 0"),
        ("sgd convex", "process.profile.mean", lambda x: f"{x} + {SPIKE}/20", "above delta"),
        ("sgd convex", "process.profile.mean", lambda x: "Lambda/t^2", "ignores the threshold"),
        ("sgd convex", "process.profile.radius_root", lambda x: f"1.03*{x}", "above delta"),
        ("sgd convex", "process.profile.radius_root", lambda x: "1e300", "floating point|delta"),
        ("sgd convex", "process.profile.centre_slope", lambda x: None, "above delta"),
        ("sgd convex", "process.profile.centre_slope", lambda x: "1/(t - 9)", "not finite"),
        ("sgd convex", "process.profile.limit", lambda x: f"2 - 2*{SPIKE}", "limit at step 31"),
        ("sgd exponential", "proof", lambda x: sample("sgd convex").proof, "block for each step"),
        ("kernel-pca convex", "delta", lambda x: 0.8 * x, "above delta"),
        ("kernel-pca convex", "process.profile.radius_constant", lambda x: f"2*{x}", "above delta"),
        ("bandit exponential", "proof", lambda x: sample("sgd convex").proof, "with a radius"),
        ("bandit exponential", "proof.log_scale", lambda x: x - 0.01, "1 / exponent"),
        ("bandit recipe", "ceilings.0", lambda x: 0.99 * x, "pull-out"),
        ("sgd recipe", "bound", lambda x: 0.999 * x, "above the bound"),
        ("sgd recipe", "delta", lambda x: 0.999 * x, "add up"),
        ("sgd recipe", "ceilings.-9", lambda x: 0.99 * x, "pull-out"),
        ("sgd recipe", "proof.intervals.-1.level", lambda x: 0.99 * x, "improvement"),
        ("sgd recipe", "proof.intervals.-1.delta", lambda x: 0.9 * x, "pull-out"),
        ("sgd recipe", "proof.intervals.-1.inequality", lambda x: "lemma-2.1", "pull-out"),
        ("sgd recipe", "proof.intervals", lambda x: x[:-1], "stop before"),
        ("sgd recipe", "proof.intervals", lambda x: x[::-1], "pull-out|no later block"),
        ("oja recipe", "ceilings.0", lambda x: 0.99, "pull-out condition fails between steps 0"),
        ("oja recipe", "ceilings.0", lambda x: 1e3, "past the profile's limit"),
        ("oja recipe", "ceilings.0", lambda x: None, "past the profile's limit"),
    ],
)
def test_the_checker_rejects_an_altered_proof(name, place, change, cause):
    with pytest.raises(ConditionError, match=cause):
        check(Certificate.model_validate(altered(name, place, change)))


def test_the_checker_sees_one_bad_step_inside_a_block():
    spike = " + max(0, 1 - abs(t - 1501))"
    assert 1501 not in sample("sgd exponential").steps
    content = altered("sgd exponential", "process.profile.mean", lambda mean: mean + spike)
    with pytest.raises(ConditionError, match="between steps 1"):
        check(Certificate.model_validate(content))


@pytest.mark.parametrize("dynamic", ["sgd", "oja", "bandit", "kernel-pca"])
def test_what_certify_writes_verifies(tailaudit, tmp_path, dynamic):
    file = tmp_path / "c.json"
    made = tailaudit("certify", dynamic, "--horizon=300", "--delta=0.1", "--output", file, "--json")
    verified = tailaudit("verify", file, "--json")
    assert made.status == verified.status == 0
    made, verified = json.loads(made.out), json.loads(verified.out)
    assert made["bound"] == verified["bound"] < made["paper"]
    assert (verified["shipped"], verified["standing"]) == (True, "confirmed")


def test_parameters_scale_the_bound(tailaudit):
    arguments = ("certify", "sgd", "--horizon=100", "--delta=0.1", "--json")
    plain, scaled = (
        json.loads(tailaudit(*arguments, *more).out)["bound"]
        for more in ((), ("--instance=gate", "--set", "lambda=0.1"))
    )
    assert scaled == pytest.approx(121 * plain, rel=1e-3)


def test_a_printed_bound_is_rounded_up(tailaudit):
    outcome = tailaudit("certify", "sgd", "--horizon=1", "--delta=0.05", "--set", "lambda=3")
    assert "Pr[X_1 > 0.111112] <= 0.05" in outcome.out  # X_1 = 1/9 can hold surely.


def test_verify_rejects_a_lowered_bound_whatever_its_checksum(tailaudit, tmp_path):
    file = tmp_path / "c.json"
    write_json(file, "certificate", altered("sgd exponential", "bound", lambda x: x / 2))
    outcome = tailaudit("verify", file)
    assert outcome.status == 1
    assert "[FAILS] proof" in outcome.out
    assert "Pr[" not in outcome.out


def test_verify_rejects_an_edit_that_leaves_the_proof_right(tailaudit, tmp_path):
    file = tmp_path / "c.json"
    sample("bandit recipe").write(file)
    file.write_text(file.read_text().replace('"uniform"', '"last"'))
    assert tailaudit("verify", file).status == 1


@pytest.mark.parametrize(("name", "status"), [("sgd", 1), ("SGD", 0)])
def test_a_weakened_profile_does_not_pass_for_sgd(tailaudit, tmp_path, name, status):
    content = shipped_process("sgd").model_dump() | {"name": name}
    content["profile"] = Profile(**content["profile"] | {"proxy_slope": "R2/t^2"})
    certify(Process(**content), 100, 0.05).write(tmp_path / "c.json")
    outcome = tailaudit("verify", tmp_path / "c.json")
    assert outcome.status == status
    assert "[ok] proof" in outcome.out
    assert "confirmed" not in outcome.out and "supported" not in outcome.out
    assert ("differs in: proxy_slope" if status else "not a shipped dynamic") in outcome.out


@pytest.mark.parametrize(
    ("place", "value"),
    [
        ("process.contraction", "__import__('os').getcwd()"),
        ("process.initial", "9**9**9"),
        ("process.name", "sgd\nverified"),
        ("process.parameters", {"t": 1}),
        ("delta", 2),
        ("steps", list(range(20_000))),
        ("proof", {"route": "trust me"}),
    ],
)
def test_an_unreadable_certificate_gets_one_line(tailaudit, tmp_path, place, value):
    write_json(tmp_path / "c.json", "certificate", altered("sgd recipe", place, lambda _: value))
    outcome = tailaudit("verify", tmp_path / "c.json")
    assert (outcome.status, outcome.err.count("\n")) == (2, 1)


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("oja --set offset=0.5", 1, "H_t > 0 fails at step 1"),
        ("oja --set offset=2", 1, "pull-out condition fails after step 0"),
        ("oja --route exponential", 1, "does not apply"),
        ("oja --route convex", 1, "does not apply"),
        ("sgd --route convex --horizon 1e5", 1, "at most 10,000 steps"),
        ("oja --set gap=0.95", 2, "gap <= lambda"),
        ("sgd --set gap=1", 2, "its parameters are G, lambda"),
        ("sgd --set G=-1", 2, "positive"),
        ("sgd --set G", 2, "NAME=VALUE"),
        ("sgd --instance plane", 2, "choose from coin"),
        ("sgd --horizon 1e13", 2, "1e+12"),
        ("sgd --route exponential --plan greedy", 2, "recipe"),
        ("bandit --set d=1.5", 2, "whole number"),
        ("adam", 2, "choose from sgd"),
    ],
)
def test_certify_says_why_it_cannot(tailaudit, arguments, status, cause):
    outcome = tailaudit("certify", "--horizon=1000", "--delta=0.05", *arguments.split())
    assert (outcome.status, outcome.err.count("\n")) == (status, 1)
    assert cause in outcome.err
