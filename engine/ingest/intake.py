"""Adding a batch of spans to a project."""

from collections.abc import Callable, Iterator, Sequence

from engine.ingest import links
from engine.ingest.restitch import Outcome, Restitching, Stored, as_new, load_stored
from engine.ingest.spans import Span
from engine.ingest.stitching.conversations import conversations_in
from engine.ingest.stitching.pieces import Piece
from store import ledger
from store.database import Database

STORED_CHARS_AT_ONCE = 20_000_000

Group = tuple[list[Piece], list[int]]  # arrivals, and the stored conversations that they may belong to
Recorder = Callable[[Outcome, int], None]


class Batch:
    """All that can be worked out without the project, on the guess that the conversations are new to it."""

    def __init__(self, spans: Sequence[Span]) -> None:
        arrivals = conversations_in(spans)
        self.sought = {each: [*links.shared_links(each), *links.sought_links(each)] for each in arrivals}
        self.ready = {each: as_new(each) for each in arrivals}


def take_in(db: Database, batch: Batch, record: Recorder) -> None:
    """`record` is called inside each transaction, with what it did and how many arrivals were deleted ones."""
    with db.exclusive("import"):
        for group in _groups(db, batch.sought):
            while not _take_group(db, *group, batch, record):
                pass


def _groups(db: Database, sought: dict[Piece, list[int]]) -> Iterator[Group]:
    """Arrivals that touch the same stored conversation stay together, and no group loads too much."""
    arrivals = list(sought)
    holders = ledger.holders(db, {link for found in sought.values() for link in found})
    if new := [each for each in arrivals if holders.keys().isdisjoint(sought[each])]:
        yield new, []
    claims: dict[int, list[Piece]] = {}
    wanted = {each: {key for link in sought[each] for key in holders.get(link, ())} for each in arrivals}
    for arrival, keys in wanted.items():
        for key in keys:
            claims.setdefault(key, []).append(arrival)
    sizes = ledger.sizes(db, list(claims))
    members: dict[Piece, None] = {}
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
        if stored and (chars >= STORED_CHARS_AT_ONCE or not claims):
            yield list(members), stored
            members, stored, chars = {}, [], 0


def _take_group(db: Database, arrivals: list[Piece], keys: list[int], batch: Batch, record: Recorder) -> bool:
    """False if conversations were deleted meanwhile, so that it has to be worked out again."""
    deletions = ledger.deletions(db)
    stored = load_stored(db, keys) if keys else []
    conversations = arrivals
    if stored:
        held = [span for each in stored for span in each.records]
        conversations = conversations_in(held + [span for each in arrivals for span in each.records])
    deleted = _deleted(db, conversations, stored) if deletions else {}
    restitching = Restitching([each for each in conversations if each not in deleted], stored, batch.ready)
    with db.transaction():
        if ledger.deletions(db) != deletions:
            return False
        ledger.bury(db, {mark for marks in deleted.values() for mark in marks})
        record(restitching.write(db), len(deleted))
    return True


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
