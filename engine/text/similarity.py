"""How alike two texts are, by their words alone."""

from collections.abc import Set


def overlap(one: Set[str], other: Set[str]) -> float:
    """From 0 to 1: the share of all their words that both have."""
    return len(one & other) / max(len(one | other), 1)
