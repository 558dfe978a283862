"""Theorem 1, reconstructed from its proof: the last iterate converges at the rate 1/T."""

from tailaudit import Bound, Claim, Lemma, Proof, Rules, Theorem
from tailaudit.checks import Exact
from tailaudit.tightness import Forces

from ..background import ABOUT, HYPOTHESES
from ..model import PCA_STEP
from ..setting import KERNEL_PCA
from . import lemma_2, lemma_3
from .sharper import PROVED

_ERROR = Bound("8/t*(C*lambda*sqrt(r) + C^2*(8 + 6*tau))", event="last", first_step=2, strict=False)
ERROR = KERNEL_PCA.written_out(_ERROR)


def _reconstruction() -> dict[str, bool]:
    given = "T >= 2; t = T"
    equation_4 = "4/T*(S^2 + lambda*gamma + 2*G^2*tau + 2*G*D*tau/3 + G*D)"
    combined = Lemma(
        f"{lemma_2.RIGHT_SIDE} == {equation_4}", [given, f"W = 2*({lemma_3.MARTINGALE.formula})"]
    )
    constants = "r >= 0; S = sqrt(10)*C; gamma = 2*C*sqrt(r); G = 2*C; D = 3*C"
    tested = Lemma(f"{equation_4} == {_ERROR.formula}", [given, constants])
    return {
        "Lemma 3 in Lemma 2 gives equation (4)": combined.is_proved,
        "Lemma 4's constants in equation (4) give the bound tested": tested.is_proved,
    }


def _from_the_sharper(p: Rules) -> list[Theorem]:
    """Neither the ranks nor log log T is needed."""
    p.let("l = log(1/delta); x = 1 + 2*l + log(1 + 2*sqrt(l) + 2*l)")
    size = p.show("l > 0; 0 < x <= 2 + 3*l", p.show("l > 0"), keeping="l")
    sharper = p.show("X[t] <= C^2*x*2*(2*t - 1)/(3*t*(t - 1))", p.theorem(PROVED), keeping="X")
    epochs = p.show("ceil(2*log2(t)) >= 1; log(ceil(2*log2(t))/delta) >= l", p.assume("t >= 2"))
    bound = p.show(
        "l > 0; X[t] <= C^2*(4 + 6*l)/t", sharper, size, p.assume("t >= 2"), keeping="X, x, l"
    )
    return [bound, epochs, p.step("r[t] >= 0")]


THEOREM = Claim(
    id="kpca-theorem-1",
    name="Kernel PCA's Theorem 1",
    place="Theorem 1 (reconstructed), kernel PCA supplement",
    title="Stochastic kernel PCA converges at rate $1/T$ (reconstructed)",
    says=_ERROR,
    about=KERNEL_PCA,
    hypotheses=f"Reconstructed from its proof. {HYPOTHESES} Let $r$ be the greatest rank of $Z_1$ "
    "to $Z_t$.",
    proof=[
        Exact("reconstruction", "the bound follows from Lemmas 2 to 4", _reconstruction, "part"),
        Proof(PCA_STEP, _from_the_sharper, uses=[PROVED.id], note="The bound is reconstructed."),
    ],
    also=[Forces("kpca-theorem-1")],
    rests_on=("kpca-lemma-2", "kpca-lemma-3", "kpca-lemma-4"),
    notes=(
        "The supplement proves Theorem 1 without stating it or the algorithm. Both are "
        "reconstructed from that proof, so the main paper's wording is not what is judged.",
        "Its $T$ is $t$ here. At $T = 1$ the bound holds $log 0$ and Lemma 2 divides by 0. That is "
        "taken to lie outside the statement, and not as a failure.",
        "$K$ is the kernel matrix as it is, not centred.",
    ),
    **ABOUT,
)
CLAIMS = [THEOREM]
