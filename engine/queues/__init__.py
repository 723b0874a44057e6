"""Review queues, in which people give conversations a verdict."""
