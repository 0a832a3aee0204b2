"""Spawnworker decides what appears in a game world, where and when."""
