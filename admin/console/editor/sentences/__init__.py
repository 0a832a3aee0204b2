"""The sentences that say each key of a spawner."""
