"""Fixes: the connected repository, the brief and the fix agent."""
