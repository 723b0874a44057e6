"""What the investigator concluded. It holds for later runs, under every judge."""

from collections.abc import Mapping, Sequence

from store.database import Database, among
from store.records.run import Ruling

Placements = Mapping[tuple[int, str], str | None]  # (trajectory, the finding's signature): where it belongs


def by_signature(db: Database) -> dict[str, Ruling]:
    rows = db.rows("SELECT signature, ruling FROM rulings")
    return {signature: Ruling.model_validate_json(ruling) for signature, ruling in rows}


def save(db: Database, rulings: Mapping[str, Ruling], quoted: Sequence[int]) -> None:
    with db.transaction():
        db.execute("DELETE FROM rulings WHERE list_contains(?, signature)", [list(rulings)])
        db.append(
            "rulings", ((name, ruling.model_dump_json(), list(quoted)) for name, ruling in rulings.items())
        )


def placements(db: Database) -> dict[tuple[int, str], str | None]:
    return {(key, found_as): signature for key, found_as, signature in db.rows("FROM placements")}


def place(db: Database, placed: Placements) -> None:
    with db.transaction():
        for found_as in {found_as for _, found_as in placed}:
            keys = among("trajectory", (key for key, own in placed if own == found_as))
            db.execute(f"DELETE FROM placements WHERE found_as = ? AND {keys}", [found_as])
        db.append("placements", ((*finding, signature) for finding, signature in placed.items()))
