"""The models, hosted and local, and what a prompt shows them of a conversation."""
