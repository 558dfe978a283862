"""Lemma 2: a step of the proof. The search refutes it, and the prover confirms its repair."""

from tailaudit import Claim, Lemma, Repair

# The mean of t - 1 draws is w, and z is the next draw.
GIVEN = ["t integer", "t >= 2", "abs(w) <= 1", "abs(z) <= 1", "move = ((t - 1)*w + z)/t - w"]

CLAIMS = [
    Claim(
        id="yours-lemma-2",
        group="The mean",
        place="Lemma 2",
        title="A step moves the mean by at most $1/t$",
        says=Lemma("abs(move) <= 1/t", GIVEN),
        # Without a repair of yours, a simple one is looked for.
        repair=Repair(
            says=Lemma("abs(move) <= 2/t", GIVEN),
            impact="misprint",
            why="A factor of 2 is missing, since a draw and the mean can have opposite signs.",
        ),
    )
]
