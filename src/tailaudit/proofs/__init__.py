"""Decide a statement exactly, and certify a bound from a recursion and its noise."""
