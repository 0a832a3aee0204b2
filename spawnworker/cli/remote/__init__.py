"""The commands that talk to a server through the client, and what they share."""
