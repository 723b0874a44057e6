"""The Agent Overview page and its parts."""
