"""Statistics and protocols that several learners share."""
