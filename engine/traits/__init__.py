"""What a step did, and what kind of error it met. Screening and search both build on this."""
