"""The use cases that the workers, the API and the console share."""
