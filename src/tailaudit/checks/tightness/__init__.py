"""How tight each bound is: the hardest instance found, and the constant that it forces."""
