"""The trajectory viewer of the Traces page."""
