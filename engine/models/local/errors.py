"""The one way in which a language model fails."""

from store.errors import TracesiftError


class ModelUnavailableError(TracesiftError):
    """Callers note it, and go on with what needs no model."""
