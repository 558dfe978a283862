"""Lemma 2: a step of the proof. The search refutes it, and finds a repair that is confirmed."""

from tailaudit import Claim, Lemma

MOVE = Lemma("abs((z - w)/t) <= 1/t", given="abs(w) <= 1; abs(z) <= 1; t >= 2")
CLAIMS = [Claim(id="yours-lemma-2", place="Lemma 2", says=MOVE, impact="misprint")]
