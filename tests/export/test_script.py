"""A refuted study's script, run where NumPy is the only library, against chances known exactly."""

import math
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

from tailaudit.audit.evidence import DeepTailTest, MeanTest, TailTest
from tailaudit.audit.instances import counterexample
from tailaudit.audit.result import ClaimResult, Judgement
from tailaudit.base.errors import InputError
from tailaudit.base.settings import Settings
from tailaudit.export.estimates import forcing_estimates, judge_estimates, splitting_estimates
from tailaudit.export.script import script_for
from tailaudit.export.stand_ins import PlainStepped, PlainStreams
from tailaudit.export.trial_run import reproduces
from tailaudit.pipeline.studies.load import load_study

IMPORTS = "import numpy as np\nfrom tailaudit import *\n"
WALK = """
class Walk(SteppedDynamic):
    def init(self, runs): return {"S": np.zeros(runs)}
    def step(self, state, streams, t): state["S"] += streams.signs(1)[0]
    def observe(self, state): return {"X": state["S"]}
"""
COINS = """
class Coins(CompiledDynamic):
    observed = ("heads", "tails")
    def __init__(self, p): self.p = p
    def start(self): return {"heads": 0, "tails": 0}
    def step(self, state, draw, t):
        state.heads += draw.uniform() < self.p
        state.tails = t - state.heads
"""


def binomial_tail(n, p, least):
    return sum(math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(least, n + 1))


def sampled(delta, horizon, **more):
    about = {"lower": 1, "is_control": False, "runs": 64, "parameters": None, "event": "last"}
    return TailTest.model_construct(delta=delta, horizon=horizon, **about | more)


def deep(method, delta, horizon, chance):
    about = {"lower": 2 * delta, "estimate": chance, "method": method}
    return DeepTailTest.model_construct(delta=delta, horizon=horizon, **about)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("studies").mkdir()


def script(source, evidence):
    """For the claim "a" of this study, as if an audit had stored this refutation."""
    Path("studies/mine.py").write_text(source)
    evidence = evidence.model_copy(update={"check": "sampled"})
    printed = Judgement.model_construct(statement='a """\nclaim', evidence=[evidence])
    result = ClaimResult.model_construct(
        claim="mine-a",
        printed=printed,
        counterexample=counterexample([evidence]),
        settings=Settings(),
    )
    return script_for(result, load_study(Path("studies/mine.py")))


def run_alone(text):
    """The exit status, the measured mean and the number of estimates, from an empty folder."""
    Path("alone").mkdir()
    Path("alone/a.py").write_text(text)
    blocked = "import sys; sys.modules.update(dict.fromkeys(['tailaudit', 'numba', 'scipy']))"
    code = f"{blocked}; import runpy; runpy.run_path('a.py', run_name='__main__')"
    command = [sys.executable, "-I", "-c", code]
    done = subprocess.run(command, cwd="alone", capture_output=True, text=True)
    assert not done.stderr
    mean, count = re.search(r"measured: (\S+), the mean of ([\d,]+)", done.stdout).groups()
    return done.returncode, float(mean), int(count.replace(",", ""))


def study(dynamic, bound, horizon):
    return f'STUDY = Study(dynamic={dynamic}, horizon={horizon}, claims={{"a": Bound({bound})}})\n'


@pytest.mark.parametrize(
    ("source", "evidence", "chance"),
    [
        pytest.param(  # S_4 > 1, at the stored step and not at the horizon.
            WALK + study("Walk()", '"max(1, log(t)/e, -pi)", event="last"', 50),
            sampled(0.1, 50, step=4),
            5 / 16,
            id="one step",
        ),
        pytest.param(  # S_2 = 2, or else S_4 = 2 after S_2 = 0. S_1 = 1 is a tie.
            WALK + study("Walk()", 'lambda t, delta: 10 * delta + 0 * t, event="uniform"', 4),
            sampled(0.1, 4),
            1 / 4 + 1 / 8,
            id="a function, at all steps",
        ),
        pytest.param(  # S_4 > 1 again.
            WALK + study("Walk()", '"T/4", event="last", given="T >= 4"', 4),
            sampled(0.1, 4),
            5 / 16,
            id="one dynamic, under a condition on the horizon",
        ),
        pytest.param(  # p = 0.5 * 0.1 * 10, and heads > 2 tails means 7 or more of 10.
            COINS
            + "def make(T, delta, share): return Coins(share * delta * T)\n"
            + study(
                "Family(make, share=(0, 1))",
                '"lambda*tails + 0*T", event="last", quantity="heads", constants={"lambda": 2}',
                10,
            ),
            sampled(0.1, 10, parameters={"share": 0.5}),
            binomial_tail(10, 0.5, 7),
            id="a tuned family of compiled steps, under a path's bound",
        ),
    ],
)
def test_a_script_measures_the_chance_that_is_known(source, evidence, chance):
    status, mean, count = run_alone(script(IMPORTS + source, evidence).text)
    assert status == 1
    assert abs(mean - chance) < 5 * math.sqrt(chance * (1 - chance) / count)


def test_a_script_measures_a_mean():
    source = COINS + study("Family(Coins, p=[0.5])", '"p*t/2", event="mean", quantity="heads"', 50)
    about = {"is_control": False, "lower": 2, "constant": 1, "delta": None, "runs": 64}
    found = MeanTest.model_construct(parameters={"p": 0.5}, horizon=50, first_failure=16, **about)
    status, mean, count = run_alone(script(IMPORTS + source, found).text)
    assert status == 1
    assert abs(mean - 8) < 5 * 2 / math.sqrt(count)


def test_a_script_does_not_refute_a_true_bound():
    """Pr[S_4 > 1] = 5/16 is just below this delta."""
    source = IMPORTS + WALK + study("Walk()", '"1", event="last"', 4)
    made = script(source, sampled(0.32, 4, step=4))
    assert run_alone(made.text)[0] == 3
    with pytest.raises(InputError, match="did not refute"):
        reproduces(made.text, [])


@pytest.mark.parametrize("method", ["splitting", "forcing"])
def test_a_failure_that_only_a_deep_test_finds_is_reproduced(method):
    """40 heads in a row have chance 2^-40, and one of 40 draws is below 1e-9 with chance 4e-8."""
    p, most, chance = {"splitting": (0.5, 39, 2.0**-40), "forcing": (1e-9, 0, 4e-8)}[method]
    source = COINS + study(f"Coins({p})", f'"{most}", event="last", quantity="heads"', 40)
    assert run_alone(script(IMPORTS + source, deep(method, chance / 10, 40, chance)).text)[0] == 1


class Sum(PlainStepped):
    def __init__(self, term):
        self.term = term

    def init(self, runs):
        return {"S": np.zeros(runs)}

    def step(self, state, streams, t):
        state["S"] += self.term(streams)


def test_the_deep_estimates_are_unbiased():
    rng, signs = np.random.default_rng(0), Sum(lambda streams: streams.signs(1)[0])

    def above(level):
        return lambda state, t: state["S"] - level

    # By reflection, a walk passes 27 by step 40 as often as it ends at 28 or more, or above 28.
    at_end = binomial_tail(40, 0.5, 34)
    ever = at_end + binomial_tail(40, 0.5, 35)
    found = {
        chance: np.concatenate(
            [splitting_estimates(signs, above(27), first, 40, 12, rng) for _ in range(100)]
        )
        for first, chance in ((40, at_end), (1, ever))
    }
    rare = Sum(lambda streams: streams.uniform() > 1 - 1e-9)
    with np.errstate(divide="ignore"):
        found[4e-8] = forcing_estimates(rare, above(0), 40, 40, 40, 2**15, rng)
    for chance, estimates in found.items():
        error = estimates.std() / math.sqrt(len(estimates))
        assert abs(estimates.mean() - chance) < 4 * error < chance / 3


def test_the_judge_refutes_only_a_mean_above_the_claim():
    rng = np.random.default_rng(0)
    verdicts = [
        judge_estimates(lambda runs, p=p: 1.0 * (rng.random(runs) < p), 0.1, "", 10**5)
        for p in (0.1, 0.11)
    ]
    assert verdicts == [False, True]


def test_signs_are_fair_and_unrelated_beyond_one_draw():
    signs = PlainStreams(np.random.default_rng(0), 10_000).signs(100)
    products = np.vstack([signs, np.ones(10_000)])
    assert np.abs(products @ products.T / 10_000 - np.eye(101)).max() < 5 / 100


def test_helpers_and_data_travel_with_the_script():
    Path("studies/_walk.py").write_text(
        "import numpy as np\nimport tailaudit as ta\n" + WALK.replace("Stepped", "ta.Stepped")
    )
    Path("shared.py").write_text(
        "from numba import njit\n@njit(cache=False)\ndef same(x): return x"
    )
    np.save("studies/level.npy", 1.0)
    source = """\
        from __future__ import annotations
        from pathlib import Path
        import numpy as np
        from shared import same
        from tailaudit import Bound, Study
        from ._walk import Walk
        LEVEL = same(float(np.load(Path(__file__).with_name("level" + ".npy"))))
        if __name__ == "__main__":
            raise SystemExit("the study's own demonstration")
        """
    ending = study("Walk()", 'lambda t, delta: LEVEL, event="last"', 4)
    made = script(textwrap.dedent(source) + ending, sampled(0.1, 4, step=4))
    assert list(map(str, made.holds)) == ["shared.py", "studies/_walk.py", "studies/level.npy"]
    assert run_alone(made.text)[0] == 1
    assert reproduces(made.text, made.own_modules)


def test_a_study_that_needs_another_library_is_named():
    source = f"{IMPORTS}import scipy.special\n{WALK}" + study("Walk()", '"1", event="last"', 4)
    with pytest.raises(InputError, match="needs more than NumPy: it imports scipy"):
        reproduces(script(source, sampled(0.1, 4, step=4)).text, [])
