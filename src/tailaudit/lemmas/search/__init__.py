"""Look for values at which a lemma fails. Floats propose them, and exact replay decides."""
