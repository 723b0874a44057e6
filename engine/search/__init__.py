"""Describe a behaviour, get the conversations where it happened."""
