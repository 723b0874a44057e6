"""The `tracesift` command."""
