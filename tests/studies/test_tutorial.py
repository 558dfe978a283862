"""The tutorial's study, at each of its stages."""

import math
import re
from pathlib import Path

from scipy.stats import binom

from tailaudit import judge

PAGE = (Path(__file__).parents[2] / "docs/tutorial.md").read_text()
FAIR, EVERY_COIN, REPAIR = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)


def results(program):
    names = {}
    exec(program, names)
    return judge(names["STUDY"], name="coin", scale="quick").values()


def test_the_tutorial_gives_the_verdicts_that_it_promises():
    last = re.sub(r"    dynamic=.*\n", EVERY_COIN, FAIR).replace("    },\n", REPAIR + "    },\n")
    (fair,), (printed, repaired) = results(FAIR), results(last)
    verdicts = [result["printed"]["verdict"] for result in (fair, printed, repaired)]
    assert verdicts == ["supported", "refuted", "supported"]

    found = printed["counterexample"]
    p, t, delta = found["parameters"]["p"], found["step"], found["delta"]
    bound = (2 * p * (1 - p) * -math.log(delta) / t) ** 0.5
    assert p < 0.01 and binom.sf(t * (p + bound), t, p) > delta
