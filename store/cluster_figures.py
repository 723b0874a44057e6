"""How each cluster's conversations go. `issues` names the issues whose evidence counts as a failure."""

from collections.abc import Sequence

from store.clusters import list_clusters
from store.database import Database, among
from store.filters import NEGATIVE_BELOW
from store.records.cluster import ClusterHealth, Point


def health(db: Database, issues: Sequence[int]) -> list[ClusterHealth]:
    """Every cluster that has members, of both levels."""
    sql = f"""SELECT id, count(*) AS size, count(*) FILTER (failing) AS failing,
            count(*) FILTER (error_count > 0) AS with_errors, count(issue) AS with_issues, count(rating) AS rated,
            count(*) FILTER (rating < {NEGATIVE_BELOW}) AS negative, mode(issue) AS top_issue
        FROM (SELECT unnest([cluster, subcluster]) AS id, failing, error_count, issue, rating FROM {_outcomes(issues)})
        GROUP BY id ORDER BY size DESC, id"""
    with db.snapshot():
        rows, clusters = db.dicts(sql), {cluster.id: cluster for cluster in list_clusters(db)}
    return [ClusterHealth(cluster=clusters[row["id"]], **row) for row in rows]


def points(db: Database, issues: Sequence[int], cluster: int | None, limit: int) -> list[Point]:
    """A fixed sample where there are more than `limit`."""
    rows = db.rows(
        f"SELECT {', '.join(Point.__struct_fields__)} FROM {_outcomes(issues)} "
        "WHERE $1 IS NULL OR $1 IN (cluster, subcluster) ORDER BY hash(trajectory) LIMIT $2",
        [cluster, limit],
    )
    return [Point(*row) for row in rows]


def paths(
    db: Database, issues: Sequence[int], cluster: int | None, steps: int
) -> list[tuple[list[str], int, int]]:
    """Each sequence of first tools, with how many conversations took it, and how many of those failed."""
    return db.rows(
        f"SELECT path[:$2], count(*), count(*) FILTER (failing) FROM {_outcomes(issues)} "
        "WHERE $1 IS NULL OR $1 IN (cluster, subcluster) GROUP BY 1 ORDER BY 2 DESC, 1",
        [cluster, steps],
    )


def _outcomes(issues: Sequence[int]) -> str:
    return f"""(SELECT members.*, request, error_count, rating, issue,
            error_count > 0 OR issue IS NOT NULL OR coalesce(rating < {NEGATIVE_BELOW}, false) AS failing
        FROM members JOIN trajectories ON key = trajectory
        LEFT JOIN ratings USING (trajectory)
        LEFT JOIN (SELECT trajectory, min(issue) AS issue FROM evidence
                   WHERE NOT removed AND {among("issue", issues)} GROUP BY trajectory) USING (trajectory))"""
