"""Our own proofs for kernel PCA, which docs/zhang2016.md writes out."""
