"""Proofs whose logic is checked: from one statement of a step to the bound that a claim says."""
