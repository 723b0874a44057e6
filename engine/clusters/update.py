"""Keeping the clusters up to date. Light to import: the algorithms load only when there is work."""

from engine.runtime.jobs import Progress
from store import clusters, settings, trajectories
from store.database import Database
from store.vocabulary import JudgeName

REFORM_AT_SHARE = 0.2


def is_stale(db: Database) -> bool:
    return bool(clusters.unplaced(db) or clusters.unnamed(db))


def update_clusters(
    db: Database, progress: Progress, judge: JudgeName | None = None, *, afresh: bool = False
) -> None:
    """Place what is new. Once a fifth of the project has come since the clusters were formed, form them again."""
    with db.exclusive("clusters"):
        keys, unplaced = trajectories.keys(db), clusters.unplaced(db)
        if keys and (unplaced or afresh):
            from engine.clusters import placing

            founders = sorted(set(clusters.founders(db)) - set(unplaced))
            if afresh or len(founders) <= (1 - REFORM_AT_SHARE) * len(keys):
                placing.form(db, keys, progress)
            else:
                placing.extend(db, founders, unplaced, progress)
        by_claude = (judge or settings.load(db).judge) == "claude"
        if by_claude or clusters.unnamed(db):
            from engine.clusters.naming import name_clusters

            name_clusters(db, progress, by_claude)
