"""Stitching stored conversations again, together with what has arrived or without what was undone."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from msgspec import Struct

from engine.ingest import links
from engine.ingest.ledger import pack, unpack
from engine.ingest.spans import Span
from engine.ingest.stitching.assembly import assemble, feedback_order
from engine.ingest.stitching.pieces import Piece
from engine.ingest.stitching.turn_keys import moved_turns
from store import ledger, references, trajectories, trajectory_writes
from store.database import Database
from store.ledger import LedgerRow
from store.records.trajectory import Trajectory


@dataclass(eq=False)
class Stored:
    row: LedgerRow
    trajectory: Trajectory | None  # None while its spans hold no messages
    records: list[Span]


@dataclass
class Outcome:
    """The keys of conversations, by what happened to them."""

    added: set[int] = field(default_factory=set)
    updated: set[int] = field(default_factory=set)
    unchanged: set[int] = field(default_factory=set)
    removed: set[int] = field(default_factory=set)

    def include(self, later: "Outcome") -> None:
        self.added |= later.added
        self.updated |= later.updated - self.added
        self.unchanged |= later.unchanged - self.added - self.updated
        self.unchanged -= later.updated
        self.removed |= later.removed
        for keys in (self.added, self.updated, self.unchanged):
            keys -= later.removed


class Rewrite(Struct, gc=False):
    trajectory: Trajectory
    row: LedgerRow
    was: Stored | None
    absorbed: dict[int, dict[int, int]]  # for each trajectory that it takes over, its turn keys' new values
    is_changed: bool


def load_stored(db: Database, keys: Sequence[int]) -> list[Stored]:
    with db.snapshot():
        rows = ledger.load(db, keys)
        found = {trajectory.key: trajectory for trajectory in trajectories.load(db, keys)}
    stored = []
    for row in rows:
        trajectory = found.get(row.trajectory)
        stored.append(Stored(row, trajectory, unpack(row.spans, trajectory.turns if trajectory else ())))
    return stored


@dataclass
class Restitching:
    """The conversations that replace the stored ones: worked out first, then written in one transaction."""

    rewrites: Sequence[Rewrite]
    dropped: Sequence[Stored] = ()

    @staticmethod
    def of(conversations: Sequence[Piece], stored: Sequence[Stored]) -> "Restitching":
        sources = _sources(conversations, stored)
        kept = {source for found in sources.values() for source in found}
        return Restitching(
            [_rewrite(each, sources.get(each, [])) for each in conversations],
            [each for each in stored if each not in kept],
        )

    def write(self, db: Database) -> Outcome:
        rewrites, outcome = self.rewrites, Outcome()
        emptied = [r.was for r in rewrites if r.was and r.was.trajectory and not r.trajectory.turns]
        outcome.removed = {each.row.trajectory for each in [*self.dropped, *emptied] if each.trajectory}
        with db.transaction():
            new_keys = iter(db.new_keys("trajectory", sum(not rewrite.was for rewrite in rewrites)))
            gone = [each.row.trajectory for each in [*self.dropped, *emptied]]
            for rewrite in rewrites:
                key = rewrite.was.row.trajectory if rewrite.was else next(new_keys)
                rewrite.trajectory.key = rewrite.row.trajectory = key
                for absorbed, turn_keys in rewrite.absorbed.items():
                    if turn_keys:
                        references.repoint(db, absorbed, key, turn_keys)
                        outcome.removed.add(absorbed)
                    gone.append(absorbed)
                if rewrite.trajectory.turns:
                    _tally(rewrite, outcome).add(key)
            references.remove_trajectories(db, gone)
            changed = [rewrite for rewrite in rewrites if rewrite.is_changed and rewrite.trajectory.turns]
            _give_ids(db, changed)
            if changed:
                replaced = [r.trajectory.key for r in changed if r.was and r.was.trajectory]
                trajectory_writes.write(db, [rewrite.trajectory for rewrite in changed], replaced)
            rewritten = [r for r in rewrites if not r.was or r.row != r.was.row or r.was in emptied]
            ledger.save(db, [r.row for r in rewritten], [r.row.trajectory for r in rewritten if r.was])
        return outcome


def as_new(conversation: Piece) -> Rewrite:
    return _rewrite(conversation, [])


def _tally(rewrite: Rewrite, outcome: Outcome) -> set[int]:
    if not (rewrite.was and rewrite.was.trajectory):
        return outcome.added
    return outcome.updated if rewrite.is_changed else outcome.unchanged


def _sources(conversations: Iterable[Piece], stored: Sequence[Stored]) -> dict[Piece, list[Stored]]:
    """A stored conversation lives on in the one that has most of its spans. The oldest comes first."""
    if not stored:
        return {}
    homes = {id(record): conversation for conversation in conversations for record in conversation.records}
    sources: dict[Piece, list[Stored]] = {}
    for each in sorted(stored, key=lambda each: (not each.trajectory, each.row.trajectory)):
        shares = Counter(homes[id(record)] for record in each.records if id(record) in homes)
        if shares:
            sources.setdefault(shares.most_common(1)[0][0], []).append(each)
    return sources


def _rewrite(conversation: Piece, sources: list[Stored]) -> Rewrite:
    trajectory, was = assemble(conversation), next(iter(sources), None)
    turns, before = trajectory.turns, was.trajectory if was else None
    next_key = was.row.next_turn_key if was else 0
    kept = {position: key for key, position in moved_turns(before.turns, turns).items()} if before else {}
    for position, turn in enumerate(turns):
        if position in kept:
            turn.key = kept[position]
        else:
            turn.key, next_key = next_key, next_key + 1
    trajectory.digest = trajectory_writes.digest(trajectory)
    absorbed = {}
    for other in sources[1:]:
        moves = moved_turns(other.trajectory.turns, turns) if other.trajectory else {}
        absorbed[other.row.trajectory] = {key: turns[position].key for key, position in moves.items()}
    row = LedgerRow(
        was.row.trajectory if was else 0,
        trajectory.id,
        next_key,
        sorted({number for record in conversation.records for number in record.imports}),
        sorted(links.shared_links(conversation) + links.offered_links(conversation)),
        pack(conversation.records, turns),
    )
    if was and before and was.row.name == row.name:
        trajectory.id = before.id
    is_changed = not before or any(absorbed.values()) or _content(before) != _content(trajectory)
    return Rewrite(trajectory, row, was, absorbed, is_changed)


def _content(t: Trajectory) -> tuple[object, ...]:
    feedback = sorted((entry for entry in t.feedback if entry.source == "import"), key=feedback_order)
    return (
        t.id,
        t.turns,
        t.started_at,
        t.ended_at,
        t.tags,
        t.trace_ids,
        t.metadata,
        t.tool_definitions,
        feedback,
    )


def _give_ids(db: Database, rewrites: Sequence[Rewrite]) -> None:
    """A different conversation under an id that is taken gets a suffix: 7, 7~2, 7~3."""
    nameless = [
        r.trajectory for r in rewrites if not (r.was and r.was.trajectory and r.was.row.name == r.row.name)
    ]
    if not nameless:
        return
    taken = trajectory_writes.taken_ids(db, {trajectory.id for trajectory in nameless})
    suffixes: dict[str, int] = {}
    for trajectory in nameless:
        name = trajectory.id
        while trajectory.id in taken:
            suffixes[name] = suffixes.get(name, 1) + 1
            trajectory.id = f"{name}~{suffixes[name]}"
        taken.add(trajectory.id)
