"""Runs everything on one machine, PostgreSQL and Redis included."""
