"""The Clusters page and its parts."""
