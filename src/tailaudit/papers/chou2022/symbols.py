"""What the symbols mean, for each folder. A claim defines any further ones itself."""

_DELTA = {"$delta$, $delta'$": "the chance with which a bound, or one interval's bound, may fail"}
_RECURSION = {
    "$H_t$, $N_t$": "the contraction and the noise of a step, in $X_t <= H_t X_{t-1} + N_t$",
    "$M_t$": "the minor term: the sum of the noise up to step $t$, each term with its weight",
    "$Lambda$, $Lambda_t$": "a threshold that $X_t$ should stay below",
    "$tau$": "the stopping time: the first step at which $X_t$ passes the threshold",
    "$Delta$": "the deviation: a bound on the minor term that holds with high probability",
    "$T_0$, $T_1$": "the first and the last step of one interval of the analysis",
    "$A_0$, $A_1$": "the bounds on $X_t$ at the start and at the end of that interval",
    "$t_i$, $a_i$, $delta_i$": "the last step, the bound and the chance of failure of interval $i$",
}

SYMBOLS = {
    "general": {
        "$X_t$": "the error of an algorithm after $t$ steps, or any other random process",
        **_DELTA,
        **_RECURSION,
        "$D_t$": "the product of the $H_s$ up to step $t$",
        "$B$, $mu$, $sigma^2$": "the moment profile: bounds on the size, the mean and the variance "
        "of a step of the minor term, given the past and until the stopping time",
    },
    "sgd": {
        "$F$, $w*$": "a strongly convex function, and its minimiser on a convex set",
        "$lambda$": "the strong convexity of $F$",
        "$w_t$": "the iterate after $t$ steps, of which step $t$ has the size $1/(lambda t)$",
        "$g$, $G$": "the oracle's random answer, whose mean is a subgradient of $F$, and the sure "
        "bound on its length",
        "$X_t$": "the squared distance $|w_t - w*|^2$",
        **_DELTA,
        **_RECURSION,
    },
    "oja": {
        "$x_t$, $n$": "the random unit vector of step $t$, and its dimension",
        "$W_t$, $k$": "the iterate, an $n$ by $k$ matrix that should span the top $k$ eigenvectors "
        "of the second moment of $x_t$",
        "$V$, $Z$": "the top $k$ eigenvectors, and the others",
        "$X_t$, $Y_t$": r"the error $|Y_t|_F^2$, where $Y_t = Z^\top W_t (V^\top W_t)^-1$: the sum "
        "of the squared tangents of the principal angles",
        "$lambda$": "the sum $lambda_1 + ... + lambda_k$ of the top $k$ eigenvalues",
        "$gap$": "the difference $lambda_k - lambda_{k+1}$",
        "$eta_t$, $gamma$": "the learning rate, and $2 eta_t gap$",
        **_DELTA,
        **_RECURSION,
    },
    "bandit": {
        "$x_t$, $d$, $L$": "the arm of round $t$, its dimension, and the bound on its length",
        "$theta_*$, $L_*$": "the unknown parameter, and the bound on its length",
        "$y_t$, $eps_t$": r"the reward $x_t^\top theta_* + eps_t$, and its noise",
        "$theta_t$, $V_t$": r"the estimate, and $lambda I$ plus the sum of the $eta x_s x_s^\top$",
        "$lambda$, $eta$": "a positive parameter of the algorithm, and its step size",
        "$beta$, $B_t$": "the squared radius of the confidence ellipsoid, and that ellipsoid",
        "$X_t$": r"the error $(theta_t - theta_*)^\top V_t (theta_t - theta_*)$",
        "$regret_T$, $R_T$": "what the best arms would have paid on average in $T$ rounds, less "
        "what the chosen ones do",
        **_DELTA,
        **_RECURSION,
    },
}
