"""Alembic migrations. `make migration MESSAGE="..."` drafts the next from the tables."""
