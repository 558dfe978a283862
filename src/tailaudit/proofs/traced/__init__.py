"""Prove a bound from a `CompiledDynamic`'s step alone. docs/certify.md explains the two routes."""
