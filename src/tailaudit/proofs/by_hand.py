"""The lemmas that a proof may cite though the prover cannot decide them. There are no others.

docs/proofs.md proves each by hand. Each is also searched for a counterexample whenever it is cited.
"""

from tailaudit.lemmas.lemma import Lemma

_UPDATE = "P psd; w vector; lambda, c > 0; V = lambda*I + P; x = V*w; W = V + c*outer(x, x)"
_LEMMAS = [
    Lemma(
        "det(W/lambda) == det(V/lambda)*(1 + s) "
        "and trace(inv(W)) == trace(inv(V)) - c*norm(w)^2/(1 + s)",
        f"{_UPDATE}; s = c*dot(x, w)",
        name="rank-one-update",
    ),
    Lemma(
        "1 == det(lambda*I/lambda) <= det(W/lambda) "
        "and log(det(W/lambda)) <= trace(I)*log(trace(W)/(lambda*trace(I))) "
        "and 0 <= trace(inv(W)) <= trace(inv(lambda*I)) == trace(I)/lambda",
        _UPDATE,
        name="eigenvalue-bounds",
    ),
]
#: By name, the lemmas that the manual proves by hand.
BY_HAND = {lemma.name: lemma for lemma in _LEMMAS}
