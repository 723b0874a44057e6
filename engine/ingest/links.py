"""The marks by which an arrival finds the stored conversations that it may belong to, or was deleted with."""

from engine.ingest.stitching.by_history import DISTINCTIVE_MESSAGES
from engine.ingest.stitching.by_session import is_counter
from engine.ingest.stitching.marks import history_mark, history_marks, mark
from engine.ingest.stitching.pieces import Piece, history_after

UUID_CHARS = 32
PAIR = mark("pair")  # sets the mark of two messages anywhere apart from that of a beginning


def shared_links(conversation: Piece) -> list[int]:
    """Those that are the same for whoever has them: ids of traces, runs, responses and the conversation."""
    names = _trace_names(conversation)
    for record in conversation.records:
        if record.response_id or record.previous_response_id:
            names.update((record.response_id, record.previous_response_id))
    if conversation.session:
        names.add(f"session {conversation.session}")
    return list(map(mark, names - {""}))


def sought_links(conversation: Piece) -> list[int]:
    """A history is offered by the conversation that ends in it, and asked for by one that was sent it."""
    return conversation.needs + list(map(counterpart, conversation.tails))


def offered_links(conversation: Piece) -> list[int]:
    return conversation.tails + list(map(counterpart, conversation.needs))


def counterpart(link: int) -> int:
    """What asks for a history that this offers, and the other way round."""
    return link ^ 1


def gained_links(conversation: Piece) -> list[int]:
    """Those that only whole spans have, so that neither half of one may have been looked up by them."""
    counter = [mark(f"session {conversation.session}")] if is_counter(conversation.session) else []
    return counter + sought_links(conversation)


def identity_marks(conversation: Piece) -> list[int]:
    """Whatever has one of these is certainly the same conversation."""
    names = _trace_names(conversation)
    has_transcript = any(record.kind == "transcript" for record in conversation.records)
    if conversation.session and not has_transcript and not is_counter(conversation.session):
        names.add(f"session {conversation.session}")
    return list(map(mark, names))


def content_marks(conversation: Piece, *, deleted: bool) -> list[int]:
    """A deleted conversation and an arrival share one if either begins the other, or is a trimmed snapshot of it."""
    if not (ends := conversation.ends()):
        return []
    history = history_after(ends[1])
    shortest = 1 if conversation.session else DISTINCTIVE_MESSAGES
    session = mark(conversation.session)
    beginnings = [session ^ each for each in history_marks(history, range(shortest, len(history) + 1))]
    whole = beginnings[-1:]
    marks = whole + [~each for each in beginnings] if deleted else beginnings + [~each for each in whole]
    if ends[1].kind != "transcript" or not conversation.session or is_counter(conversation.session):
        return marks
    pairs = [session ^ history_mark(history[at : at + 2]) ^ PAIR for at in range(len(history) - 1)]
    if not deleted:
        return marks + pairs[:-1]
    snapshots = filter(
        None, (history_after(each) for each in conversation.records if each.kind == "transcript")
    )
    return marks + pairs[-1:] + list({session ^ history_mark(each) for each in snapshots} - set(beginnings))


def _trace_names(conversation: Piece) -> set[str]:
    names = set()
    for record in conversation.records:
        if record.kind == "transcript" and record.session:
            continue
        names.add(record.trace or record.parent or record.id)
        if len(record.id) >= UUID_CHARS:  # feedback may name only the run that it is about
            names.add(record.id)
    return names
