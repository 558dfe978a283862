"""Equation (3.1): unfolding a recursion, with the product D_t missing from the minor term."""

from tailaudit import Claim, Reading
from tailaudit.checks import Replay, Witness

from .lemma_c_1 import UNFOLDED, unfold_path


def sure_path(X: list[str], H: list[str], N: list[str]) -> Replay:
    path = unfold_path(X, H, N)
    bound = path.D * path.start + path.M
    return Replay(
        hypotheses={
            "$X_t <= H_t X_{t-1} + N_t$": path.obeys_recursion,
            "$H_t > 0$": all(h > 0 for h in path.H),
        },
        observed=f"$X_t = {path.end}$",
        claimed=f"at most $D_t X_{{T_0}} + M_t = {bound}$",
        violated=path.end > bound,
    )


CLAIMS = [
    Claim(
        id="equation-3.1",
        place="Equation (3.1), section 3.1",
        title="Unfolding a one-step recursion",
        printed=Reading(
            "If $X_t <= H_t X_{t-1} + N_t$ with $H_t > 0$, then $$X_t <= D_t X_{T_0} + M_t$$, "
            "where $D_t$ is the product of $H_s$ and $M_t$ the sum of $N_s / D_s$ over $T_0 < s "
            "<= t$.",
            [
                Witness(
                    "one-step",
                    "$T_0 = 0$, $X_0 = 4$, $H_1 = 1/2$, $N_1 = -1$ and $X_1 = 1$, so that $M_1 = "
                    "-2$",
                    sure_path,
                    {"X": ["4", "1"], "H": ["1/2"], "N": ["-1"]},
                )
            ],
        ),
        repaired=UNFOLDED,
        impact="misprint",
        failure="The product of the $H_t$ must multiply $M_t$ as well as $X_{T_0}$, as it does in "
        "Lemma C.1.",
        rests_on=["lemma-c.1"],
        notes=[
            "The paper says that it sometimes rescales the minor term, and its applications use "
            "the form of Lemma C.1."
        ],
    )
]
