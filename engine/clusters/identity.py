"""Which new group is which old cluster, so that ids and names last as data arrives."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

SAME_CLUSTER = 0.3
SAME_NAME = 0.6


def successors(pairs: Sequence[tuple[int, int]]) -> dict[int, tuple[int, bool]]:
    """From each conversation's new label and old id: a label's old id, and whether its name still fits."""
    if not pairs:
        return {}
    new_sizes, old_sizes = Counter(new for new, _ in pairs), Counter(old for _, old in pairs)
    labels, ids, shared = sorted(new_sizes), sorted(old_sizes), Counter(pairs)
    overlap = np.array(
        [
            [shared[new, old] / (new_sizes[new] + old_sizes[old] - shared[new, old]) for old in ids]
            for new in labels
        ]
    )
    return {
        labels[row]: (ids[column], bool(overlap[row, column] >= SAME_NAME))
        for row, column in zip(*linear_sum_assignment(overlap, maximize=True), strict=True)
        if overlap[row, column] >= SAME_CLUSTER
    }
