"""Proving a lemma. Each module reduces a goal to simpler ones, and z3 decides the polynomial rest.

Here every operation has a value everywhere: 1/0, the root of a negative number, the logarithm of
one that is not positive, and any other undefined power are 0. `domain` shows apart from this that
the lemma's own terms never meet those cases.
"""
