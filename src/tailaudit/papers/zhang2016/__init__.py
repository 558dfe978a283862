"""Zhang, Yang, Yi, Jin and Zhou: stochastic kernel PCA."""

from tailaudit import Paper

_SYMBOLS = {
    "$K$, $xi_t$": "the kernel matrix, and the random matrix of step $t$, whose mean is $K$",
    "$lambda$": "the threshold below which eigenvalues are dropped",
    "$K_hat$": "the target: $K$ with every eigenvalue lowered by $lambda$, to 0 at most",
    "$Z_t$, $eta_t$": "the iterate, and the step size $2/t$",
    "$X_t$": "the error $|Z_{t+1} - K_hat|_F^2$ in the Frobenius norm, unless a lemma says $Z_t$",
    "$C$, $G$": "sure bounds on $|xi_t|_F$ and on $|xi_t - K|_F$",
    "$D$, $S$": "sure bounds on $|Z_t - K_hat|_F$ and on $|Z_t - xi_t|_F$",
    "$r$, $gamma$": "the greatest rank and the greatest nuclear norm of the iterates",
    "$delta_t$": "the noise of a step, $<xi_t - K, Z_t - K_hat>$, which Lemma 1 writes as $delta$",
    "$delta$": "elsewhere, the chance with which a bound may fail",
}
PAPER = Paper(
    title="Stochastic Optimization for Kernel PCA",
    authors="Zhang, Yang, Yi, Jin and Zhou",
    version="AAAI 2016, the supplementary material only",
    doi="10.1609/aaai.v30i1.10242",
    caveat="The text was extracted from PDF, and Theorem 1 is reconstructed from its proof.",
    groups=("Kernel PCA",),
    default_groups={"kernel_pca": "Kernel PCA"},
    topics={"kernel_pca": "Kernel PCA"},
    symbols={"kernel_pca": _SYMBOLS},
)
