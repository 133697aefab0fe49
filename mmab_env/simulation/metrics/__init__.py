"""What is kept of the runs: regret, pulls, further metrics, and replays round by round."""
