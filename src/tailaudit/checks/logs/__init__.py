"""A typed bound, judged on logged runs."""
