"""The shapes of what a project holds."""
