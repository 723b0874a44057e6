"""What reads a trajectory and answers a question about it."""
