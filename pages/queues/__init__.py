"""The Queues page and its parts."""
