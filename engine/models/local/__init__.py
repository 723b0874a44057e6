"""The small language models that run on this machine."""
