"""Which clusters go badly."""

import math

from store import cluster_figures, issues
from store.database import Database
from store.records.cluster import ClusterHealth
from store.records.issue import Issue

CONFIDENCE_Z = 1.645


def standing_issues(db: Database) -> dict[int, Issue]:
    """Those whose evidence is a real failure: all but the dismissed and the merged."""
    board = issues.list_issues(db, include_closed=True)
    return {issue.id: issue for issue in board if issue.status != "closed" or issue.close_reason == "done"}


def ranked_clusters(db: Database) -> list[ClusterHealth]:
    """Worst first. Few conversations prove little, so 2 failing of 3 ranks below 50 of 100."""
    rows = cluster_figures.health(db, list(standing_issues(db)))
    return sorted(rows, key=lambda row: -_lower_bound(row.failing, row.size))


def _lower_bound(hits: int, total: int) -> float:
    """Wilson's."""
    z2 = CONFIDENCE_Z**2
    return (hits + z2 / 2 - CONFIDENCE_Z * math.sqrt(hits * (total - hits) / total + z2 / 4)) / (total + z2)
