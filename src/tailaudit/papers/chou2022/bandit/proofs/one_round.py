"""One round of Algorithm 3 and the sums over rounds, for any arms, noise law and dimension.

The profile and the sharper theorems are proved from these. docs/chou2022.md writes them out.
"""

from typing import Any

from tailaudit.checks import Fact, symbolic_formulas, sympy, vanishes
from tailaudit.framework import Budgets, Process

from ...deduction import Known, Linear, Proof
from ..claims import lemma_e_6
from ..claims.equation_e_1 import UPDATE

FACTS = [Fact.CAUCHY_SCHWARZ, Fact.SPECTRAL, Fact.DETERMINANTS]


def error_after(X: Any, z: Any, q: Any, eta: Any, eps: Any) -> Any:
    """X_t. By (E.1) the new error combines u and V^-1 x, whose inner products in V are known."""
    gram = sympy.Matrix([[X, z], [z, q]])
    error = sympy.Matrix([1, eta * (eps - z)])
    return error.dot(gram * error) + eta * error.dot(gram[:, 1]) ** 2


class Round(Proof):
    """u = (theta_{t-1} - theta*).x and s = eta x' V_{t-1}^-1 x are fixed before the noise eps.

    N_t = `drift` + `swing` eps, and `volume` is D = d log(1 + t/d).
    """

    def __init__(self) -> None:
        super().__init__(
            {"Algorithm 3's update gives (E.1)": UPDATE.is_proved} | lemma_e_6.derivation()
        )
        self.lam, self.L, self.L_star = sympy.symbols("lambda L L_star", positive=True)
        self.d, self.t, self.volume = sympy.symbols("d t D", positive=True)
        self.s, self.X, self.X_0, self.reach = sympy.symbols("s X X_0 reach", nonnegative=True)
        self.u, self.eps = sympy.symbols("u eps", real=True)
        self.eta = self.lam / self.L**2
        eta, s, u, eps = self.eta, self.s, self.u, self.eps
        self.total = Linear("sum", [s, self.reach], self.t)
        self.short = self.given(s, 1)  # Lemma E.6's first step
        self.bounded = self.given(eps**2, 1)
        self.start = self.given(self.X_0, self.lam * self.L_star**2)

        self.cost = eta * s * (1 + s)
        self.drift, self.swing = self.cost - eta * u**2 * (1 + s - s**2), 2 * eta * u * (1 - s**2)
        self.show(
            "$X_t <= X_{t-1} + N_t$, for $N_t = eta s (1 + s) - eta u^2 (1 + s - s^2) + 2 eta u (1 "
            "- s^2) eps$",
            error_after(self.X, u, s / eta, eta, eps),
            self.X + self.drift + self.swing * eps,
            self.bounded * self.cost,
        )
        self.mean = self.show(
            "$E N_t <= eta s (1 + s) - eta u^2$",
            self.drift,
            self.cost - eta * u**2,
            self.short * (eta * u**2 * s),
        )
        self.spread = self.show(
            "$N_t$ is within $2 eta |u|$ of its mean",
            self.swing**2,
            4 * eta**2 * u**2,
            self.short * (4 * eta**2 * u**2 * s**2 * (1 + s)),
        )

    def tilt(self, p: Any) -> None:
        tilted = sympy.Symbol("log E exp(p N)", real=True)
        hoeffding = self.given(tilted, p * self.drift + p**2 * self.swing**2 / 2)
        self.check("the exponent $p$ is positive", p.is_positive)
        self.show(
            "by Hoeffding's lemma, $log E exp(p N_t) / p <= eta s (1 + s)$",
            tilted / p,
            self.cost,
            hoeffding * (1 / p) + self.mean + self.spread * (p / 2),
        )

    def sums(self) -> tuple[list[Known], list[Known]]:
        """Two bounds on the sum of s, and two on the sum of s (1 + s): with d, and with D alone."""
        s, d, D, short, total = self.s, self.d, self.volume, self.short, self.total
        log, (below_log, _) = sympy.log(1 + s), self.logarithm(s)
        logs = self.given(total(log), D)  # Lemma E.6: the logs add up to log(det V_t / det V_0).
        share, shares = s**2 / (1 + s), self._shares()

        def summed(name: str, term: Any, weights: tuple[int, int], *because: Known) -> Known:
            of_log, of_share = weights
            text = f"the sum of {name} is at most {of_log * D + of_share * d}"
            each = self.show(text, term, of_log * log + of_share * share, *because)
            return self.show(
                text,
                total(term),
                of_log * D + of_share * d,
                total(each) + logs * of_log + shares * of_share,
            )

        return [
            summed("s", s, (1, 1), below_log),
            summed("s", s, (2, 0), 2 * below_log, short * (s / (2 + s))),
        ], [
            summed("s (1 + s)", s + s**2, (1, 3), below_log, short * share),
            summed("s (1 + s)", s + s**2, (3, 0), 3 * below_log, short * (s * (4 + s) / (2 + s))),
        ]

    def _shares(self) -> Known:
        """The sum of s^2 / (1 + s) is at most d. `reach` is |V^-1 x|^2."""
        s, eta, total = self.s, self.eta, self.total
        # V_t = V (1 + a b) for the column a = eta V^-1 x and the row b = x', with b a = s.
        a, b = sympy.symbols("a b", commutative=False)
        product = ((1 + a * b) * (1 + s - a * b)).expand().subs(a * b * a * b, s * a * b)
        self.check(
            "$V_t^-1 = V^-1 - eta V^-1 x x' V^-1 / (1 + s)$, so the trace of $lambda V^-1$, which "
            "starts at $d$ and stays positive, falls by $lambda eta |V^-1 x|^2 / (1 + s)$",
            product.expand() == 1 + s,
        )
        fall = self.lam * eta * self.reach / (1 + s)
        falls = self.given(total(fall), self.d)
        cauchy_schwarz = self.given(s**2, eta**2 * self.L**2 * self.reach)
        text = "that fall is at least $s^2 / (1 + s)$, whose sum is so at most $d$"
        each = self.show(text, s**2 / (1 + s), fall, cauchy_schwarz * (1 / (1 + s)))
        return self.show(text, total(s**2 / (1 + s)), self.d, total(each), falls)


def profile_steps(process: Process) -> dict[str, bool]:
    """The formulas of `process` itself are what is proved, for all values of its parameters."""
    proof, budgets = Round(), process.profile
    assert isinstance(budgets, Budgets)
    eta, s, d, t = proof.eta, proof.s, proof.d, proof.t
    cap = sympy.Symbol("Lambda", nonnegative=True)
    symbols = {"lambda": proof.lam, "L": proof.L, "L_star": proof.L_star, "d": d, "t": t}
    symbols["Lambda"] = cap
    claimed = symbolic_formulas(process, symbols | {"logdet": proof.volume})
    logdet = symbolic_formulas(process, symbols)["logdet"]
    proof.check("$logdet$ is $D = d log(1 + t/d)$", vanishes(logdet - d * sympy.log(1 + t / d)))
    proof.check("the recursion starts at $t = 0$", process.start == 0)
    proof.show("$X_0$ is within the initial bound", proof.X_0, claimed["initial"], proof.start)
    if budgets.exponent:
        proof.tilt(claimed["exponent"])
    (widths, _), (costs, _) = proof.sums()
    proof.show(
        "the sum of $eta s (1 + s)$ is within the budget of the means",
        proof.total(proof.cost),
        claimed["mean"],
        costs * eta,
    )
    cauchy_schwarz, below = proof.given(eta * proof.u**2, s * proof.X), proof.given(proof.X, cap)
    swing = proof.show(
        "the square of that half-width, which bounds the variance and by Hoeffding's lemma the "
        "proxy, is at most $4 eta s Lambda$",
        proof.swing**2,
        4 * eta * s * cap,
        proof.spread + (cauchy_schwarz + below * s) * (4 * eta),
    )
    for name, budget in {"variances": claimed["variance"], "proxies": claimed["proxy"]}.items():
        proof.show(
            f"the sum of $4 eta s Lambda$ is within the budget of the {name}",
            proof.total(swing.high),
            budget,
            widths * (4 * eta * cap),
        )
    text = "$|N_t - E N_t|$ is within the difference"
    largest = proof.show(
        text,
        (proof.swing * proof.eps) ** 2,
        4 * eta * cap,
        proof.bounded * proof.spread.low + swing + proof.short * (4 * eta * cap),
    )
    proof.show(text, sympy.sqrt(largest.high), claimed["difference"])
    return proof.steps
