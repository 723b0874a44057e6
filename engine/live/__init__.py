"""Traces that arrive while Tracesift runs, and who may reach it."""
