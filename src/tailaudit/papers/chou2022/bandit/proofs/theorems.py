"""The bandit's sharper theorems, and what puts the paper's level above them."""

from tailaudit import Rules, Theorem

from ..model import OPTIMISM
from .one_round import NUMBERS, one_round, tilted


def _error(p: Rules) -> tuple[Theorem, Theorem, Theorem]:
    step, sums = one_round(p)
    p.let("Z[t] = (X[t] - X[0] - eta*C[t])/(2*eta)")
    p.let("b[t] = lambda*L_star^2 + eta*(D[t] + min(3*d, 2*D[t]) + 2*log(1/delta))")
    drift = p.drift("exp(Z[t])", tilted(p, step, "Z[t]", "Z[t-1]"), keeping="Z")
    below = p.show(
        "Z[t] <= log(1/delta)", p.ville(drift, level="1/delta", keeping="Z"), keeping="Z"
    )
    start = p.show("X[0] <= lambda*L_star^2")
    return (
        p.show("X[t] <= b[t]; X[0] <= lambda*L_star^2", below, sums, start, keeping="X, S, C, D"),
        step,
        sums,
    )


def error(p: Rules) -> Theorem:
    """One supermartingale serves all rounds."""
    return _error(p)[0]


def regret(p: Rules) -> Theorem:
    """While theta* lies in the ellipsoid, a round loses at most 2 sqrt(beta s / eta)."""
    inside, step, sums = _error(p)
    p.let("loss = regret[t] - regret[t-1]; z_best = dot(u[t-1], best); q = dot(best, w_best)")
    p.let("D_T = d*log(1 + T/d); B = D_T + min(d, D_T); k = sqrt(beta*B/(eta*T))")
    kept = f"{NUMBERS}, regret, z_best, q, S, C, D, D_T, b, B, k"
    volume = p.show("D_T > 0; 0 < D[t] <= D_T", p.assume("t <= T"))
    positive = p.show("D_T > 0; B > 0; beta > lambda*L_star^2")
    positive = p.show(
        "B > 0; k > 0; k^2*eta*T == beta*B; beta > lambda*L_star^2", positive, keeping="B, D_T"
    )
    within = p.show("X[t] <= b[t] <= beta", inside, volume, keeping="X, D")

    hope = p.show("loss + z_best - z <= sqrt(beta*s/eta) - sqrt(beta*q)", p.step(OPTIMISM))
    reach = p.show("s >= 0; q >= 0; eta*z^2 <= s*X[t-1]; z_best^2 <= q*X[t-1]", step)
    lines = "-z_best <= sqrt(beta*q); z <= sqrt(beta*s/eta); loss <= 2*sqrt(beta*s/eta)"
    lost = p.show(lines, p.assume("X[t-1] <= beta"), reach, hope, keeping=kept)
    lost = p.show("loss <= k + beta*s/(eta*k)", lost, positive, keeping=kept)
    total = p.induction(
        "X[t] <= beta; regret[t] <= k*t + beta*S[t]/(eta*k)",
        *(p.show("X[0] <= lambda*L_star^2"), positive, within, lost),
        until="T",
        keeping=kept.replace("S, ", ""),
    )
    last = p.show("S[t] <= B", sums, volume, keeping="S, C, D, D_T")
    most = p.show("regret[t] <= 2*k*T", total, last, positive, keeping=kept)
    root = p.show("k*T == L*sqrt(beta*T*B/lambda)", positive, keeping="k, B")
    same = p.show(
        "B == D[t] + min(d, D[t])", p.show("D[t] == D_T", p.assume("t == T")), keeping="D, D_T"
    )
    p.let("claimed = L*sqrt(beta*T*(D[t] + min(d, D[t]))/lambda)")
    root = p.show("k*T == claimed", root, same, positive, keeping="k, B, D")
    return p.show("regret[t] <= 2*claimed", most, root, keeping="regret, k, claimed")


def papers_level(p: Rules, delta: str) -> Theorem:
    """The sharper bound b at the horizon and at this chance is at most 64 times the paper's M."""
    p.let("l = log(1/delta); D_T = d*log(1 + T/d); M = max(L_star^2*lambda, eta*D_T*l)")
    p.let(f"b = lambda*L_star^2 + eta*(D_T + min(3*d, 2*D_T) + 2*log(1/{delta}))")
    sizes = p.show(f"l >= 1/10; D_T >= 2/3; log(1/{delta}) <= l + 1")
    return p.show("M > 0; b <= 64*M", sizes, keeping="D_T")
