"""Errors that a person can act on."""


class TracesiftError(Exception):
    """Its message is one plain line that names the cause; pages and commands show it as it is."""


class NotFoundError(TracesiftError):
    """The thing that was named is not in the project."""
