"""Running instances: starting, steering and reading them, and doing their due work."""
