"""Deciding a lemma from its statement: the language, a search for counterexamples, and a prover."""
