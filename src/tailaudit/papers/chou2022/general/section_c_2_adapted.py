"""Section C.2: the noise sum S_t, with its product multiplied out, is "no longer adapted"."""

from collections.abc import Callable, Sequence
from itertools import product
from math import prod

from flint import fmpq

from tailaudit import Claim, Lemma, Reading
from tailaudit.checks import Exact, Replay, Witness, rational

# The (H_t, N_t) drawn so far.
Draws = Sequence[tuple[fmpq, fmpq]]
_MOST_PATHS = 10_000
DIFFERENCE = Lemma(
    "S[t] == X[t] - prod(H[i], i, 1, t)*X[0]",
    "t integer; t >= 0; H, N sequence; X[k] = H[k]*X[k-1] + N[k]; "
    "S[0] = 0; S[k] = H[k]*S[k-1] + N[k]",
)


def noise_sum(draws: Draws) -> fmpq:
    return sum((n * prod(h for h, _ in draws[i + 1 :]) for i, (_, n) in enumerate(draws)), fmpq(0))


def independent_draws(X_0: str, H: list[str], N: list[str], T: int) -> Replay:
    """Each step draws H_t and N_t from the lists. X generates the filtration, as in section 2.1."""
    law = list(product(map(rational, H), map(rational, N)))
    if not 1 <= T <= 8 or len(law) ** T > _MOST_PATHS:
        raise ValueError(f"a witness has 1 to 8 steps and at most {_MOST_PATHS:,} paths")
    histories: dict[tuple[fmpq, ...], list[Draws]] = {}
    for t in range(1, T + 1):
        for draws in product(law, repeat=t):
            X = [rational(X_0)]
            for h, n in draws:
                X.append(h * X[-1] + n)
            histories.setdefault(tuple(X), []).append(draws)

    def undetermined(quantity: Callable[[Draws], object]) -> int:
        return sum(len(set(map(quantity, alike))) > 1 for alike in histories.values())

    unknown = undetermined(noise_sum)
    return Replay(
        hypotheses={
            "$H_t > 0$, and it is random": min(law)[0] > 0 and len({h for h, _ in law}) > 1,
            "$H_t$ and $N_t$ are adapted": undetermined(lambda draws: draws[-1]) == 0,
        },
        observed=f"$X_0, ..., X_t$ leave $S_t$ open on {unknown} of {len(histories)} histories",
        claimed="a sum that is not adapted",
        violated=unknown == 0,
    )


def _repair() -> dict[str, bool]:
    half, signs = fmpq(1, 2), (fmpq(1), fmpq(-1))
    first = (half, fmpq(1))
    mean = sum(noise_sum([first, (half, n)]) for n in signs) / 2
    return {
        "$S_0 = 0$ and $S_t = H_t S_{t-1} + N_t$, so by induction $S_t = X_t - D_t X_0$": (
            DIFFERENCE.is_proved
        ),
        f"with $H = 1/2$ and fair signs for $N$, $S_2$ has the mean {mean} given $S_1 = 1$": (
            mean != noise_sum([first])
        ),
    }


CLAIMS = [
    Claim(
        id="section-c.2-adapted",
        name="Section C.2 (last paragraph)",
        place="Section C.2, last paragraph",
        title="What the multiplied-out noise sum lacks",
        printed=Reading(
            "For $X_t = H_t X_{t-1} + N_t$, the process $$S_t = sum_{i <= t} H_{i+1} ... H_t N_i$$ "
            "is not adapted.",
            [
                Witness(
                    "random-factors",
                    "$X_0 = {X_0}$, and each of {T} steps draws $H_t = 1/2$ or 2 and $N_t = +-1$",
                    independent_draws,
                    {"X_0": "1", "H": ["1/2", "2"], "N": ["1", "-1"], "T": 2},
                )
            ],
        ),
        repaired=Reading(
            "$$S_t = X_t - D_t X_0$$, where $D_t$ is the product of the $H_i$, so it is "
            "adapted whenever they are. It need not be a martingale, even if the $N_t$ are fair "
            "signs.",
            [Exact("identity", "by induction, and on one exact case", _repair)],
        ),
        impact="misprint",
        failure="The sum is adapted; what it lacks is the martingale property, so the point that "
        "concentration does not apply to it stands.",
        notes=[
            "For a fixed $t$, its $i$-th term does depend on the later $H_j$, which may be what is "
            "meant."
        ],
    )
]
