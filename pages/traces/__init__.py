"""The Traces page and its parts."""
