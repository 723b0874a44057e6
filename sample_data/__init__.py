"""A synthetic two weeks of one support agent, and the seeded script that writes it."""
