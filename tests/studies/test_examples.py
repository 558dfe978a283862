"""The gallery's examples, each at a small size."""

import math
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from judging import results_of
from scipy import special

from tailaudit import Streams, sample
from tailaudit.base.settings import Settings
from tailaudit.checks.verify import verify_result
from tailaudit.pipeline import examples
from tailaudit.pipeline.catalogue import find_claim
from tailaudit.pipeline.studies.load import load_study

ROOT = Path(__file__).parents[2]
SETTINGS = Settings(scale="quick")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("studies").mkdir()


def audit(name, source="", **size):
    """The results by the claims' own names. Every refutation must pass `verify`."""
    size = {"deltas": [0.1], "deep_deltas": []} | size
    smaller = f"\nimport dataclasses\nSTUDY = dataclasses.replace(STUDY, **{size})\n"
    source = source or (ROOT / f"examples/{name}.py").read_text()
    Path(f"studies/{name}.py").write_text(source + smaller)
    results = results_of(f"studies/{name}.py", scale="quick")
    for result in results.values():
        assert all(finding.passed for finding in verify_result(result, find_claim(result.claim)))
    return results


def verdicts(results):
    return {name: result.printed.verdict for name, result in results.items()}


def maker(name):
    return load_study(Path(f"studies/{name}.py")).study.dynamic.make


def test_sgd_needs_a_small_part_of_624():
    results = audit("strongly_convex_sgd", horizon=3000, runs=256)
    assert verdicts(results) == {"uniform": "supported"}
    # Full noise gives t X_t about chi-square(1), whose 0.9-quantile at one step is 2.7.
    least = (2.7 - 1) / math.log(math.log(3000) / 0.1)
    assert least < float(re.search(r"c = (\S+) would pass", results["uniform"].summary)[1]) < 6.24


def test_the_self_normalised_bound_stands_and_its_half_falls():
    results = audit("self_normalised", horizon=60)
    assert verdicts(results) == {"printed": "supported", "halved": "refuted"}

    streams, S, V = Streams.for_runs(0, "sample", 0, 1), np.zeros(2), 3 * np.eye(2)
    for _ in range(40):
        x = np.array([1, 0.5 if S[0] >= 0 else -0.5])
        S, V = S + streams.signs(1)[0, 0] * x, V + np.outer(x, x)
    found = sample(maker("self_normalised")(lam=3.0, tilt=0.5), [40], 1)
    assert found["norm"][0, 0] == pytest.approx(S @ np.linalg.solve(V, S))
    assert found["logdet"][0, 0] == pytest.approx(np.linalg.slogdet(V / 3)[1])


def test_the_stitched_boundary_stands_and_the_fixed_time_one_falls():
    results = audit("stitched_boundary", horizon=2000, deltas=[0.01])
    assert verdicts(results) == {"stitched": "supported", "fixed-time": "refuted"}


def test_the_stitched_boundary_is_what_stitching_gives_for_two_sides():
    """Epoch k has 2^k <= t < 2^(k+1), and each side of it the share 1 / (2 zeta(s) (k + 1)^s)."""
    formula = re.search(r'"(c\*sqrt.*)"', (ROOT / "examples/stitched_boundary.py").read_text())[1]
    s, t = 1.4, np.geomspace(1, 1e15, 200)
    for delta in (0.5, 0.01, 1e-12):
        ell = np.log(2 * special.zeta(s) * np.log2(2 * t) ** s / delta)
        derived = (2**0.25 + 2**-0.25) * np.sqrt(ell / (2 * t))
        stated = eval(formula, {"c": 1.7, "t": t, "delta": delta, "sqrt": np.sqrt, "log": np.log})
        assert np.all(derived <= stated) and np.all(stated < 1.01 * derived)


def test_ucb1_keeps_its_regret_bound():
    assert verdicts(audit("ucb1", horizon=500, runs=2048)) == {"regret": "supported"}

    streams, rewards = Streams.for_runs(0, "sample", 0, 1), [[], []]
    for n in range(300):
        arm = n
        if n >= 2:
            arm = np.argmax([np.mean(r) + math.sqrt(2 * math.log(n) / len(r)) for r in rewards])
        rewards[arm].append(streams.uniform()[0] < [0.4, 0.6][arm])
    regret = sample(maker("ucb1")(K=2, gap=0.2), [300], 1)["regret"][0, 0]
    assert regret == pytest.approx(0.2 * len(rewards[0]))


def adam_breaks_its_bound(rng, T, G, p, alpha, beta1, beta2, lam):
    """Algorithm 1 and Theorem 4.1 again, on other noise, with each hypothesis checked."""
    gamma = beta1**2 / math.sqrt(beta2)
    assert 0 <= beta1 < 1 and 0 <= beta2 < 1 and gamma < 1 and 0 < lam < 1

    def loss(theta, target):
        return (theta - target) ** 2 / 2 if abs(theta - target) < 1 else abs(theta - target) - 0.5

    thetas, gradients, m, v, regret = [0.0], [], 0, 0, 0
    for t in range(1, T + 1):
        theta, (weight, target) = thetas[-1], (G, -10) if rng.random() < p else (1, 10)
        regret += weight * (loss(theta, target) - loss(-10, target))
        gradients.append(g := weight * np.clip(theta - target, -1, 1))
        assert abs(g) <= G
        m = beta1 * lam ** (t - 1) * m + (1 - beta1 * lam ** (t - 1)) * g
        v = beta2 * v + (1 - beta2) * g**2
        m_hat, v_hat = m / (1 - beta1**t), v / (1 - beta2**t)
        thetas.append(theta - alpha / math.sqrt(t) * m_hat / (math.sqrt(v_hat) + 1e-8))
        D, root = np.ptp([*thetas, -10, 10]), math.sqrt(1 - beta2)
        bound = (
            D**2 / (2 * alpha) * math.sqrt(t * v_hat)
            + alpha * (1 + beta1) * G / (root * (1 - gamma) ** 2) * np.linalg.norm(gradients)
            + D**2 * G * root / (2 * alpha * (1 - lam) ** 2)
        ) / (1 - beta1)
        if regret > bound:
            return True
    return False


def test_the_search_finds_an_instance_on_which_adam_breaks_its_bound():
    theorem = (ROOT / "examples/adam/theorem.py").read_text()
    source = re.sub(r"from \.proof .*", "STEPS = []", theorem)
    source += 'STUDY = Study(dynamic=FAMILY, horizon=400, claims={"regret": THEOREM.says})'
    result = audit("adam", source, runs=64)["regret"]
    assert result.printed.verdict == "refuted"
    found, rng = result.counterexample, np.random.default_rng(0)
    assert any(adam_breaks_its_bound(rng, found.T, **found.parameters) for _ in range(10))
    usual = {"alpha": 1, "beta1": 0.9, "beta2": 0.999, "lam": 0.9}
    assert not adam_breaks_its_bound(rng, found.T, **found.parameters | usual)


def test_heavy_tails_break_plain_sgd_and_not_clipped_sgd():
    results = audit("heavy_tails", horizon=100, deep_deltas=[1e-8])
    assert verdicts(results) == {"plain": "refuted", "clipped": "supported"}
    assert "by forcing one draw, at delta = 1e-08" in results["plain"].summary


def test_momentum_and_quantile_tracking_are_proved_from_their_steps():
    results = audit("momentum", horizon=100, runs=4096, deltas=[0.01])
    assert verdicts(results) == {"each": "confirmed", "small": "refuted"}
    assert verdicts(audit("quantile", horizon=100, runs=512)) == {"uniform": "confirmed"}


def test_the_gallery_shows_each_example_that_the_workflow_builds():
    built = re.findall(r'(?m)^    "(\w+)": ', (ROOT / "workflow/rules/examples.smk").read_text())
    page = (ROOT / "docs/gallery.md").read_text()
    assert len(built) == 10
    for name in built:
        assert f"../examples/{name}" in page and f"../figures/gallery/{name}.png" in page
        assert (ROOT / f"figures/gallery/{name}.png").is_file()
    assert "../examples/schedule_free.py" in page


def test_an_example_may_be_a_folder_whose_every_file_counts(tmp_path, monkeypatch):
    monkeypatch.setattr(examples, "_FOLDER", tmp_path)
    (inner := tmp_path / "paper" / "proofs" / "lemma.py").parent.mkdir(parents=True)
    inner.write_text("CLAIMS = []")
    audit = SimpleNamespace(plan_path=tmp_path / "plan.json")
    before = examples.stamp("paper", audit)
    inner.write_text("CLAIMS = [None]")
    assert examples.stamp("paper", audit) != before
