"""The marks by which an arrival finds the stored conversations that it may belong to, or was deleted with."""

from engine.ingest.stitching.by_history import TELLING_MESSAGES
from engine.ingest.stitching.by_session import is_counter
from engine.ingest.stitching.marks import history_marks, mark
from engine.ingest.stitching.pieces import Piece, history_after

UUID_CHARS = 32


def shared_links(conversation: Piece) -> list[int]:
    """Those that are the same for whoever has them: ids of traces, runs, responses and the conversation."""
    names = _trace_names(conversation)
    for record in conversation.records:
        if record.response_id or record.previous_response_id:
            names.update((record.response_id, record.previous_response_id))
    if conversation.session:
        names.add(f"session {conversation.session}")
    return list(map(mark, names - {""}))


def offered_links(conversation: Piece) -> list[int]:
    """A history is offered by the conversation that ends in it, and asked for by one that was sent it."""
    return conversation.tails + [need ^ 1 for need in conversation.needs]


def sought_links(conversation: Piece) -> list[int]:
    return conversation.needs + [tail ^ 1 for tail in conversation.tails]


def identity_marks(conversation: Piece) -> list[int]:
    """Whatever has one of these is certainly the same conversation."""
    names = _trace_names(conversation)
    has_transcript = any(record.kind == "transcript" for record in conversation.records)
    if conversation.session and not has_transcript and not is_counter(conversation.session):
        names.add(f"session {conversation.session}")
    return list(map(mark, names))


def content_marks(conversation: Piece, *, deleted: bool) -> list[int]:
    """A deleted conversation and an arrival share one if either is the other's beginning, under one id."""
    if not (ends := conversation.ends()):
        return []
    history = history_after(ends[1])
    shortest = 1 if conversation.session else TELLING_MESSAGES
    session = mark(conversation.session)
    beginnings = [session ^ each for each in history_marks(history, range(shortest, len(history) + 1))]
    whole = beginnings[-1:]
    return whole + [~each for each in beginnings] if deleted else beginnings + [~each for each in whole]


def _trace_names(conversation: Piece) -> set[str]:
    names = set()
    for record in conversation.records:
        if record.kind == "transcript" and record.session:
            continue
        names.add(record.trace or record.parent or record.id)
        if len(record.id) >= UUID_CHARS:  # feedback may name only the run that it is about
            names.add(record.id)
    return names
