"""Our own proofs for SGD, which docs/chou2022.md writes out."""
