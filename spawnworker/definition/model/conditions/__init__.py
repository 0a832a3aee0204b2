"""What `only_while` and `only_if` can ask for."""
