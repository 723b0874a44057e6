"""The Agent Overview: the living brief that every run reads and updates."""
