"""Lemma D.3: the recursion for X_t, and its unfolding (D.4)."""

from collections.abc import Iterator

import numpy as np

from tailaudit import Claim, Reading
from tailaudit.checks import Context, Exact, Inequality, Sides, sympy

from .families import directions, laws
from .noise import Law, paper_noise, terms


def derivation() -> dict[str, bool]:
    def zero(expression: sympy.Expr) -> bool:
        return bool(sympy.cancel(expression) == 0)

    # Entry (i, j): y = Y_ij, q = (Y v)_i, z = z_i and row = A_j, so (Y B)_ij = q row, C_ij = z row.
    y, q, z, row, a, gap, x, minor, noise = sympy.symbols("y q z row a gap x M N", real=True)
    eta, h, d = sympy.symbols("eta H D", positive=True)
    above, below, slack, earlier = sympy.symbols("above below slack earlier", nonnegative=True)
    step = eta / (1 + eta * a)
    moved = y + step * (z - q) * row
    pull = y * (z - q) * row
    # lambda_j = lambda_k + above and lambda_{k+i} = lambda_{k+1} - below.
    mean_pull = -(gap + above + below) * y**2
    n = 2 * eta * (pull - mean_pull - step * a * pull) + 2 * step**2 * (q**2 + z**2) * row**2
    room = (step * (z + q) * row) ** 2 + 2 * eta * (above + below) * y**2
    next_x = h * (d * (x + minor) - earlier) + noise - slack
    return {
        "(D.5) solves $Y_t (I + eta B) = Y + eta C$": zero(
            moved + eta * (q + step * (z - q) * a) * row - (y + eta * z * row)
        ),
        "$E[C - Y B]$ has the entries $(lambda_{k+i} - lambda_j) Y_ij$": mean_is_diagonal(),
        "each entry's share of $(1 - 2 eta gap) X_{t-1} + N_t - X_t$ is $(eta (C + Y B)_ij / (1 + "
        "eta a))^2 + 2 eta (lambda_j - lambda_{k+i} - gap) Y_ij^2$": zero(
            (1 - 2 * eta * gap) * y**2 + n - moved**2 - room
        ),
        "with $1 - 2 eta gap > 0$, (D.4) passes from $t - 1$ to $t$": sympy.expand(
            h * d * (x + minor + noise / (h * d)) - next_x
        ).is_nonnegative,
    }


def mean_is_diagonal() -> bool:
    """C - Y B = (z - Y v)(v^T + z^T Y); put in the blocks of E x x^T, in symbolic dimensions."""
    k, m = sympy.symbols("k m", positive=True, integer=True)
    y = sympy.MatrixSymbol("Y", m, k)
    top, bottom = sympy.MatrixSymbol("top", k, k), sympy.MatrixSymbol("bottom", m, m)
    left = sympy.BlockMatrix([[-y, sympy.Identity(m)]])
    right = sympy.BlockMatrix([[sympy.Identity(k)], [y]])
    mean = sympy.block_collapse(left * sympy.BlockDiagMatrix(top, bottom) * right)
    return bool((mean - (bottom * y - y * top)).doit().is_ZeroMatrix)


def paths(context: Context) -> Iterator[Sides]:
    rng = context.rng("lemma-d.3-paths")
    steps = context.settings.pick(quick=40, default=150, full=1000)
    for family, law in laws(rng):
        if law.n == law.atoms.shape[1] <= 16:
            yield from _path(f"{family}, n = {law.n}, k = {law.k}", law, steps, rng)


def _path(label: str, law: Law, steps: int, rng: np.random.Generator) -> Iterator[Sides]:
    """The algorithm on W with QR: X_t owes nothing to (D.5)."""
    k = law.k
    y = rng.normal(size=law.state_shape)
    y /= np.linalg.norm(y)
    w = np.vstack([np.eye(k), y])
    etas = 0.49 * rng.uniform(size=steps) ** 3
    x, noise = np.ones(steps + 1), np.empty(steps)
    for t, outcome in enumerate(rng.choice(len(law.weights), steps, p=law.weights)):
        sample = law.atoms[outcome]
        noise[t] = paper_noise(terms(law, y, x[t], etas[t]))[outcome]
        w = np.linalg.qr(w + etas[t] * np.outer(sample, sample @ w)).Q
        y = w[k:] @ np.linalg.inv(w[:k])
        x[t + 1] = np.sum(y**2)
    factors = 1 - 2 * etas * law.gap
    one = Sides(f"one step, {label}", x[1:], factors * x[:-1] + noise, x[:-1] + np.abs(noise))
    yield one.with_variant("one step without $N_t$", factors * x[:-1])
    d = np.cumprod(factors)
    minor, size = np.cumsum(noise / d), d * (x[0] + np.cumsum(np.abs(noise) / d))
    unrolled = Sides(f"(D.4), {label}", x[1:], d * (x[0] + minor), size)
    yield unrolled.with_variant("(D.4) with half of $M_t$", d * (x[0] + minor / 2))


def states(context: Context) -> Iterator[Sides]:
    rng = context.rng("lemma-d.3-states")
    x, eta, _ = np.ix_(np.geomspace(1e-6, 4, 5), np.geomspace(1e-3, 0.49, 4), np.zeros(1))
    for family, law in laws(rng):
        for state, direction in directions(law, rng):
            step = terms(law, direction, x, eta)
            noise = paper_noise(step)
            label = f"{family}, Y {state}: n = {law.n}, k = {law.k}"
            pull = 2 * eta * law.gap * x
            sides = Sides(label, step.change, noise - pull, x + np.abs(noise))
            yield sides.with_variant("twice the gap", noise - 2 * pull)


CLAIMS = [
    Claim(
        id="lemma-d.3",
        place="Lemma D.3, section D.1",
        title="The recursion for Oja's algorithm",
        printed=Reading(
            "Wherever $Y_t$ exists, $X_t <= (1 - 2 eta_t gap) X_{t-1} + N_t$. With these factors "
            "positive, as section 3.1 requires, (D.4) follows: $$X_t <= prod_{s=T_0+1}^t (1 - 2 "
            "eta_s gap) (X_{T_0} + M_t)$$.",
            [
                Exact(
                    "entry-by-entry",
                    "The slack of one step is a sum of non-negative terms, for all $n$ and $k$.",
                    derivation,
                ),
                Inequality("paths", "Every step of paths of the algorithm with QR.", paths),
                Inequality("states", "Every outcome at states up to $X = 4$.", states),
            ],
        ),
        rests_on=["lemma-c.1"],
        notes=[
            "The lemma does not repeat that the factors are positive, which (D.4) needs. The rest "
            "of the appendix takes $eta <= 1/10$, which ensures it.",
            "The update is taken with the plus sign that the proof uses, and the expectations in "
            "$N_t$ as conditional on the past.",
            "Two lines of the proof print $+ tr(Y^T C)$ inside the bracket where $-$ is meant; "
            "(D.6) has the right sign. The derivation here does not need the proof's Lemma A.4.",
        ],
    )
]
