"""Lemma E.4: the recursion for X_t."""

from tailaudit import Claim, Lemma

#: Before any round. The arm is written as V w, so that w is V^-1 x.
STATE = (
    "P psd; w vector; lambda, L > 0; 0 < eta <= lambda/L^2; V = lambda*I + P; x = V*w; "
    "norm(x) <= L; q = dot(x, w)"
)
NOISE = "N = 2*eta*eps*z - 2*eta^3*eps*z*q^2 + 2*eps^2*eta^2*q"

RECURSION = Lemma(
    "dot(u_new, V_new*u_new) <= dot(u, V*u) + N",
    f"u vector; {STATE}; z = dot(u, x); u_new = u + eta*(eps - z)*w; "
    f"V_new = V + eta*outer(x, x); {NOISE}",
    uses=["0 <= eta*q <= 1"],
)

CLAIMS = [
    Claim(
        id="lemma-e.4",
        place="Lemma E.4, section E.1",
        title="The one-round recursion of the bandit",
        says=RECURSION,
        hypotheses="That is $X_t <= X_{t-1} + N_t$, with $u = theta_{t-1} - theta_*$, "
        "$V = V_{t-1}$, the arm $x$ and the noise $eps$. So $w = V^-1 x$, and the new $u$ is that "
        "of (E.1).",
        rests_on=["equation-e.1"],
    )
]
