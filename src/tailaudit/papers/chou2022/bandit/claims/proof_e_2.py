"""The proof of Theorem E.2 from Theorem E.3: theta* lies in every B_t, and the widths sum."""

from flint import fmpq

from tailaudit import Bound, Claim, Lemma, Reading
from tailaudit.checks import Exact, Fact, Replay, Witness, rational, real, show

from ...sgd.claims.recursion import witness_steps
from ..beta import CONSTANT, FORMULA
from .parameters import LARGEST_DELTA, level, radius
from .theorem_e2 import REGRET
from .theorem_e3 import ERROR

START = Lemma(
    "lambda*norm(theta)^2 <= beta",
    f"theta vector; norm(theta) <= L_star; lambda > 0; beta >= {CONSTANT}*L_star^2*lambda",
)
#: Seen from theta_{t-1}, the most hopeful member of B_t lies at u, and theta* at v.
ONE_ROUND = Lemma(
    "dot(best - x, theta) <= 2*sqrt(beta*dot(x, w))",
    "best, theta, u, v, w vector; V psd; x = V*w; dot(u, V*u) <= beta; dot(v, V*v) <= beta; "
    "dot(best, theta) <= dot(x, theta - v + u)",
)


def leaves_the_ball(noisy: int, T: int, L_star: str, delta: str) -> Replay:
    """One arm x = 1 and theta* = 0. The noise is +1 for `noisy` rounds and 0 after them."""
    theta, X = fmpq(0), [fmpq(0)]
    for t in witness_steps(T):  # V_{t-1} = t
        theta += (int(t <= noisy) - theta) / t
        X.append((t + 1) * theta**2)
    beta, bound = radius(noisy + 1, 1, L_star, delta), level(ERROR, T, 1, L_star, delta)
    return Replay(
        hypotheses={
            "round noisy + 1 is played": 0 <= noisy < T,
            "$L_* > 0$ and $0 < delta < 1$": rational(L_star) > 0 and 0 < rational(delta) < 1,
            "every $X_t$ is within Theorem E.3's bound": real(max(X)) < bound,
        },
        observed=f"$X_{noisy} = {X[noisy]}$",
        claimed=f"at most $beta_{noisy + 1} = {show(beta)}$",
        violated=real(X[noisy]) > beta,
    )


def derivation(claimed: Bound = REGRET) -> dict[str, bool]:
    summed = Lemma(
        f"4*beta*T*2*d*log(1 + T/d)*L^2/lambda <= ({claimed.formula})^2",
        f"lambda, L, L_star > 0; d, T >= 1; 0 < delta < 1; beta = {FORMULA}",
    )
    return {
        "$X_0 <= lambda L_*^2 <= beta$, and Theorem E.3 puts $theta_*$ in the later $B_t$": (
            START.is_proved
        ),
        "by optimism a round's regret is then at most $2 sqrt(beta q)$, where $q$ is $|x_t|^2$ in "
        "the inverse of $V_{t-1}$": ONE_ROUND.is_proved,
        "Cauchy-Schwarz and Lemma E.6 give $R_T^2 <= 4 beta T (2 d log(1 + T/d) / eta)$, which is "
        "within the theorem's bound": summed.is_proved,
    }


def _beta(step: str) -> str:
    noise = f"d lambda log(1 + {step}/d) log(1/delta) / L^2"
    return f"$$beta_t = {CONSTANT} max{{L_*^2 lambda, {noise}}}$$"


_PATH = (
    "One arm $x = 1$, $theta_* = 0$, $lambda = L = 1$, $L_* = {L_star}$, $T = {T}$ and $delta = "
    "{delta}$. The noise is $+-1$ up to round {noisy} and 0 after it. "
)

CLAIMS = [
    Claim(
        id="proof-e.2",
        place="Proof of Theorem E.2, section E.3",
        title="From the confidence bound to the regret",
        printed=Reading(
            f"With {_beta('t')}, the event of Theorem E.3 puts $theta_*$ in every $B_t$, and "
            f"summing the widths gives the regret bound with the constant {REGRET.constant:g}.",
            [
                Witness(
                    "on-one-path",
                    _PATH + "When it is +1 throughout, the theorem's event holds and $theta*$ "
                    "leaves $B_t$. The path is rare: it breaks the deduction, not the probability.",
                    leaves_the_ball,
                    {"noisy": 6000, "T": 10_000, "L_star": "1", "delta": "0.1"},
                ),
                Witness(
                    "on-every-path",
                    _PATH
                    + "With either sign, the theorem's event holds and $theta*$ leaves $B_t$.",
                    leaves_the_ball,
                    {"noisy": 1, "T": 100, "L_star": "0.01", "delta": "0.995"},
                ),
            ],
        ),
        repaired=Reading(
            f"The same with {_beta('T')}, as Algorithm 3 has it. The regret bound then holds on "
            "the event of Theorem E.3. Given that theorem, repaired to $delta <= "
            f"{LARGEST_DELTA}$, it holds with probability $1 - delta$.",
            [
                Exact(
                    "every-step",
                    "each step is decided for all parameters, with Theorem E.3 as repaired",
                    derivation,
                    assumes=[Fact.CAUCHY_SCHWARZ],
                )
            ],
        ),
        impact="misprint",
        failure="The proof writes $t$ for $T$ in $beta_t$, a radius that Theorem E.3 does not "
        "cover; Algorithm 3 has $T$.",
        rests_on=["theorem-e.3", "lemma-e.6"],
        notes=[
            "The closing displays have $=$ for $<=$ and $n$ for $d$. The last logarithm is read as "
            "under the root, as in the theorem; the text extracted from PDF leaves that unclear."
        ],
    )
]
