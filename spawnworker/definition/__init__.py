"""What a game file means: its values, its model, and the checks on it."""
