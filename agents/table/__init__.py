"""Learners for one table of joint arms."""
