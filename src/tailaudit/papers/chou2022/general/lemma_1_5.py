"""Lemma 1.5, the informal pull-out lemma: a bound on the stopped X's errors holds for X itself.

Lemma 2.2's automaton decides it, with "X_t is in E_t" for "M_t exceeds Delta".
"""

from tailaudit import Claim, Reading
from tailaudit.checks import Exact

from .pull_out import crossings_agree


def _all_paths() -> dict[str, bool]:
    return {
        "on every path, the stopped $X$ meets its "
        "first error just when $X$ does": crossings_agree(),
        "control: that is false if $tau$ may precede an error": not crossings_agree(
            stop_early=True
        ),
    }


CLAIMS = [
    Claim(
        id="lemma-1.5",
        place="Lemma 1.5, section 1.4",
        title="The pull-out lemma, informally",
        printed=Reading(
            "Let $X_t$ and $tau$ be defined from $t = 1$. Suppose that $X$ stopped at $tau$ ever "
            "lies in an error set $E_t$ with probability below $delta$, and that $tau$ does not "
            "stop at any $t$ up to which no error has happened. Then $X$ itself ever lies in $E_t$ "
            "with probability below $delta$.",
            [Exact("all-paths", "the two events are the same on every path", _all_paths)],
            r"\Pr[\exists t,\ X_{t \wedge \tau} \in E_t] < \delta \Rightarrow "
            r"\Pr[\exists t,\ X_t \in E_t] < \delta",
        ),
        notes=[
            "Unlike Lemma 2.2, it asks for no error at all times up to $t$, as the applications "
            "do, and neither it nor its section has a time 0 at which $tau$ could stop."
        ],
    )
]
