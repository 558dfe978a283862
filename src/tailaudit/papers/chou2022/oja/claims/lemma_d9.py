"""Lemma D.9: the difference, mean and variance of Oja's noise N_t, until the process stops."""

from typing import Any

import numpy as np

from tailaudit import Claim, Lemma, Repair
from tailaudit.checks import Context, Exact, Fact, Measure, real

from .noise import Law, paper_noise, terms
from .profile import DerivedProfile

_PLACE = "Lemma D.9, section D.2"
_FACTS = [Fact.CAUCHY_SCHWARZ, Fact.SPECTRAL]
_INDICATOR = (
    "The extracted text has the indicator of $tau > t$ here. It is read as $tau >= t$, as in the "
    "proof and in Definition 3.3, since the extraction confuses the two signs elsewhere."
)

#: Every point is an instance of the lemma, so this can refute it.
ONE_COLUMN = [
    "0 < eta <= 1/10; 0 < z < v",
    "w[s] = (-1)^s*z; A[s] = v + y*w[s]; p[s] = (w[s] - y*v)*y*A[s]; g[s] = 1/(1 + eta*v*A[s])",
    "R[s] = g[s]^2*(y^2*v^2 + 1 - v^2)*A[s]^2 - g[s]*v*A[s]*p[s]",
    "N[s] = 2*eta*(p[s] + (v^2 - z^2)*y^2) + 2*eta^2*R[s]",
]
_IN_ONE_COLUMN = (
    "for $k = 1$ and $W_{t-1} = (1, y, 0, ...)$. The sample starts $(v, w_s)$, with $s$ = 1 or 2 "
    "by a fair coin, so $lambda = v^2$."
)

# Every sample meets these, in any dimension, by the Cauchy-Schwarz inequality.
_ETA = "0 < eta <= 1/10"
_ROW = "0 < y <= 1/10; v, z >= 0; v^2 + z^2 <= 1; 0 <= A <= v + y*z"
_PULL = "abs(p) <= y*(z + y*v)*A"
_SQUARES = "abs(a) <= v*A; 0 <= S <= (z^2 + y^2*v^2)*A^2"
_K = "K == z^2 + y*v*z + 2*y^2*v^2"
# Each is the statement of one step, and is given to later ones.
_A_SIZE, _A_SIGN = "0 <= A <= 1.005", "a >= -1/400"
_P_SIZE = "abs(p) <= 0.71*y and abs(p) <= 1.1*y*A"
_K_SIZE = "K <= 1.003 and K*A^2 <= 1/4 + 3.1*y"
_BY_K, _BY_S = "S + abs(a)*abs(p) <= K*A^2", "abs(R) <= 1.001*(S + abs(a)*abs(p))"
_R_SIZE = "abs(R) <= 1/2 + 4*y and abs(R) <= 1.0045*A^2"
SAMPLE_STEPS = {
    "$A <= 1.005$, and $K = z^2 + y v z + 2 y^2 v^2$ is small": Lemma(
        f"{_A_SIZE} and {_K_SIZE}",
        [_ROW, _K],
        uses=["A <= 1.005 and z*A <= 1/2 + y and (z*A)^2 <= 1/4 + 2*y and K <= z^2 + y"],
    ),
    "$a >= -1/400$, and the bounds on $p$ hold": Lemma(
        f"{_A_SIGN} and {_P_SIZE}", [_ROW, _PULL, "a >= v^2 - y*v*z"]
    ),
    "$S + |a p| <= K A^2$": Lemma(_BY_K, [_K, _PULL, _SQUARES]),
    "$|R| <= 1.001 (S + |a p|)$": Lemma(
        _BY_S, [_ETA, _A_SIGN, "S >= 0; R == S/(1 + eta*a)^2 - a*p/(1 + eta*a)"]
    ),
    "the bounds on $R$ hold": Lemma(_R_SIZE, ["y > 0", _BY_S, _BY_K, _K_SIZE]),
}
ONE_SAMPLE = Exact(
    "derived-constants",
    "Every sample meets the conditions. With the lengths $v$ and $z$ of $V^T x_t$ and $Z^T x_t$, "
    "Cauchy-Schwarz gives $A <= v + y z$, $v^2 - y v z <= a$, $|a| <= v A$, $|p| <= y (z + y v) A$ "
    "and $S <= (z^2 + y^2 v^2) A^2$.",
    lambda: {text: lemma.is_proved for text, lemma in SAMPLE_STEPS.items()},
    shows="part",
    assumes=[Fact.CAUCHY_SCHWARZ],
)

#: Every law meets this, so this can confirm the lemma.
ANY_LAW = [
    f"A, p, R random; {_ETA}; 0 < y <= 1/10; Lambda = y^2; {_A_SIZE}; {_P_SIZE}; {_R_SIZE}",
    "E(A^2) <= lambda*(1 + Lambda); N = 2*eta*(p - E(p)) + 2*eta^2*R",
]
_FOR_ANY_LAW = (
    "This is for all $n$ and $k$, given the past, where $tau >= t$ and so $|Y|_F^2 <= Lambda_{t-1} "
    "<= Lambda$. In Lemma D.3's terms, $A = |x_t^T W (V^T W)^-1|$, $p = tr(Y^T C) - tr(Y^T Y B)$, "
    "$S = |Y B|_F^2 + |C|_F^2$ and $R = S / (1 + eta a)^2 - a p / (1 + eta a)$. The bound on $E "
    "A^2$ holds because $V$ and $Z$ span eigenspaces."
)

DIFFERENCE = Lemma(
    "abs(N) <= eta*(5*sqrt(Lambda) + eta)",
    ANY_LAW,
    uses=["-0.71*y <= E(p) <= 0.71*y and abs(N) <= eta*(5*y + eta)"],
)
MEAN = Lemma(
    "abs(E(N)) <= 2.03*eta^2*lambda", ANY_LAW, uses=["-1.0045*E(A^2) <= E(R) <= 1.0045*E(A^2)"]
)
VARIANCE = Lemma(
    "Var(N) <= 45*eta^2*lambda*Lambda + 30*eta^4*lambda",
    ANY_LAW,
    uses=[
        "p^2 <= 2*Lambda*A^2 and R^2 <= 2*A^2 and E(p^2) <= 2*Lambda*E(A^2) and E(R^2) <= 2*E(A^2)",
        "E((p + eta*R)^2) <= 2*E(p^2) + 2*eta^2*E(R^2) and Var(N) <= 4*eta^2*E((p + eta*R)^2)",
    ],
    name="variance",
)
ROUNDED = Lemma(
    "45*eta^2*lambda*Lambda + 30*eta^4*lambda "
    "<= (12*gamma^2*lambda*Lambda*gap^2 + 2*gamma^4*lambda)/gap^4",
    "gap, lambda, Lambda > 0; eta = gamma/(2*gap)",
    name="in terms of gamma",
)


def safe_fall(_: Context) -> dict[str, Any]:
    profile = DerivedProfile(cap=real("0.01"), largest_step=real("0.1"))
    return {"$Lambda_t / Lambda_{t-1}$": float((profile.range_root / 5) ** 2)}


def with_current_threshold(_: Context) -> dict[str, Any]:
    law, eta = Law(np.array([[0.8, 0.6], [0.8, -0.6]]), np.full(2, 0.5), 1), 0.01
    noise = paper_noise(terms(law, np.ones((1, 1)), np.array(0.01), np.array(eta)))
    return {"observed / claimed": float(noise.var() / (eta**2 * law.lam * (45e-4 + 30 * eta**2)))}


CLAIMS = [
    Claim(
        id="lemma-d.9-difference",
        name="Lemma D.9 (difference)",
        place=_PLACE,
        title="The range of Oja's noise",
        says=Lemma(
            "abs(N[1]) <= eta*(5*sqrt(now) + eta)",
            [*ONE_COLUMN, "v^2 + z^2 == 1; 0 < now <= 0.01; 0 < before <= 0.01; y^2 <= before"],
            name="falling-threshold",
        ),
        hypotheses="This is $|1{tau >= t} N_t| <= eta_t (5 sqrt(Lambda_t) + eta_t)$ "
        f"{_IN_ONE_COLUMN} The threshold is $Lambda_{{t-1}} = before$ and $Lambda_t = now$.",
        assumes=_FACTS,
        also=Measure(
            "safe-fall",
            "The printed bound holds whenever the ratio of successive thresholds is at least "
            "this. Section D.3.2 uses 1/4.",
            safe_fall,
        ),
        repair=Repair(
            says=DIFFERENCE,
            proof=ONE_SAMPLE,
            hypotheses=f"The bound has $Lambda_{{t-1}}$ for $Lambda_t$. {_FOR_ANY_LAW}",
            impact="misprint",
            why="The index is off by one: $tau >= t$ bounds $X_{t-1}$ by $Lambda_{t-1}$, so the "
            "bound fails where the threshold falls steeply. Constant thresholds are not affected.",
        ),
        rests_on=["lemma-a.4"],
    ),
    Claim(
        id="lemma-d.9-mean",
        name="Lemma D.9 (mean)",
        place=_PLACE,
        title="The conditional mean of Oja's noise",
        says=Lemma(
            "abs(N[1] + N[2])/2 <= 2*eta^2*v^2",
            [
                *ONE_COLUMN,
                "X[s] = g[s]^2*((y + eta*w[s]*A[s])^2 + (1 - v^2 - z^2)*(eta*A[s])^2)",
                "v^2 + z^2 <= 1; 0 < threshold <= 0.01; max(y^2, X[1], X[2]) <= threshold",
            ],
            name="flat-spectrum",
        ),
        hypotheses="This is $|E[1{tau >= t} N_t | F_{t-1}]| <= 2 eta_t^2 lambda$ "
        f"{_IN_ONE_COLUMN} The rest of its unit length lies along one of many further axes, with "
        "axis and sign uniform. The next error $X_s$ stays below the threshold, so $tau > t$ too.",
        assumes=_FACTS,
        repair=Repair(
            says=MEAN,
            proof=ONE_SAMPLE,
            hypotheses=_FOR_ANY_LAW,
            impact="corner",
            why="With a nearly flat spectrum in high dimension the mean approaches $2 eta^2 "
            "(lambda + lambda_{k+1} X_{t-1})$, which can exceed the bound by about 1%.",
        ),
        rests_on=["lemma-a.4"],
        notes=[
            _INDICATOR,
            "The witness refutes both readings. The repair needs $tau >= t$: the indicator of $tau "
            "> t$ depends on $x_t$, and would leave a term of order $eta sqrt(Lambda)$.",
            "The proof multiplies $E|C_t|^2$ by $Lambda$, though $C_t$ does not vanish with $Y$, "
            "and takes $|a_t| = |B_t|$, where only $<=$ holds.",
        ],
    ),
    Claim(
        id="lemma-d.9-variance",
        name="Lemma D.9 (variance)",
        place=_PLACE,
        title="The conditional variance of Oja's noise",
        says=[VARIANCE, ROUNDED],
        proof=ONE_SAMPLE,
        hypotheses=_FOR_ANY_LAW,
        assumes=_FACTS,
        also=Measure(
            "with-current-threshold",
            "If $Lambda$ meant $Lambda_t$: $x = (4/5, +-3/5)$, $W_0 = (1, 0.1)$ and $eta = 0.01$, "
            "with the threshold falling from 0.01 to 0.0001.",
            with_current_threshold,
        ),
        rests_on=["lemma-a.4"],
        notes=[
            "$Lambda$ is printed without an index. The bound holds for a constant threshold, and "
            "for any $Lambda >= Lambda_{t-1}$. With $Lambda_t$ it would fail where the threshold "
            "falls steeply, as the bounded difference does.",
            _INDICATOR,
        ],
    ),
]
#: For the claims that rest on all three items.
LEMMA_D9 = [claim.id for claim in CLAIMS]
