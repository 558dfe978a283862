"""Lemma 2: a step of the proof, refuted by a witness and then repaired."""

from tailaudit import Claim, Reading
from tailaudit.checks import Exact, Replay, Witness, at_least, never_negative, rational, show


def first_steps(first: str, second: str) -> Replay:
    """`tailaudit verify` calls this again, so it checks the hypotheses too."""
    a, b = rational(first), rational(second)
    move = abs((a + b) / 2 - a)
    return Replay(
        hypotheses={"the draws have size at most 1": abs(a) <= 1 and abs(b) <= 1},
        observed=f"|w_2 - w_1| = {show(move)}",
        claimed="|w_2 - w_1| <= 1/2",
        violated=2 * move > 1,
    )


def largest_move() -> dict[str, bool]:
    """The draw z and the mean w run over (-1, 1], and -1 follows by continuity."""
    z, w = (2 / at_least(1, name) - 1 for name in "zw")
    t = at_least(1, "t")
    move = ((t - 1) * w + z) / t - w
    return {
        "w_t - w_{t-1} <= 2/t": never_negative(2 / t - move),
        "w_t - w_{t-1} >= -2/t": never_negative(2 / t + move),
    }


CLAIMS = [
    Claim(
        id="yours-lemma-2",
        group="The mean",
        place="Lemma 2",
        title="A step moves the mean by at most 1/t",
        printed=Reading(
            "For draws of size at most 1, |w_t - w_{t-1}| <= 1/t.",
            [
                Witness(
                    "two steps",
                    "Draw {first} and then {second}.",
                    first_steps,
                    {"first": "1", "second": "-1"},
                )
            ],
        ),
        repaired=Reading(
            "The same with 2/t.",
            [Exact("algebra", "both sides hold for all draws and means", largest_move)],
        ),
        impact="misprint",
        failure="A factor of 2 is missing, since a draw and the mean can have opposite signs.",
    )
]
