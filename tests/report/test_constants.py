"""The findings keep a constant for all T apart from those for one horizon."""

import pytest

from tailaudit import Claim, Paper, Reading, Settings
from tailaudit.audit.judge import judge
from tailaudit.checks import Context, Exact
from tailaudit.checks.tightness.results import Forced, Proved, Row, Tightness, Winner
from tailaudit.report.findings import account, theorem_tables
from tailaudit.report.markdown import markdown
from tailaudit.report.standing import briefs_of


def forced(lower, **fields):
    return Forced(instance="x", method="exact", horizon=9, lower=lower, estimate=lower, **fields)


ROW = Row(
    delta=0.1,
    forced=[
        forced(1.719, given="an oracle that sees t"),
        forced(1.129),
        forced(723.9, given="the paper's schedule", is_certified=False),
        forced(0.5, given="T = 2", is_certified=False),
    ],
    certified=1.771,
    setting="T = 500, d = 2",
)
TABLE = Tightness(
    claim="theorem",
    title="Its title, at T = 500",
    bound="c/t",
    paper=500,
    note="",
    winner=Winner(parameters={}, in_search=1, delta=0.1, evaluations=1, runs=1),
    rows=[ROW],
    proved=[Proved(claim="theorem", constant=3.371, source="sharper", given="our schedule")],
)


def written(table=TABLE, *, sharper_holds=True):
    def result(name, kind, holds):
        reading = Reading("s", [Exact("proof", "by hand", lambda: {"a step": holds})])
        claim = Claim(
            name, "g", name, "says", reading, kind=kind, paper=Paper(title="P", authors="A")
        )
        return judge(claim, Context(Settings(), {}))

    results = [result("theorem", "theorem", True), result("sharper", "certificate", sharper_holds)]
    theorem, _ = briefs_of(results, [table])
    sampled = {"constant": 500, "smallest_constant": 1.25}
    briefs = [theorem.model_copy(update=sampled)]
    return markdown([*account(briefs, 3), *theorem_tables(briefs, 3)])


def test_each_row_says_what_its_figures_are_for():
    every, one = written().split("#### The best constant at one horizon")
    assert "| 500 | 3.38, with our schedule |" in every
    assert "1.78" not in every and "3.38" not in one
    assert one.endswith(
        "| T = 500, d = 2 | 1.71 | 1.78 | The 1.71 needs an oracle that sees t. Without that, 1.12 "
        "is forced. With the paper's schedule, 723 is forced. |"
    )


def test_a_proved_constant_takes_the_place_of_one_that_runs_would_pass():
    assert "The printed constant is 140 times what is proved" in written()
    assert "would also pass" not in written()


@pytest.mark.parametrize(
    "change", [{"sharper_holds": False}, {"table": TABLE.model_copy(update={"proved": []})}]
)
def test_no_constant_is_called_proved_without_its_proof(change):
    text = written(**change)
    assert "3.38" not in text
    assert "horizons and deltas tested, the runs would also pass a bound 400 times smaller" in text


def test_a_table_stored_without_a_setting_opens_and_is_named_by_its_title():
    stored = TABLE.model_dump(exclude={"proved": True, "rows": {0: {"setting"}}})
    assert "| Its title, at T = 500 | 1.71 |" in written(Tightness.model_validate(stored))
