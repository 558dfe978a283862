"""A bound at deltas that sampling cannot reach."""
