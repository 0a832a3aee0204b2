"""Questions about games and instances. They ask the code that spawns, and change nothing."""
