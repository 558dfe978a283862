"""The seven rules, on claims whose truth is known."""

from dataclasses import dataclass, replace

import numpy as np
import pytest

from tailaudit import Bound, InputError, Study
from tailaudit.audit.advice import runs_to_decide
from tailaudit.audit.claim import Check, Claim, Context, Reading
from tailaudit.audit.evidence import ForcedConstant, Replay, TailTest
from tailaudit.audit.judge import judge
from tailaudit.base.settings import Settings
from tailaudit.checks import sampled
from tailaudit.checks.exact import Exact, Witness
from tailaudit.checks.in_process import judge_claims
from tailaudit.checks.inequality import Inequality, Sides
from tailaudit.papers.chou2022.sgd.dynamic import Sgd
from tailaudit.papers.chou2022.sgd.instances import INSTANCES
from tailaudit.report.table import audit_row
from tailaudit.report.text import tail_rows
from tailaudit.simulation.dynamic import SteppedDynamic
from tailaudit.simulation.experiment import Experiment
from tailaudit.tails.tally import Held, Tally

COIN, ASCENT = Sgd(INSTANCES["coin"]()), Sgd(INSTANCES["coin"](), ascend=True)


def judged(*checks):
    claim = Claim("test", "test", "test", "test", Reading("test", checks))
    return judge_claims([claim], Settings())[0]


def tail(constant, event="last", dynamic=COIN, control=ASCENT, runs=4096, **options):
    """The claim that X_t <= constant log(1/delta) / t at delta = 0.1, up to t = 1000."""

    def experiments(settings):
        return [
            Experiment(name, lambda own=own: own, 1000, runs, is_control=name == "control")
            for name, own in {"honest": dynamic, "control": control}.items()
            if own
        ]

    bound = Bound(f"{constant}*log(1/delta)/t", event=event, **options)
    return sampled("tail", bound, Study(experiments=experiments, deltas=[0.1], sure=0.25))


@pytest.mark.parametrize(
    ("check", "verdict"),
    [
        (tail(0.5), "supported"),  # Hoeffding gives 2 delta, and the true tail is near 0.03.
        (tail(0.2), "refuted"),  # 4 t X_t is near chi-square(1), which exceeds 1.84 with 0.17.
        (tail(0.5, "uniform"), "refuted"),  # Some one of 1000 steps crosses far more often.
        (tail(2, "uniform"), "supported"),
        (tail(500), "vacuous"),  # Above 1/4 until t = 4606.
        (tail(2, runs=131), "inconclusive"),
        (tail(2, runs=132), "supported"),
        (tail(2, control=None), "inconclusive"),
        (tail(2, control=COIN), "inconclusive"),
        (tail(0.2, eventually=True), "inconclusive"),
        (tail(2, dynamic=ASCENT), "refuted"),
    ],
)
def test_tail_claims(check, verdict):
    assert judged(check).printed.verdict == verdict


def test_a_bound_that_is_not_a_number_gets_no_verdict():
    with pytest.raises(InputError, match="is nan at t = 1"):
        judged(tail("2*sqrt(-t)"))


def test_undecided_claims_say_what_it_would_take():
    assert "132 to 428 runs" in judged(tail(2, runs=100)).summary
    assert "t = 4,606" in judged(tail(500)).summary


def test_the_smallest_constant_is_where_support_ends():
    smallest = judged(replace(tail(2), spare_seconds=60)).printed.evidence[0].smallest_constant
    assert judged(tail(smallest * 1.001)).printed.verdict == "supported"
    assert judged(tail(smallest * 0.999)).printed.verdict != "supported"


def counted(values, bound, steps=1):
    """The test of `[run]` values at one step, which stands for so many."""
    t = np.ones(1)
    tally = Tally("last", 0.1, len(values), steps, t, 1)
    tally.add(Held(t, values[:, None], values[:, None], bound * t, 0 * t))
    about = {"check": "", "description": "", "experiment": "", "is_control": False}
    about |= {"first_step": 1, "horizon": 1, "informative": True, "informative_from": 1}
    return TailTest.counted(tally.needs(), "last", 0.1, 1, **about)


def test_a_quantity_that_stays_negative_needs_the_factor_zero():
    assert counted(np.full(200, -1.0), 1).smallest_constant == 0


def test_the_constant_that_diverging_runs_need_comes_with_its_horizon():
    assert "up to t = 1,000, the constant" in judged(tail(2, dynamic=ASCENT)).summary


class AtStep333(SteppedDynamic):
    """X is 0, except at a step that is no checkpoint."""

    def __init__(self, value):
        self.value = value

    def init(self, runs):
        return {"x": np.zeros(runs)}

    def step(self, state, streams, t):
        state["x"][:] = self.value if t == 333 else 0

    def observe(self, state):
        return {"X": state["x"]}


@pytest.mark.parametrize(
    ("value", "verdict"),
    [
        (0.5 * np.log(10) / 333, "supported"),
        (2 * np.log(10) / 333, "refuted"),
        (0.99 * np.log(10) / 333, "supported"),  # It would cross later in its window.
        (np.nan, "inconclusive"),
        (np.inf, "inconclusive"),
    ],
)
@pytest.mark.parametrize("event", ["last", "uniform"])
def test_an_event_sees_every_step_and_doubt_never_passes(value, verdict, event):
    check = tail(1, event, dynamic=AtStep333(value), runs=200)
    assert judged(check).printed.verdict == verdict


def test_steps_before_the_first_cannot_refute():
    early = tail(1, "uniform", dynamic=AtStep333(1.0), runs=200, first_step=334)
    assert judged(early).printed.verdict == "supported"


def test_a_replay_that_is_too_large_is_named(monkeypatch):
    monkeypatch.setattr("tailaudit.simulation.rerun._MOST_STATE_BYTES", 8)
    result = judged(tail(1, "uniform", dynamic=AtStep333(1.0), runs=200, first_step=334))
    assert result.printed.verdict == "inconclusive"
    assert "200 runs that may cross between checkpoints, too costly to replay" in result.summary


@pytest.mark.parametrize(
    ("check", "reason"),
    [
        (tail(1, dynamic=AtStep333(np.log(10) / 333)), "meet the bound to within rounding"),
        (tail(1, dynamic=AtStep333(np.nan)), "4,096 of 4,096 runs that are not finite"),
        (tail(0.2, eventually=True), "runs cannot refute a statement of this form"),
        (tail(2, control=COIN), "needs a stronger sabotage"),
        (tail(2, control=AtStep333(np.nan)), "4,096 are not finite"),
        (tail(2, control=None), "has no sabotaged control"),
    ],
)
def test_where_more_runs_would_not_help_the_real_reason_is_given(check, reason):
    result = judged(check)
    assert reason in result.summary and "should take" not in result.summary
    assert reason in tail_rows(result.printed)[0][-1]


def test_advice_asks_for_more_runs_than_there_were():
    for violations in range(200):
        test = counted((np.arange(200) < violations) * 1.0, 0.5, steps=1000)
        if test.lower <= 0.1 <= test.upper and violations != 20:
            assert runs_to_decide(test)[0] > 200


@dataclass(frozen=True)
class Forcing(Check):
    forced: float
    name: str = "forced"

    def run(self, context):
        about = {"check": self.name, "description": "a harder one", "horizon": 10, "constant": 2}
        return [ForcedConstant(delta=1e-12, forced=self.forced, **about)]


def test_no_constant_is_offered_that_an_instance_is_known_to_break():
    result = judged(tail(2), Forcing(1.7))
    assert "the constant 1.71 would pass in place of 2 at delta = 0.1 (a harder" in result.summary
    assert audit_row(result)["smallest_constant"] == 1.71
    assert judged(tail(2), Forcing(2.1)).printed.verdict == "inconclusive"


def witness(hypothesis, violated):
    replay = Replay(hypotheses={"h": hypothesis}, observed="1", claimed="0", violated=violated)
    return Witness("witness", "", lambda: replay, {})


def inequality(observed, claimed):
    return Inequality("inequality", "", lambda context: [Sides("case", observed, claimed)])


def exact(holds, shows="statement"):
    return Exact(shows, "by hand", lambda: {"step": holds}, shows)


@pytest.mark.parametrize(
    ("checks", "verdict"),
    [
        ([witness(True, True), exact(True), exact(True, "unsatisfiable")], "refuted"),
        ([exact(True), exact(True, "unsatisfiable")], "vacuous"),
        ([exact(True), inequality([2], [3])], "confirmed"),
        ([exact(True, "part"), inequality([2], [3])], "supported"),
        ([exact(True, "part")], "inconclusive"),
        ([exact(False), inequality([1], [2])], "inconclusive"),
        ([exact(True), inequality([3], [2])], "inconclusive"),
        ([witness(False, True)], "inconclusive"),
        ([witness(True, False)], "inconclusive"),
        ([inequality([1, np.nan], [2, 2])], "inconclusive"),
        ([inequality([0, 0], [2, 0])], "inconclusive"),
        ([inequality([], [])], "inconclusive"),
        ([], "inconclusive"),
    ],
)
def test_precedence_and_doubt(checks, verdict):
    assert judged(*checks).printed.verdict == verdict


def resting(name, checks, *results, repair=None, impact="substantive"):
    """A claim that rests directly on the first of `results`."""
    repaired = repair and Reading("repaired", repair)
    below = [result.claim for result in results[:1]]
    claim = Claim(name, "", "", "", Reading("", checks), repaired, impact, "It fails.", below)
    return judge(claim, Context(Settings(), {}, {result.claim: result for result in results}))


def test_a_derivation_names_what_it_takes_on_trust():
    sampled = resting("sampled", [inequality([1, 2], [2, 2])])
    step = resting("step", [exact(True)], sampled)
    assert step.summary.startswith("The arithmetic holds, given sampled:")
    assert "given sampled:" in resting("proof", [exact(True)], step, sampled).summary
    proved = resting("proved", [exact(True)])
    assert resting("proof", [exact(True)], proved).summary.startswith("Confirmed:")


@pytest.mark.parametrize(
    ("repair", "impact", "sentence"),
    [
        (None, "corner", "has a gap, in lemma (no repair is known to stand)."),
        ([exact(True)], "substantive", "has a gap, in lemma (repaired)."),
        ([exact(True)], "misprint", ""),
    ],
)
def test_a_gap_anywhere_beneath_a_theorem_is_in_its_summary(repair, impact, sentence):
    lemma = resting("lemma", [witness(True, True)], repair=repair, impact=impact)
    proof = resting("proof", [exact(True)], lemma)
    summary = resting("theorem", [inequality([1, 2], [2, 2])], proof, lemma).summary
    assert summary.endswith(sentence) and ("gap" in summary) == bool(sentence)
