"""Runs over time: the store, change points and trends."""
