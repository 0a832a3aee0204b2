"""The deployment as a whole: its health, its counters and its chores."""
