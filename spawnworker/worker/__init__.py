"""Celery: beat sends ticks, and prefork workers lease and work the shards that are due."""
