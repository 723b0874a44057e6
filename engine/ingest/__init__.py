"""Turning any vendor's export into one trajectory per conversation."""
