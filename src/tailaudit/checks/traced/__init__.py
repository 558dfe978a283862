"""A claim against what its dynamic's step, or a hand-written process, proves or allows."""
