"""The Agent Overview: the brief that every run reads and updates, and the preferences that triage teaches."""
