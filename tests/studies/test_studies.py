"""Users' studies: their verdicts, and one line for each mistake."""

import math
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from judging import results_of
from matplotlib.figure import Figure
from scipy.integrate import quad
from scipy.special import k0
from scipy.stats import binom, gamma, norm
from scipy.stats import t as student

from tailaudit import InputError, sample
from tailaudit.audit.bounds import bounds_path, write_bounds
from tailaudit.audit.claim import Context
from tailaudit.audit.evidence import DeepTailTest
from tailaudit.audit.judge import judge
from tailaudit.audit.result import claim_path
from tailaudit.base.formula import Formula
from tailaudit.base.settings import Settings
from tailaudit.base.storage import in_memory
from tailaudit.base.typeset import latex
from tailaudit.checks.bounds.guard import Guarded
from tailaudit.checks.verify import verify_result
from tailaudit.pipeline.catalogue import own_folders
from tailaudit.pipeline.files import PACKAGE
from tailaudit.pipeline.jobs import Plan
from tailaudit.pipeline.studies.load import load_study
from tailaudit.pipeline.studies.planning import with_studies
from tailaudit.report.claim_figures import figures_of
from tailaudit.simulation.runner import simulate
from tailaudit.simulation.runs import checkpoints
from tailaudit.tails.terms import Terms

TEMPLATE = (PACKAGE / "templates/study.py").read_text()
EXAMPLE = (Path(__file__).parents[2] / "examples/td0.py").read_text()
SETTINGS = Settings()
FILE = Path("studies/mine.py")
BOUND = '"2*log(2/delta)/t"'
GRADIENT = 'gradient = state["w"] + streams.signs(1)[0]'
SHORT = ("horizon=1000", "horizon=100")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def tables():
    """What `judge` computes stays at hand for figures."""
    with in_memory():
        yield


def write(*edits, source=TEMPLATE, path=FILE):
    for old, new in edits:
        assert old in source
        source = source.replace(old, new)
    path.parent.mkdir(exist_ok=True)
    path.write_text(source, "utf-8")


def all_study_claims():
    return [claim for folder in own_folders() for claim, _ in folder.offers("claims", SETTINGS)]


def plan():
    return with_studies(Plan(settings=SETTINGS, jobs={}))


def judged():
    return list(results_of(FILE).values())


def deep_tails(result, method="splitting"):
    return [
        e for e in result.printed.evidence if isinstance(e, DeepTailTest) and e.method == method
    ]


def test_new_writes_a_short_study_and_never_overwrites(tailaudit):
    assert tailaudit("new", "mine").status == 0
    assert len(FILE.read_text().splitlines()) <= 60
    assert "mine-last" in tailaudit("claims").out
    FILE.write_text("my work")
    assert "already exists" in tailaudit("new", "mine").err
    assert FILE.read_text() == "my work"


@pytest.mark.parametrize("name", ["../up", "two words", "", "_hidden", "a.b", "x" * 300])
def test_new_refuses_names_that_make_bad_paths(tailaudit, name):
    outcome = tailaudit("new", name)
    assert outcome.status == 2
    assert "cannot name a study" in outcome.err
    assert not list(Path().iterdir())


def test_the_template_is_supported_and_its_deep_tails_are_binomial():
    write(SHORT)
    (result,) = judged()
    assert result.printed.verdict == "supported"
    assert [test.delta for test in deep_tails(result)] == [1e-4, 1e-8]
    for test in deep_tails(result):
        exact = 2 * binom.sf(50 + math.sqrt(200 * math.log(2 / test.delta)) / 2, 100, 0.5)
        assert test.lower < exact < test.upper < 10 * exact


def test_the_example_has_a_true_and_a_false_claim():
    write(("horizon=1000", "horizon=1000, deep_deltas=[]"), source=EXAMPLE)
    true, false = judged()
    assert (true.printed.verdict, false.printed.verdict) == ("supported", "refuted")
    assert all(f.passed for f in verify_result(false, all_study_claims()[1]))


def test_the_example_has_the_variance_derived_for_it():
    # The errors' mean and half-difference have variances 1/(2t) and 1/(6t), up to O(1/t^2).
    write(source=EXAMPLE)
    dynamic = load_study(FILE).study.dynamic
    dynamic.observe = lambda state: {"X": (state["V"][0] - 1) ** 2}
    scaled = 500 * sample(dynamic, [500], 8192)["X"]
    assert scaled.mean() == pytest.approx(2 / 3, abs=4 * scaled.std() / 8192**0.5 + 0.01)


def test_a_bound_that_fails_only_deep_in_the_tail_is_refuted():
    # t X_t is about chi-square(1), whose quantiles grow like log(1/delta) and not like its root.
    write(SHORT, (BOUND, '"5*sqrt(log(1/delta))/T"'))
    assert 2 * norm.sf(math.sqrt(5 * math.log(1e8) ** 0.5)) > 100 * 1e-8
    (result,) = judged()
    assert result.printed.verdict == "refuted"
    assert "by splitting" in result.summary
    findings = verify_result(result, all_study_claims()[0])
    assert [finding.passed for finding in findings] == [True, True]

    write(SHORT, (BOUND, '"5*sqrt(log(1/delta))/T"'), ("sure=1", "sure=1, deep_deltas=()"))
    assert judged()[0].printed.verdict == "supported"


def test_the_sentence_has_just_the_steps_and_deltas_that_passed():
    write(
        SHORT,
        ("sure=1", "sure=1, deltas=[1e-4, 0.02, 0.1], deep_deltas=[], budget=0"),
        ('"last")', '"uniform")'),
        (BOUND, '"6*log(2/delta)/t"'),
    )
    (result,) = judged()
    assert result.printed.statement.startswith("For delta = 0.02 and 0.1, Pr[for some t from 1 to")
    assert "T = 100," in result.printed.statement
    assert result.printed.latex.endswith(r"T = 100,\quad \delta \in \{0.02, 0.1\}")
    assert result.summary.startswith("Supported at delta = 0.02 and 0.1, up to t = 100,")
    # (1 - 1e-4)^n falls below the next rung's level, 5e-9, at this n.
    assert "At delta = 0.0001 the test has too few runs, 8,192" in result.summary
    assert "should take 191,129 runs or many more" in result.summary


@pytest.mark.parametrize("constant", [2, 20])  # At 20, the bound is vacuous at the deep deltas.
def test_the_constant_that_would_pass_does_pass_when_fed_back(constant):
    write(SHORT, (BOUND, f'"{constant}*log(2/delta)/t"'))
    offered = re.search(r"the constant (\S+) would pass", judged()[0].summary)[1]
    # At t = 100, the chance of 78 heads or 78 tails is still above 1e-8.
    assert 2 * binom.sf(77, 100, 0.5) > 1e-8
    assert 56**2 / 100 / math.log(2e8) < float(offered) < 2
    write(SHORT, (BOUND, f'"{offered}*log(2/delta)/t"'))
    assert judged()[0].printed.verdict == "supported"


def test_a_bound_without_delta_is_judged_at_the_listed_deltas_only():
    # |w_100| > 0.25 has probability 0.012, whatever delta is.
    write(SHORT, (BOUND, '"0.0625 + 0/T"'), ("sure=1", "sure=1, deltas=[0.2]"))
    (result,) = judged()
    assert result.printed.verdict == "supported"
    assert {item.delta for item in result.printed.evidence} == {0.2}


def write_cauchy(formula, *edits):
    """w_t is then a mean of Cauchy numbers, and so is one itself."""
    write(
        ("horizon=1000", "horizon=50"),
        ("streams.signs(1)[0]", "np.tan(np.pi * (streams.uniform() - 0.5))"),
        ("/ t, -1, 1)", "/ t, -1e30, 1e30)"),
        ("direction * gradient", "direction * gradient * t ** (self.direction > 0)"),
        ("sure=1", "deep_deltas=[1e-8]"),
        (BOUND, f'"{formula}*T/T"'),
        *edits,
    )


def test_a_tail_that_one_draw_decides_is_refuted_and_verified():
    write_cauchy("100/delta^1.5")
    exact = 2 / math.pi * math.atan(1e-7)
    (result,) = judged()
    (split,), (forced,) = deep_tails(result), deep_tails(result, "forcing")
    assert split.lower < 1e-8 < forced.lower < exact < forced.upper < 3 * exact
    assert result.summary.startswith(
        "Refuted on mine by forcing one draw, at delta = 1e-08, at t ="
    )
    assert [f.passed for f in verify_result(result, all_study_claims()[0])] == [True, True]

    write_cauchy("100/delta^2")
    assert not verify_result(result, all_study_claims()[0])[0].passed


def test_a_true_heavy_tailed_bound_stands_and_its_constant_answers_to_forcing():
    # The tail beyond c / delta^2 is 2 delta / (pi sqrt(c)), so c = 4 / pi^2 is needed.
    write_cauchy("2/delta^2")
    (result,) = judged()
    assert result.printed.verdict == "supported"
    assert "Forcing one draw to an extreme found no failure at delta = 1e-08" in result.summary
    assert "At delta = 1e-08 splitting collapsed" in result.summary
    assert 4 / math.pi**2 < deep_tails(result, "forcing")[0].smallest_constant < 2


def test_a_forced_run_that_overflows_is_named_and_stops_nothing():
    write_cauchy("2/delta^2", ('state["w"] ** 2}', 'state["w"] ** 2 / (abs(state["w"]) < 1e9)}'))
    (result,) = judged()
    assert result.printed.verdict == "supported"
    assert "heavy tails are untested: a forced run broke" in result.summary


@pytest.mark.parametrize("formula", ["300*log(2/delta)/t^1.5", "300*log(2/delta)/T^1.5"])
def test_room_that_shrinks_is_named_with_the_step_at_which_it_ends(formula):
    write(("sure=1", "sure=1, deltas=[0.1], deep_deltas=[]"), (BOUND, f'"{formula}"'))
    (result,) = judged()
    test, end = result.printed.evidence[0], (300 * math.log(20) / norm.isf(0.05) ** 2) ** 2
    assert result.printed.verdict == "supported"
    assert test.room_shrinks_like == pytest.approx(0.5, abs=0.06)
    assert end / 2 < test.room_ends_at < 2 * end
    assert f"would fail by about t = {test.room_ends_at:,}" in result.summary


@pytest.mark.parametrize("event", ["last", "uniform"])
def test_another_constant_is_judged_without_a_step_and_as_a_replay_would(event, monkeypatch):
    edits = SHORT, ('"last")', f'"{event}")'), ("sure=1", "sure=1, runs=1024, deep_deltas=[]")
    write(*edits)
    judged()
    write(*edits, (BOUND, '"0.4*log(2/delta)/t"'))
    (claim,) = all_study_claims()
    with monkeypatch.context() as frozen:
        frozen.setattr(Guarded, "advance", None)
        stored = judge(claim, Context(SETTINGS, claim.checks[0].bounds(SETTINGS))).printed
    replayed = claim.checks[0].replay(stored.evidence[0], SETTINGS)
    assert stored.verdict == "refuted"
    for name in ("violations", "possible_violations", "lower", "upper", "smallest_constant"):
        assert getattr(stored.evidence[0], name) == pytest.approx(getattr(replayed, name))


def test_level_room_gets_no_warning():
    write(("sure=1", "sure=1, deep_deltas=[]"))
    assert "shrinking" not in judged()[0].summary


def test_a_bound_that_is_informative_at_one_step_is_refuted_there():
    dip = '"min(2, 1e-9 + 9*abs(t - 71))"'  # w_71 is never 0.
    write(SHORT, (BOUND, dip), ("sure=1", "sure=1, runs=512"))
    (result,) = judged()
    test = result.printed.evidence[0]
    assert (result.printed.verdict, test.informative_from, test.informative_to) == (
        "refuted",
        71,
        71,
    )
    assert "512 of 512 runs cross the bound at t = 71" in result.summary


@pytest.mark.parametrize("growth", ["1e9", "-1e9"])  # The second ends in inf - inf.
def test_a_control_that_overflows_has_broken_the_bound(growth):
    step = 'np.clip(state["w"] + self.direction * gradient / t, -1, 1)'
    blowing = f'state["w"] + ({growth} if self.direction > 0 else -1 / t) * gradient'
    write(SHORT, (step, blowing), (BOUND, '"2*log(2/delta)/T"'), ("sure=1", "deep_deltas=[]"))
    assert judged()[0].printed.verdict == "supported"


@pytest.mark.parametrize(
    ("edit", "verdict"),
    [
        ((BOUND, '"500*log(2/delta)/t"'), "vacuous"),
        (("direction=+1", "direction=-1"), "inconclusive"),
        ((BOUND, "lambda t, delta: 0.3 * np.log(2 / delta) / t"), "refuted"),
    ],
)
def test_support_must_be_earned(edit, verdict):
    write(SHORT, ("sure=1", "sure=1, deep_deltas=[1e-4]"), edit)
    assert judged()[0].printed.verdict == verdict


@pytest.mark.parametrize(
    "edits",
    [
        [("sure=1", "sure=None"), (BOUND, '"9/log(t)", first_step=2')],
        [('{"X": state["w"] ** 2}', '{"X": state["w"] - 2}'), (BOUND, '"-1.5"')],
        [('{"X": state["w"] ** 2}', '{"X": 0 * state["w"]}'), ("horizon=100", "horizon=1")],
    ],
    ids=["unbounded", "negative", "zero for one step"],
)
def test_an_unusual_study_is_still_drawn(edits):
    write(("horizon=1000", "horizon=100, runs=512, deep_deltas=[1e-4]"), *edits)
    (result,), (claim,) = judged(), all_study_claims()
    result.write(claim_path(SETTINGS, claim.id))
    write_bounds(bounds_path(SETTINGS, claim.id), claim.bounds(SETTINGS))
    for drawing in figures_of(claim, SETTINGS):
        figure = Figure()
        drawing.draw(figure)
        assert np.isfinite([axes.get_ylim() for axes in figure.axes]).all()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("def init(self,", "def init(self,,", "line 21: SyntaxError"),
        ("import numpy as np", "import no_such_module", "line 8: ModuleNotFoundError"),
        ("import numpy as np", "raise SystemExit", "line 8: SystemExit"),
        (GRADIENT, "gradient = 1 / (3 - t)", "line 27: ZeroDivisionError"),
        (GRADIENT, "raise ValueError('two\\nlines')", "line 27: ValueError: two lines"),
        (GRADIENT, "gradient = np.sqrt(state['w'] * 0 + 6 - t)", "X is NaN at step 7"),
        (GRADIENT, "gradient = np.random.normal()", "draw all noise from `streams`"),
        (GRADIENT, "gradient = streams.normal().mean()", "never mix the runs"),
        (GRADIENT, "return {'w': state['w']}", "must change `state` in place"),
        ("signs(1)[0]", "signs(1)", "X from observe has shape (1, 11)"),
        ("np.zeros(runs)", "np.zeros((runs, 2))", "whose last axis is the run"),
        ('{"w": np.zeros(runs)}', "np.zeros(runs)", "init must return a dict"),
        ('{"X": state', '{"x": state', 'observe must return {"X": values}'),
        ("def observe", "def look", "abstract"),
        ("sure=1", "sure=0.5", "`sure` says that it never exceeds 0.5"),
        (BOUND, '"2*log(2/delta)/n"', "'n' is not a variable"),
        (BOUND, '"1/log(t)"', "the bound 'last' is inf at t = 1"),
        (BOUND, "lambda t, delta: np.ones(2)", "the bound 'last' has shape (2,)"),
        ('event="last"', 'event="all"', "event must be"),
        ("horizon=1000", "horizon=0.5", "horizon must be a whole number"),
        ("sure=1", "deltas=[1.5]", "deltas must be"),
        ("dynamic=Descent()", "dynamic=Descent", "dynamic must be an instance"),
        ('"last": Bound', '"a/b": Bound', "cannot name a claim"),
        ("STUDY =", "study =", "must set STUDY"),
    ],
)
def test_a_mistake_gets_one_line_that_names_the_file(old, new, message):
    write((old, new))
    with pytest.raises(InputError) as caught:
        plan()
    assert str(caught.value).startswith(str(FILE))
    assert message in str(caught.value)
    assert "\n" not in str(caught.value)


def test_a_nan_between_checkpoints_late_in_a_run_is_found():
    write(
        ('{"X": state["w"] ** 2}', '{"X": state["w"] ** 2 / (state["t"] != 777)}'),
        ('{"w": np.zeros(runs)}', '{"w": np.zeros(runs), "t": np.zeros(runs)}'),
        (GRADIENT, f'{GRADIENT}; state["t"] += 1'),
    )
    with pytest.raises(InputError, match=r"mine\.py: X is \w+ at step 777"):
        simulate(Guarded(load_study(FILE)), checkpoints(1000), range(4), seed=0, name="late")


def test_two_studies_cannot_share_an_id():
    write(('"last": Bound', '"b-last": Bound'), path=Path("studies/a.py"))
    write(path=Path("studies/a-b.py"))
    with pytest.raises(InputError, match="'a-b-last' is taken"):
        plan()


def test_an_edit_reruns_its_own_study_and_a_comment_only_its_page():
    def changed(before):
        return {key for key, job in plan().jobs.items() if job != before.jobs[key]}

    reads = ("State = ", "SHIFT = np.load('shift.npy')\nState = ")
    np.save("shift.npy", [0.0])
    write(reads)
    write(path=Path("studies/other.py"))
    before = plan()
    write(reads, ("# What X never", "# That X never"))
    assert changed(before) == {"report studies/mine"}  # The page quotes the study's code.

    write(reads, ("gradient / t", "gradient / (t + 1)"))
    by_code = changed(before)
    assert {"simulate study.mine/0-8192", "verdict mine-last"} <= by_code
    assert not [key for key in by_code if "other" in key]

    write(reads)
    np.save("shift.npy", [1.0])
    assert changed(before) == by_code


def test_a_file_saved_on_windows_is_the_same_study():
    write()
    plain = load_study(FILE).fingerprint
    FILE.write_bytes(b"\xef\xbb\xbf" + TEMPLATE.replace("\n", "\r\n").encode())
    assert load_study(FILE).fingerprint == plain


@pytest.mark.parametrize(
    ("text", "typeset", "constant"),
    [
        ("8*log(4/delta)/t", r"\frac{8\,\log \left(\frac{4}{\delta }\right)}{t}", 8),
        ("2*t - (T - 1)", r"2\,t-(T-1)", 1),
        ("3*(1/t)", r"3\cdot \frac{1}{t}", 3),
        ("(2*t)^-0.5", r"(2\,t)^{-0.5}", 1),
        ("max(1e-9, sqrt(t))", r"\max \left(10^{-9},\sqrt{t}\right)", 1),
    ],
)
def test_a_formula_is_typeset_with_the_brackets_it_needs(text, typeset, constant):
    formula = Formula(text, ["t", "T", "delta"])
    assert (latex(formula), Terms.of(formula, {}).constant) == (typeset, constant)


def test_importing_the_package_imports_nothing_else():
    code = (
        "import sys, tailaudit\n"
        "assert not [m for m in sys.modules if m.startswith(('numpy', 'tailaudit.'))]\n"
        "names = set(tailaudit.__all__) - {'State', 'Observed'}  # These two are aliases of dict.\n"
        "assert all(getattr(tailaudit, name).__name__ == name for name in names)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    "mixing",
    [
        "gradient *= min(1, 10 / np.linalg.norm(gradient))",  # Only past 100 runs.
        "gradient -= (t > 60) * gradient.mean()",
        "gradient /= 1 + (t == 77) * np.count_nonzero(gradient)",
        "state['w'] *= t < 60 or abs(state['w']).max() < 0.45",  # Rare, in a batch of any size.
    ],
)
def test_a_step_that_mixes_the_runs_only_in_a_full_batch_or_late_is_refused(mixing):
    write(SHORT, (GRADIENT, f"{GRADIENT}; {mixing}"))
    with pytest.raises(InputError, match=r"mine\.py: at step \d+, .* never mix the runs"):
        judged()


def test_a_loop_of_ones_own_is_tried_in_a_full_batch():
    own_loop = """def advance(self, state, streams, t0, t1):
        for t in range(t0 + 1, t1 + 1):
            self.step(state, streams, t)
        return self.observe(state)

    def observe"""
    edits = ("SteppedDynamic", "Dynamic"), ("def observe", own_loop)
    write(*edits)
    assert plan().jobs
    mixing = "gradient *= min(1, 7 / np.linalg.norm(gradient) + (t < 60))"
    write(*edits, SHORT, (GRADIENT, f"{GRADIENT}; {mixing}"))
    with pytest.raises(InputError, match="never mix the runs"):
        judged()


def write_mean_of(noise, formula, *edits):
    """X_t is the square of a mean of t such numbers."""
    write(
        ("horizon=1000", "horizon=50"),
        ("streams.signs(1)[0]", noise),
        ("/ t, -1, 1)", "/ t, -1e30, 1e30)"),
        (BOUND, f'"{formula}"'),
        *edits,
    )


def test_a_deep_failure_at_an_early_step_alone_is_refuted_there():
    def chance(t):
        return gamma.sf(t + math.sqrt(4 * t * math.log(2e4)), t)

    assert chance(50) < 1e-5 < 5e-4 < chance(1)
    noise, deep = "(-np.log1p(-streams.uniform()) - 1)", ("sure=1", "deep_deltas=[1e-4]")
    write_mean_of(noise, "4*log(2/delta)/t", deep)
    (result,) = judged()
    (test,) = [e for e in result.printed.evidence if e.kind == "deep tail" and e.step]
    assert (result.printed.verdict, result.counterexample.T) == ("refuted", 50)
    assert 1e-4 < test.lower < chance(result.counterexample.step) < test.upper
    assert [f.passed for f in verify_result(result, all_study_claims()[0])] == [True, True]

    write_mean_of(noise, "4*log(2/delta)/t", deep, ('"last")', '"last", first_step=20)'))
    (result,) = judged()
    assert chance(20) < 1e-4 and result.printed.verdict == "supported"
    assert re.search(r"at t = 50 and at \d earlier steps from t = 20", result.summary)


def test_a_deep_failure_just_after_a_burn_in_is_refuted_there():
    noise = "(t > 20) * (-np.log1p(-streams.uniform()) - 1)"
    edits = ("gradient / t", "gradient / max(1, t - 20)"), ("sure=1", "deep_deltas=[1e-8]")
    write_mean_of(noise, "6*log(2/delta)/max(1, t - 20)", *edits)
    terms = judged()[0].counterexample.step - 20
    assert gamma.sf(terms + math.sqrt(6 * terms * math.log(2e8)), terms) > 1e-8


def test_a_uniform_claim_is_deep_tested_on_its_first_steps():
    # At t = 1 the product of two normals, whose density is K_0 / pi, crosses this often.
    assert 2 / math.pi * quad(k0, math.sqrt(8 * math.log(2e8)), 99)[0] > 5e-7
    edits = ('"last")', '"uniform")'), ("sure=1", "runs=4096, deep_deltas=[1e-8]")
    write_mean_of("streams.normal() * streams.normal()", "8*log(2*t/delta)/t", *edits)
    (result,) = judged()
    assert (result.printed.verdict, result.counterexample.delta) == ("refuted", 1e-8)
    assert all(finding.passed for finding in verify_result(result, all_study_claims()[0]))


STUDENT = "streams.normal() / np.sqrt(sum(streams.normal() ** 2 for _ in range(3)))"


@pytest.mark.parametrize(
    ("noise", "formula", "verdict"),
    [
        (STUDENT, "8*log(2/delta)/T", "inconclusive"),
        (STUDENT, "1/(delta*T)", "supported"),  # Chebyshev's inequality
        (f"np.clip({STUDENT}, -2, 2)", "8*log(2/delta)/T", "supported"),  # Hoeffding's
    ],
)
def test_a_power_law_of_several_draws_blocks_the_bounds_that_it_breaks(noise, formula, verdict):
    write_mean_of(noise, formula, ("sure=1", "runs=2048, deltas=[0.1], deep_deltas=[1e-8]"))
    (result,) = judged()
    assert result.printed.verdict == verdict
    if verdict == "inconclusive":
        one_jump = 50 * 2 * student.sf(math.sqrt(3 * 8 * 50 * math.log(2e8)), 3)
        (test,) = deep_tails(result, "extrapolation")
        # The exponent's standard error of 6% makes one of a factor 1.4 in this chance.
        assert one_jump / 4 < test.estimate < 4 * one_jump
        assert "power-law tail" in result.summary
