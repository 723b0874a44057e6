"""The spans behind each trajectory, and the tombstones of deleted ones."""

from collections.abc import Collection, Sequence

from msgspec import Struct
from msgspec.structs import astuple

from store.database import Database, among


class LedgerRow(Struct, gc=False):
    trajectory: int
    name: str
    next_turn_key: int
    imports: list[int]
    links: list[int]
    spans: str


def load(db: Database, keys: Sequence[int]) -> list[LedgerRow]:
    rows = db.rows(f"SELECT * FROM ledger WHERE {among('trajectory', keys)}")
    return sorted((LedgerRow(*row) for row in rows), key=lambda row: row.trajectory)


def save(db: Database, rows: Sequence[LedgerRow], replaced: Sequence[int]) -> None:
    with db.transaction():
        if replaced:
            db.execute(f"DELETE FROM ledger WHERE {among('trajectory', replaced)}")
        if rows:
            db.append("ledger", map(astuple, rows))


def holders(db: Database, links: Collection[int]) -> dict[int, list[int]]:
    """For each of the links that some conversation has, those conversations' keys."""
    return dict(
        db.rows(
            "SELECT link, list(trajectory) FROM (SELECT trajectory, unnest(links) AS link FROM ledger) "
            f"WHERE {among('link', links)} GROUP BY link"
        )
    )


def sizes(db: Database, keys: Sequence[int]) -> dict[int, int]:
    """Roughly how many characters each takes to load, in the order given."""
    found = dict(
        db.rows(f"SELECT key, chars + 500 * turn_count FROM trajectories WHERE {among('key', keys)}")
    )
    return {key: found.get(key, 1000) for key in keys}


def brought_by(db: Database, import_id: int) -> list[int]:
    return db.column("SELECT trajectory FROM ledger WHERE list_contains(imports, ?) ORDER BY 1", [import_id])


def defer_checkpoints(db: Database, deferred: bool) -> None:
    """A checkpoint compresses a table's last rows again and leaves their old blocks in the file, unused."""
    db.rows("SET checkpoint_threshold = '96MB'" if deferred else "RESET checkpoint_threshold")


def bury(db: Database, marks: Collection[int]) -> None:
    if marks:
        db.append("tombstones", ((mark,) for mark in marks))


def buried(db: Database, marks: Collection[int]) -> set[int]:
    return set(db.column(f"SELECT mark FROM tombstones WHERE {among('mark', marks)}"))


def count_deletion(db: Database) -> None:
    db.new_keys("deletion")


def deletions(db: Database) -> int:
    """Rises with each deletion, so that work begun before one can tell."""
    return int(db.value("SELECT last FROM counters WHERE name = 'deletion'") or 0)
