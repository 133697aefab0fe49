"""The user's code by value, its digest, and the global random generators."""
