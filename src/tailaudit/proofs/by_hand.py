"""The lemmas that a proof may cite though the prover cannot decide them. There are no others.

docs/proofs.md proves each by hand. Each is also searched for a counterexample whenever it is cited.
"""

from tailaudit.lemmas.lemma import Lemma

_LEMMAS: list[Lemma] = []
#: By name, the lemmas that the manual proves by hand.
BY_HAND = {lemma.name: lemma for lemma in _LEMMAS}
