"""Our own proofs for Oja's rule."""
