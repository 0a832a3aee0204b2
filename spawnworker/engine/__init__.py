"""What a game does, as pure functions of its definition, its state, an input and the time."""
