"""Keeping the clusters up to date. Light to import: the algorithms load only when there is work."""

from engine.models.local.catalog import embedding_model, method_of
from engine.models.local.download import obtain_or_note
from engine.models.local.project_language import is_multilingual
from engine.runtime import versions
from engine.runtime.jobs import Progress
from store import clusters, settings, trajectories
from store.database import Database
from store.vocabulary import JudgeName

REFORM_AT_SHARE = 0.2


def is_stale(db: Database) -> bool:
    """It downloads nothing, so a model counts only once it is on this machine."""
    model = embedding_model(is_multilingual(db))
    method = _method(method_of(model) if model.folder.is_dir() else versions.NO_MODEL)
    return bool(clusters.unplaced(db) or clusters.unnamed(db) or _is_outdated(db, method))


def update_clusters(
    db: Database, progress: Progress, judge: JudgeName | None = None, *, afresh: bool = False
) -> None:
    """Place what is new. Once a fifth of the project has come since the clusters were formed, form them again."""
    with db.exclusive("clusters"):
        keys, unplaced = trajectories.keys(db), clusters.unplaced(db)
        models = [embedding_model(is_multilingual(db))] if keys else []
        method = _method(obtain_or_note(models, progress, "Clusters are made from words alone."))
        afresh = afresh or _is_outdated(db, method)
        if keys and (unplaced or afresh):
            from engine.clusters import placing

            founders = sorted(set(clusters.founders(db)) - set(unplaced))
            if afresh or len(founders) <= (1 - REFORM_AT_SHARE) * len(keys):
                placing.form(db, keys, method, progress)
            else:
                placing.extend(db, founders, unplaced, progress)
        by_claude = (judge or settings.load(db).judge) == "claude"
        if by_claude or clusters.unnamed(db):
            from engine.clusters.naming import name_clusters

            name_clusters(db, progress, by_claude)


def _method(model: str) -> str:
    return f"{versions.CLUSTERS}.{versions.TEXT} {model}"


def _is_outdated(db: Database, method: str) -> bool:
    return versions.supersedes(method, clusters.method(db) or method)
