"""Traces a user's `Game`, which is written for NumPy, or refuses it with the line in the way."""
