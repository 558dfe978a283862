"""What `tailaudit new` copies."""
