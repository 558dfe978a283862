"""Zhang, Yang, Yi, Jin and Zhou: stochastic kernel PCA."""

from tailaudit import Paper

PAPER = Paper(
    title="Stochastic Optimization for Kernel PCA",
    authors="Zhang, Yang, Yi, Jin and Zhou",
    version="AAAI 2016, the supplementary material only",
    doi="10.1609/aaai.v30i1.10242",
    caveat="The text was extracted from PDF, and Theorem 1 is reconstructed from its proof.",
    groups=("Kernel PCA",),
    default_groups={"kernel_pca": "Kernel PCA"},
    topics={"kernel_pca": "Kernel PCA"},
)
