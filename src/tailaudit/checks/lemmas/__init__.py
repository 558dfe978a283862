"""From a lemma to its evidence, its sentence and its repair."""
