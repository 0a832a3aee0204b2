"""Whether, when, what and where a spawner spawns, and what becomes of its seats."""
