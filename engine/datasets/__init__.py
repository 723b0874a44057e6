"""Regression examples, the datasets that hold them, and their exports."""
