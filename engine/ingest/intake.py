"""Adding arrivals to a project."""

from collections.abc import Callable, Iterator, Sequence

from engine.ingest import links
from engine.ingest.arrivals import Arrival
from engine.ingest.restitch import Outcome, Restitching, Stored, load_stored
from engine.ingest.stitching.conversations import conversations_in
from engine.ingest.stitching.pieces import Piece
from store import ledger
from store.database import Database

STORED_CHARS_AT_ONCE = 20_000_000

Group = tuple[list[Arrival], list[int]]  # and the stored conversations that they may belong to
Recorder = Callable[[Outcome, int], None]


def take_in(db: Database, arrivals: Sequence[Arrival], record: Recorder) -> None:
    """`record` is called inside each transaction, with what it did and how many arrivals were deleted ones."""
    with db.exclusive("import"):
        while arrivals:
            taken: set[Arrival] = set()
            for members, keys in _next_groups(db, arrivals):
                if _take_group(db, members, keys, record):
                    taken.update(members)
            arrivals = [each for each in arrivals if each not in taken]


def _next_groups(db: Database, arrivals: Sequence[Arrival]) -> Iterator[Group]:
    """The arrivals that are new, then as many of the others as can be loaded for at once.

    Those that touch the same stored conversation stay together. The rest are looked up again afterwards,
    since stitching changes the links.
    """
    holders = ledger.holders(db, {link for each in arrivals for link in each.sought})
    if new := [each for each in arrivals if holders.keys().isdisjoint(each.sought)]:
        yield new, []
    claims: dict[int, list[Arrival]] = {}
    wanted = {each: {key for link in each.sought for key in holders.get(link, ())} for each in arrivals}
    for arrival, keys in wanted.items():
        for key in keys:
            claims.setdefault(key, []).append(arrival)
    sizes = ledger.sizes(db, list(claims))
    members: dict[Arrival, None] = {}
    stored: list[int] = []
    chars = 0
    for start in sorted(claims):
        pending = [start]
        for key in pending:
            if key in claims:
                stored.append(key)
                chars += sizes.get(key, 0)
                for arrival in claims.pop(key):
                    pending += wanted[arrival] if arrival not in members else ()
                    members[arrival] = None
        if chars >= STORED_CHARS_AT_ONCE:
            break
    if members:
        yield list(members), stored


def _take_group(db: Database, arrivals: list[Arrival], keys: list[int], record: Recorder) -> bool:
    """False if it has to be worked out again: it touches more conversations, or some were deleted meanwhile."""
    deletions = ledger.deletions(db)
    stored = load_stored(db, keys) if keys else []
    conversations: list[Piece] = []
    if stored or deletions:
        held = [span for each in stored for span in each.records]
        conversations = conversations_in(held + [span for each in arrivals for span in each.spans()])
    if stored and (further := _further_links(db, conversations, arrivals, stored)):
        arrivals[0].sought += further
        return False
    deleted = _deleted(db, conversations, stored) if deletions else {}
    if stored or deleted:
        restitching = Restitching.of([each for each in conversations if each not in deleted], stored)
    else:
        restitching = Restitching([each.rewrite for each in arrivals])
    with db.transaction():
        if ledger.deletions(db) != deletions:
            return False
        ledger.bury(db, {mark for marks in deleted.values() for mark in marks})
        record(restitching.write(db), len(deleted))
    return True


def _further_links(
    db: Database, conversations: Sequence[Piece], arrivals: Sequence[Arrival], stored: Sequence[Stored]
) -> list[int]:
    """Halves that are joined can have links that neither had. These are those that lead to other conversations."""
    gained = {link for each in conversations for link in links.gained_links(each)}
    gained -= {link for each in arrivals for link in each.sought}
    gained -= {links.counterpart(link) for each in stored for link in each.row.links}
    if not gained:
        return []
    loaded = {each.row.trajectory for each in stored}
    return [link for link, keys in ledger.holders(db, gained).items() if not loaded.issuperset(keys)]


def _deleted(db: Database, conversations: Sequence[Piece], stored: Sequence[Stored]) -> dict[Piece, set[int]]:
    """Those that someone deleted, with their new marks. Likeness alone never removes one that is stored."""
    held = {id(span) for each in stored if each.trajectory for span in each.records}
    certain = {each: set(links.identity_marks(each)) for each in conversations}
    alike = {
        each: set(links.content_marks(each, deleted=False))
        for each in conversations
        if held.isdisjoint(map(id, each.records))
    }
    buried = ledger.buried(db, set().union(*certain.values(), *alike.values()))
    return {
        each: marks - buried
        for each, marks in certain.items()
        if marks & buried or not buried.isdisjoint(alike.get(each, ()))
    }
