"""Lets a user's `Game` be played wherever a bandit is."""
