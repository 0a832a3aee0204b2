"""What can be done to a running instance. The API, the console and scripts share these values."""
