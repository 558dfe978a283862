"""The two lemmas on determinants and inverses that our proofs take from the manual."""

from tailaudit import Claim
from tailaudit.checks import BY_HAND

CLAIMS = [
    Claim(
        id=f"bandit-{name}",
        name=f"The lemma {name}",
        group="Certificates",
        kind="certificate",
        place="docs/proofs.md",
        title=title,
        says=BY_HAND[name],
        notes=["The prover cannot decide it, so it is searched here and proved by hand there."],
    )
    for name, title in {
        "rank-one-update": "What a round does to the determinant and to the inverse's trace",
        "eigenvalue-bounds": "The determinant and the inverse's trace, from the trace",
    }.items()
]
