"""What game servers, people and saves do to a running instance."""
