"""Evaluators: proposing, testing and running them."""
