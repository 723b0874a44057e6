"""The Issues page and its parts."""
