"""Lemma E.5: the moment profile of the bandit's N_t, while X_{t-1} <= Lambda."""

from tailaudit import Claim, Lemma
from tailaudit.checks import Fact

from .lemma_e_4 import NOISE

_GIVEN = (
    "eps random; abs(eps) <= 1; E(eps) == 0; eta, Lambda > 0; q >= 0; eta*q <= 1; "
    f"z^2 <= q*Lambda; {NOISE}"
)

DIFFERENCE = Lemma("abs(N) <= 3*eta*sqrt(q*Lambda) + 2*eta^2*q", _GIVEN, name="difference")
MEAN = Lemma("abs(E(N)) <= 2*eta^2*q", _GIVEN, uses=["E(eps^2) <= 1"], name="mean")
VARIANCE = Lemma(
    "Var(N) <= 18*eta^2*q*Lambda + 8*eta^4*q^2",
    _GIVEN,
    uses=[
        "E(N^2) <= 8*eta^2*z^2*(1 - eta^2*q^2)^2 + 8*eta^4*q^2",
        "z^2*(1 - eta^2*q^2)^2 <= q*Lambda",
    ],
    name="variance",
)

CLAIMS = [
    Claim(
        id="lemma-e.5",
        place="Lemma E.5, section E.2",
        title="The moment profile of the bandit",
        says=[DIFFERENCE, MEAN, VARIANCE],
        hypotheses="$N$, $z$ and $q$ are those of Lemma E.4, whose proof shows $eta q <= 1$. Until "
        "$X_t$ exceeds $Lambda$, the Cauchy-Schwarz inequality gives $z^2 <= q Lambda$.",
        assumes=[Fact.CAUCHY_SCHWARZ],
        rests_on=["lemma-e.4"],
        notes=[
            "The proof uses $eta q <= 1/2$, but $eta q$ can be 1 in round 1. The bounds need only "
            "1.",
            "The bounds depend on $x_t$, so the conditioning is taken to include $x_t$, as it does "
            "in the paper's assumption on the noise.",
        ],
    )
]
