"""The checks that look across a game, once each part of it has been read."""
