"""The Evaluators page and its parts."""
