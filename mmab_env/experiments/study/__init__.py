"""The study file: reading it, checking it, and expanding it into cells."""
