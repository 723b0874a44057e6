"""Clusters, their members, and what is read of a conversation to place it."""

import itertools
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import astuple

from store.database import Database, among
from store.records.cluster import Cluster, Member, Request

MESSAGES_READ = 6
MESSAGE_CHARS = 400
TOOLS_READ = 8


def list_clusters(db: Database) -> list[Cluster]:
    """Both levels. One whose name went with a deleted conversation is called by its number."""
    rows = db.dicts(
        "SELECT id, parent, coalesce(name, 'Cluster ' || id) AS name, coalesce(terms, []) AS terms, "
        "coalesce(named_by_claude, false) AS named_by_claude "
        "FROM clusters LEFT JOIN cluster_names ON cluster = id ORDER BY id"
    )
    return [Cluster(**row) for row in rows]


def method(db: Database) -> str | None:
    """What formed the clusters, if there are any."""
    formed_by: str | None = db.value("SELECT method FROM clusters LIMIT 1")
    return formed_by


def unnamed(db: Database) -> list[int]:
    return db.column(
        "SELECT id FROM clusters WHERE id NOT IN (SELECT cluster FROM cluster_names) "
        "AND id IN (SELECT unnest([cluster, subcluster]) FROM members)"
    )


def conversation_ids(db: Database) -> dict[int, list[str]]:
    return dict(
        db.rows(
            "SELECT placed, list(id ORDER BY key) FROM trajectories JOIN "
            "(SELECT trajectory, unnest([cluster, subcluster]) AS placed FROM members) ON trajectory = key "
            "GROUP BY placed"
        )
    )


def unplaced(db: Database) -> list[int]:
    """Trajectories that are new, or whose content changed since they were placed."""
    return db.column(
        "SELECT key FROM trajectories ANTI JOIN members "
        "ON trajectory = key AND members.digest = trajectories.digest ORDER BY key"
    )


def founders(db: Database) -> list[int]:
    """The members that were there when the clusters were formed."""
    return db.column("SELECT trajectory FROM members WHERE NOT late ORDER BY trajectory")


def members(db: Database, keys: Sequence[int]) -> dict[int, Member]:
    return {row[0]: Member(*row) for row in db.rows(f"FROM members WHERE {among('trajectory', keys)}")}


def requests(db: Database, keys: Sequence[int]) -> list[Request]:
    own = f"{among('trajectory', keys)} AND agent IS NULL"
    rows = db.rows(
        f"""SELECT key, digest, coalesce(messages, []), coalesce(path, []) FROM trajectories
        LEFT JOIN (SELECT trajectory AS key, arg_min(left(text, ?), position, ?) AS messages
                   FROM turns WHERE {own} AND role = 'human' GROUP BY trajectory) USING (key)
        LEFT JOIN (SELECT trajectory AS key, arg_min(tool_name, position, 50) AS path
                   FROM turns WHERE {own} AND tool_name IS NOT NULL GROUP BY trajectory) USING (key)
        WHERE {among("key", keys)} ORDER BY key""",
        [MESSAGE_CHARS, MESSAGES_READ],
    )
    return [
        Request(key, digest, messages, [tool for tool, _ in itertools.groupby(tools)][:TOOLS_READ])
        for key, digest, messages, tools in rows
    ]


def replace_all(
    db: Database,
    parents: Mapping[int, int | None],
    placed: Sequence[Member],
    renamed: Iterable[int],
    method: str,
) -> None:
    """Put new clusters in place of the old. A cluster that keeps its id keeps its name, unless `renamed`."""
    with db.transaction():
        db.execute(f"DELETE FROM cluster_names WHERE NOT {among('cluster', parents.keys() - set(renamed))}")
        db.execute("DELETE FROM clusters")
        db.execute("DELETE FROM members")
        db.append("clusters", ((cluster, parent, method) for cluster, parent in parents.items()))
        place(db, placed)


def place(db: Database, placed: Sequence[Member]) -> None:
    keys = [member.trajectory for member in placed]
    with db.transaction():
        present = set(db.column(f"SELECT key FROM trajectories WHERE {among('key', keys)}"))
        db.execute(f"DELETE FROM members WHERE {among('trajectory', keys)}")
        db.append("members", (astuple(member) for member in placed if member.trajectory in present))


def save_names(db: Database, named: Sequence[Cluster], quoted: Mapping[int, list[int]]) -> None:
    """`quoted` gives, for each cluster, the trajectories that its name was made from."""
    with db.transaction():
        db.execute(f"DELETE FROM cluster_names WHERE {among('cluster', (cluster.id for cluster in named))}")
        db.append("cluster_names", ((c.id, c.name, c.terms, c.named_by_claude, quoted[c.id]) for c in named))
