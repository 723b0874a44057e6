"""When a quick search may stop, from the order in which its matches came.

Suppose that so many matches were left that the share found is below `TARGET_RECALL`. Reading at random would
then keep turning them up, and reading likeliest first would do so at least as fast. The search stops when its
latest reads hold too few matches for that to be plausible. This is the test of Callaghan and Müller-Hansen
(2020), with a modest credit for a ranking that has shown itself to be better than chance.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr

Hits = NDArray[np.bool_]  # for each read, in order: whether it was a match

TARGET_RECALL = 0.8
SIGNIFICANCE = 0.05
MOST_CREDIT = 4.0  # how many times likelier than chance a next read may be taken to be
SLOWEST_DECAY = 0.8


def may_stop(hits: Hits, found: int, unread: int) -> bool:
    """`found` also counts matches that were known before these reads."""
    if not len(hits):
        return False
    too_many = int(found / TARGET_RECALL - found) + 1
    early, late = (int(half.sum()) for half in np.array_split(hits, 2))
    # It grows slowly: a weak ranking also finds a few times more early than late, and then has dry spells.
    credit = min(max(((early + 1) / (late + 1)) ** (1 / 3), 1.0), MOST_CREDIT)
    recent = np.cumsum(hits[::-1])  # matches in the last 1, 2, 3... reads
    weight = credit * np.arange(1, len(hits) + 1)
    return bool(bdtr(recent, recent + too_many, weight / (weight + unread)).min() < SIGNIFICANCE)


def expected_missed(hits: Hits, unread: int) -> float:
    """Carries the fall in matches, from the middle third of the reads to the last, on through the unread."""
    _, middle, last = np.array_split(hits, 3)
    latest = float(last.sum()) + 0.5
    decay = min(latest / (float(middle.sum()) + 0.5), SLOWEST_DECAY)
    thirds_left = unread / max(len(last), 1)
    return float(min(latest * decay * (1 - decay**thirds_left) / (1 - decay), unread))
