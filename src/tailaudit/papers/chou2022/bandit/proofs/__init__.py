"""Our own proofs for the bandit."""
