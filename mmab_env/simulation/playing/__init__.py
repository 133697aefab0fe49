"""The two ways to play runs: in the compiled loop, and in the environment as plain Python."""
