"""Section D.3.2: its learning rate meets Theorem D.2's last-iterate bound, at ordinary delta.

The schedule is undefined after its first phase, so each reading of it is run. They agree on that
phase, in which X_t is about exp(-gamma_1 t): too slow, by the ratio of its constant to the bound's.
"""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from tailaudit import Claim, Experiment, Repair, Settings, Study, sample
from tailaudit.checks import ORDINARY_DELTA, Context, Evidence, Measure, Measurement

from .. import background
from ..dynamic import Phases
from ..instances import INSTANCES
from ..schedule_d32 import D32_PRINTED, D32_REPAIRED, PRINTED_CONSTANT, REPAIRED_CONSTANT
from ..setting import START, NamedSchedule, oja_experiment, under
from .theorem_d2 import LAST, for_one_schedule

_AT_ENDS = "ratio at the ends of phases"
_RUNS_TO_ENDS = 64


def _on_plane(settings: Settings, reading: NamedSchedule) -> Experiment:
    return oja_experiment(settings, "plane", reading, ORDINARY_DELTA)


def _as_printed(settings: Settings) -> list[Experiment]:
    # The quick horizon ends inside the first phase, where the readings agree.
    return [
        _on_plane(settings, r) for r in D32_PRINTED[: settings.pick(quick=1, default=3, full=3)]
    ]


def _bound_on_plane(t: np.ndarray) -> np.ndarray:
    return LAST.at(t=t, delta=ORDINARY_DELTA, **INSTANCES["plane"]().parameters)


def ratios_at_phase_ends(reading: NamedSchedule, settings: Settings) -> dict[str, float]:
    """The least X_t over the bound. No checkpoint falls on these steps, so they are simulated."""
    experiment, phases = (
        _on_plane(settings, reading),
        reading.make(INSTANCES["plane"](), ORDINARY_DELTA),
    )
    assert isinstance(phases, Phases)
    ends = phases.ends[: settings.pick(quick=1, default=2, full=3)].astype(np.int64)
    runs = sample(experiment.build(), ends, _RUNS_TO_ENDS, seed=settings.seed, name=experiment.name)
    ratios = runs["X"].min(axis=0) / _bound_on_plane(ends)
    return {str(end): float(ratio) for end, ratio in zip(ends, ratios, strict=True)}


def _excess(context: Context) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for reading, experiment in zip(D32_PRINTED, _as_printed(context.settings), strict=False):
        runs = experiment.read_runs(context.settings)
        t, least = runs.t.astype(float), runs.values["X"].min(axis=0)
        ratio = least / _bound_on_plane(t)
        found[reading.name] = {
            "first checkpoint with every run above the bound": next(map(int, t[ratio > 1]), None),
            "largest ratio": float(ratio.max()),
            "at step": int(t[ratio.argmax()]),
            _AT_ENDS: ratios_at_phase_ends(reading, context.settings),
        }
    return found


def failure(evidence: Sequence[Evidence]) -> str:
    """Quotes the end of the first phase, under the reading that favours the paper."""
    (excess,) = (item for item in evidence if isinstance(item, Measurement))
    ends = [cast(dict[str, Any], found)[_AT_ENDS] for found in excess.values.values()]
    t_1, ratio = min((next(iter(ratios.items())) for ratios in ends), key=lambda end: end[1])
    return (
        "The first learning rate is too small for $X_t$ to fall as fast as the bound does. The "
        f"section claims the bound only at the ends of phases, and at $t_1 = {int(t_1):,}$ the "
        f"best of {_RUNS_TO_ENDS} runs is {ratio:.3g} times it."
    )


_STEP_SIZE = (
    "In phase $i$, $eta_t = gamma_i / (2 gap)$. The first phase has $gamma_1 = gap^2 / "
    f"({PRINTED_CONSTANT} lambda log(1/delta))$ and ends at $t_1 = ceil(-2 / log(1 - "
    "gamma_1))$. After it, each phase halves $gamma_i$ and doubles $t_i$."
)

CLAIMS = [
    Claim(
        id="schedule-d.3.2",
        name="Learning rate of section D.3.2",
        group="Headline",
        kind="statement",
        place="Section D.3.2",
        title="The learning rate of section D.3.2 meets the last-iterate bound of Theorem D.2",
        says=for_one_schedule(LAST),
        about=Study(experiments=_as_printed, sure=START),
        hypotheses="The learning rate is that of section D.3.2.",
        witness=Measure("excess", "The best run's $X_t$ over the bound, on oja plane", _excess),
        repair=Repair(
            about=under(D32_REPAIRED[0]),
            hypotheses="The learning rate is that of section D.3.2, with $gamma_1 = gap^2 / "
            f"({REPAIRED_CONSTANT} lambda log(1/delta))$ in place of {PRINTED_CONSTANT}, and with "
            "$t_0 = t_1 / 2$ and $gamma_0 = 2 gamma_1$.",
            impact="substantive",
            why=failure,
        ),
        rests_on=["proof-d.2-last"],
        notes=[
            "As printed $t_0 = 0$ and $gamma_0$ is not given, so three readings are tried. The "
            "bound already fails in the first phase, on which they agree.",
            "The repair needs the natural logarithm in $t_1$. In base 2 a phase only halves $X$ "
            "while $t$ doubles, so noise builds up and $t X_t$ grows like $log t$.",
            "Theorem D.2 itself is not affected: it says only that some learning rate exists.",
        ],
        **background.about(_STEP_SIZE),
    )
]
