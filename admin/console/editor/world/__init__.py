"""The editor of all but spawners: the world, kits, caps and settings."""
