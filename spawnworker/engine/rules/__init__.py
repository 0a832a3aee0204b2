"""A game's rules, compiled once for all of its instances."""
