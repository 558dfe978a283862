"""The three panels, and the figures that follow from a claim, on sums of fair signs."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

from tailaudit import Bound, Claim, Family, Repair, SteppedDynamic, Study, Whole
from tailaudit.audit.evidence import DeepTailTest
from tailaudit.audit.result import ClaimResult, claim_path
from tailaudit.audit.study import StudyFile
from tailaudit.base.settings import Settings
from tailaudit.base.storage import in_memory
from tailaudit.checks.bounds.claims import study_claims
from tailaudit.checks.in_process import judge_claims
from tailaudit.figures import Band, Series, draw_panels, needed_panel, runs_panel
from tailaudit.pipeline.catalogue import own_folders, shipped_folders
from tailaudit.report.claim_figures import deep_figure, figures_of
from tailaudit.report.panels import shares


@dataclass
class Walk(SteppedDynamic):
    """X is the size of a sum of signs, each times `size`."""

    size: float = 1

    def init(self, runs):
        return {"sum": np.zeros(runs)}

    def step(self, state, streams, t):
        state["sum"] += self.size * streams.signs(1)[0]

    def observe(self, state):
        return {"X": abs(state["sum"])}


SETTINGS = Settings(scale="quick")
SIZE = {"horizon": 16, "runs": 512, "deltas": [0.1], "deep_deltas": []}
SIZES = Family(Walk, size=Whole(1, 4))
T = np.arange(1.0, 101)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def drawn(claim, **fields):
    """The claim's figures by name."""
    study = Study(claims={"a": claim}, **{"dynamic": Walk()} | SIZE | fields)
    (claim,), figures = study_claims(StudyFile(Path("walk.py"), "walk", study)), {}
    with in_memory():
        judge_claims([claim], SETTINGS)[0].write(claim_path(SETTINGS, claim.id))
        for drawing in figures_of(claim, SETTINGS):
            drawing.draw(
                figures.setdefault(drawing.name, Figure(drawing.size, layout="constrained"))
            )
    return figures


def points(axes, label):
    return np.concatenate([line.get_xydata() for line in axes.lines if line.get_label() == label])


def title(axes):
    return axes.get_title() + axes.get_title("left")


def painted(panel):
    draw_panels(figure := Figure(), [panel])
    return figure.axes[0]


def test_runs_that_diverge_or_touch_zero_do_not_squeeze_the_bound():
    runs = np.r_[1e-30, 1 / T[1:-1], 1e90]
    axes = painted(runs_panel([Series("bound", T, 5 / T, "red"), Series("runs", T, runs)]))
    low, high = axes.get_ylim()
    assert axes.get_yscale() == "log" and 1e-6 < low < 0.01 and 5 < high < 1e5


def test_negative_runs_get_a_linear_axis_that_holds_their_band():
    axes = painted(runs_panel([Series("runs", T, -T), Band("band", T, -3 * T, T)]))
    low, high = axes.get_ylim()
    assert axes.get_yscale() == "linear" and low <= -300 and high >= 100


@pytest.mark.parametrize(("claimed", "scale"), [(3, "linear"), (500, "log"), (0.01, "log")])
def test_the_needed_and_the_claimed_constant_are_both_in_view(claimed, scale):
    axes = painted(needed_panel([Series("needed", T, 2 - 1 / T)], claimed))
    low, high = axes.get_ylim()
    assert axes.get_yscale() == scale and low < min(1, claimed) and high > max(2, claimed)


def test_shares_count_the_runs_that_need_more():
    found = shares(np.array([6.0, 2, 1e100, 4]), 2)
    # Between the factors 1 and 2 three runs of four cross, and from 2 to 3 two do.
    assert [*zip(found.x, found.y, strict=True)] == [
        (1, 1),
        (1, 0.75),
        (2, 0.75),
        (2, 0.5),
        (3, 0.5),
    ]


@pytest.mark.parametrize("dynamic", [Walk(4), SIZES], ids=["one", "family"])
@pytest.mark.parametrize("event", ["last", "each", "uniform", "always", "mean"])
def test_every_event_shows_its_bound_and_a_delta_only_if_it_has_one(event, dynamic):
    has_delta = event not in ("always", "mean")
    formula = "9*sqrt(t*log(1/delta))" if has_delta else "9*sqrt(t)"
    (figure,) = drawn(Bound(formula, event=event), dynamic=dynamic).values()
    axes, expected = figure.axes[0], 9 * math.sqrt(math.log(10) if has_delta else 1)
    t, bound = next(line for line in axes.lines if line.get_color() == "#D55E00").get_data()
    assert bound == pytest.approx(expected * np.sqrt(t)) and (t[0], t[-1]) == (1, 16)
    assert ("δ = 0.1" in title(axes)) == ("δ" in title(axes)) == has_delta
    if event == "always":  # One run in 16 starts with five equal signs.
        assert points(axes, "highest run")[:5, 1].tolist() == [4, 8, 12, 16, 20]
    if dynamic is SIZES:
        assert set(figure.axes[-1].lines[0].get_xdata()) <= {0, 1, 2, 3}
        assert [tick.get_text() for tick in figure.axes[-1].get_xticklabels()] == [*"1234"]


@pytest.mark.parametrize(("event", "dynamic"), [("always", Walk()), ("mean", SIZES)])
def test_a_failure_stands_beside_its_repair(event, dynamic):
    claim = Claim(says=Bound("t/2", event=event), repair=Repair(says=Bound("5*t", event=event)))
    (figure,) = drawn(claim, dynamic=dynamic).values()
    for lead, slope in (("As stated", 0.5), ("Repaired", 5)):
        axes = next(axes for axes in figure.axes if title(axes).startswith(lead))
        t, bound = next(line for line in axes.lines if line.get_color() == "#D55E00").get_data()
        assert bound == pytest.approx(slope * t)


def test_a_bound_is_dashed_until_its_first_step():
    (figure,) = drawn(Bound("3*sqrt(t)", event="each", first_step=6)).values()
    assert points(figure.axes[0], "not judged here")[:, 0].tolist() == [1, 2, 3, 4, 5, 6]


def test_an_extrapolated_tail_is_drawn_without_limits():
    drawn(Bound("4*sqrt(T*log(2/delta))", event="last"))
    result = ClaimResult.read(path := claim_path(SETTINGS, "walk-a"))
    about = {"check": "deep", "description": "", "alpha": 1e-6, "failure": None}
    deep = DeepTailTest(
        method="extrapolation", delta=1e-8, estimate=1e-4, lower=0, upper=1, **about
    )
    printed = result.printed.model_copy(update={"evidence": [deep]})
    result.model_copy(update={"printed": printed}).write(path)
    deep_figure(SETTINGS, "walk-a").draw(figure := Figure())
    (axes,) = figure.axes
    assert points(axes, "power law (extrapolated)").tolist() == [[1e-8, 1e-4]]
    assert not axes.collections and max(axes.get_xlim()[0], axes.get_ylim()[0]) < 1e-8


def test_a_users_dollars_stay_text():
    family = Family(lambda word: Walk(), word=["$\\nosuch$", "$x^$"])
    bound = Bound("C*sqrt(T)", event="last", constants={"C": None})
    (figure,) = drawn(bound, dynamic=family, horizon=[4, 16]).values()
    figure.draw_without_rendering()  # Mathematics that cannot be parsed would raise here.
    assert "nosuch" in figure.axes[1].get_xticklabels()[0].get_text()


def test_a_figure_that_a_paper_lists_replaces_the_default():
    Path("studies/mine").mkdir(parents=True)
    source = Path(__file__).read_text().partition("\n@pytest.fixture")[0]
    files = {
        "__init__": 'from tailaudit import Paper\nPAPER = Paper(title="Signs")',
        "theorem": source + 'CLAIMS = [Claim(id=name, says=Bound("9*t", event="each"), '
        'about=Study(dynamic=SIZES, **SIZE)) for name in "ab"]',
        "figures": "from tailaudit.figures import theorem_figure\nfrom . import theorem\n"
        "figures = lambda settings: [theorem_figure(settings, theorem.CLAIMS[0])]",
    }
    for name, text in files.items():
        Path(f"studies/mine/{name}.py").write_text(text)
    (paper,) = own_folders()
    found = [(drawing.name, part.key) for drawing, part in paper.offers("figures", SETTINGS)]
    assert found == [("a", "studies.mine.figures"), ("b", "studies.mine.theorem")]


@pytest.mark.parametrize(
    ("name", "panels", "runs"),
    [("theorem-4.1-last", 1, "sign"), ("theorem-d.2-last", 1, "our schedule")]
    + [(name, 2, "our beta") for name in ("theorem-e.2", "theorem-e.3")],
)
def test_a_theorem_shows_the_proved_bound_over_runs_that_it_covers(
    name, panels, runs, quick_run, monkeypatch
):
    monkeypatch.chdir(quick_run)
    drawings = (d for folder in shipped_folders() for d, _ in folder.offers("figures", SETTINGS))
    next(d for d in drawings if d.name == name).draw(figure := Figure())
    assert len(figure.axes) == panels and runs in title(figure.axes[-1])
    assert "proved bound" in [text.get_text() for text in figure.axes[-1].texts]
    for axes in figure.axes:
        (shaded,) = (c for c in axes.collections if c.get_label() == "no better than trivial")
        start, end = np.log(axes.get_xlim())
        assert math.log(shaded.get_paths()[0].vertices[:, 0].max()) - start < 0.31 * (end - start)
