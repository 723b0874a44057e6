"""The Import page and its parts."""
