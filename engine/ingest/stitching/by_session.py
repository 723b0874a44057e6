"""Pieces that have the same conversation id: which are one conversation, and which only share the id."""

import re
from collections.abc import Sequence
from datetime import timedelta

from engine.ingest.spans import Message, Span, same_message, spoken, system_prompt
from engine.ingest.stitching.pieces import Piece, history_after
from engine.ingest.stitching.snapshots import joined_by_overlap
from engine.ingest.stitching.versions import NO_TIME, chronology

LONGEST_PAUSE = timedelta(minutes=30)
CANDIDATES = 50

_COUNTER = re.compile(r"(?:[^\W\d]+[-_ #]?){0,2}0*\d{1,3}|default|test")


def is_counter(session: str) -> bool:
    """Whether an unrelated export could well have the same id, as with "7" or "conv-7"."""
    return len(session) < 24 and bool(_COUNTER.fullmatch(session))


def joined_by_session(pieces: Sequence[Piece]) -> list[Piece]:
    if len(pieces) == 1:
        return list(pieces)
    transcripts = _joined_transcripts([piece for piece in pieces if piece.spans[0].kind == "transcript"])
    if len(transcripts) > 1 and not is_counter(transcripts[0].session):
        rows = {piece for piece in transcripts if piece.spans[0].places}
        whole = joined_by_overlap([piece for piece in transcripts if piece not in rows])
        transcripts = whole + [piece for piece in transcripts if piece in rows]
    traces = [piece for piece in pieces if piece.spans[0].kind != "transcript"]
    if traces and is_counter(traces[0].session):
        traces = _joined_traces(traces)
    else:
        for piece in traces[1:]:
            traces[0].absorb(piece)
        traces = traces[:1]
    kept = list(transcripts)
    for piece in traces:
        if home := next((known for known in transcripts if _tells_of(known.spans[0], piece)), None):
            home.absorb(piece)
        else:
            kept.append(piece)
    return kept


def _joined_transcripts(pieces: list[Piece]) -> list[Piece]:
    """One joins a longer one that it is the beginning of."""
    by_opening: dict[str, list[Piece]] = {}
    numbered: list[Piece] = []
    absorbed = set()
    for piece in sorted(
        pieces, key=lambda piece: (-len(piece.spans[0].inputs), -len(piece.spans[0].inputs[-1].text))
    ):
        span = piece.spans[0]
        alike = by_opening.setdefault(_opening(span.inputs), [])
        home = next((known for known in alike if _begins(span, known.spans[0])), None)
        if not home and span.places:
            home = next((known for known in numbered[-CANDIDATES:] if _fits(span, known)), None)
        if home:
            home.absorb(piece)
            absorbed.add(piece)
        else:
            alike.append(piece)
            numbered += [piece] * bool(span.places)
    return [piece for piece in pieces if piece not in absorbed]


def _opening(messages: Sequence[Message]) -> str:
    return next((message.text.strip() for message in messages if message.role == "human"), "")


def _begins(short: Span, long: Span) -> bool:
    start, whole = spoken(short.inputs), spoken(long.inputs)
    if len(start) >= len(whole) and system_prompt(short.inputs) != system_prompt(long.inputs):
        return False
    if len(start) > len(whole) or not all(map(same_message, start[:-1], whole)):
        return False
    if not start or same_message(last := start[-1], later := whole[len(start) - 1]):
        return True
    was_being_written = last.role == later.role == "ai" and not last.calls and len(whole) > len(start)
    return was_being_written and later.text.startswith(last.text)


def _fits(rows: Span, piece: Piece) -> bool:
    """Whether numbered or timed rows are more rows of that conversation."""
    known = {place: m for span in piece.spans for place, m in zip(span.places, span.inputs, strict=False)}
    mine = dict(zip(rows.places, rows.inputs, strict=True))
    if shared := known.keys() & mine.keys():
        return all(same_message(known[place], mine[place]) for place in shared)
    earlier, later = sorted((known, mine), key=min)
    if later[min(later)].role == "system":
        return False
    pause = timedelta(microseconds=min(later) - max(earlier))
    return not is_counter(rows.session) or later[min(later)].role != "human" or pause <= LONGEST_PAUSE


def _joined_traces(pieces: list[Piece]) -> list[Piece]:
    """Under an id such as "1", a trace that starts afresh is a new conversation unless it follows on."""
    chains: list[Piece] = []
    last_calls: dict[Piece, Span] = {}
    remembering: set[Piece] = set()  # their traces send the earlier ones' messages again
    for piece in sorted(pieces, key=lambda piece: (piece.start, chronology(piece.spans[0]))):
        first, last = piece.ends() or (None, None)
        recent = chains[: -CANDIDATES - 1 : -1]
        home = next(iter(recent), None)
        if first and last and home in last_calls:
            sent = spoken(first.inputs)
            if len(sent) > 1 or first.previous_response_id or _adds_to_prompt(first, last_calls[home]):
                matching = [
                    chain for chain in recent if chain in last_calls and _resends(sent, last_calls[chain])
                ]
                prompt = system_prompt(first.inputs)
                alike = (
                    c for c in recent if c in last_calls and system_prompt(last_calls[c].inputs) == prompt
                )
                home = next(iter(matching), None) or next(alike, home)
                remembering.update(matching[:1])
            elif not _follows_on(piece, first, home, last_calls[home], home in remembering):
                home = None
        if home:
            home.absorb(piece)
        else:
            chains.append(piece)
        if last:
            last_calls[home or piece] = last
    return chains if pieces[0].session.isdecimal() else _with_helpers(chains, last_calls)


def _with_helpers(chains: list[Piece], last_calls: dict[Piece, Span]) -> list[Piece]:
    """One with another system prompt that begins and ends inside a conversation, as a summariser does."""
    kept = chains[:1]
    for chain in chains[1:]:
        host = kept[-1]
        prompts = {system_prompt(last_calls[each].inputs) for each in (host, chain) if each in last_calls}
        if len(prompts) == 2 and host.start < chain.start and chain.end < host.end:
            host.absorb(chain)
        else:
            kept.append(chain)
    return kept


def _adds_to_prompt(call: Span, earlier: Span) -> bool:
    """As an agent does that keeps its summary in the system prompt."""
    now, before = ("".join(m.text for m in each.inputs if m.role == "system") for each in (call, earlier))
    return len(now) > len(before) > 0 and now.startswith(before)


def _resends(sent: list[Message], call: Span) -> bool:
    history = history_after(call)
    replies = [message for message in sent if message.role == "ai"]
    return (
        bool(history and replies)
        and same_message(replies[-1], history[-1])
        and (len(sent) <= len(history) or _opening(sent) == _opening(history))
    )


def _follows_on(piece: Piece, first: Span, chain: Piece, last: Span, remembers: bool) -> bool:
    if any(message.calls for message in last.outputs) or chain.start <= piece.start <= piece.end < chain.end:
        return system_prompt(first.inputs) != system_prompt(last.inputs)  # a sub-agent, while a call waits
    is_soon = timedelta(0) < piece.start - chain.end <= LONGEST_PAUSE
    if piece.start == NO_TIME:  # then only the next row of the same table follows on
        is_soon = bool(last.places) and first.places == (last.places[0] + 1,)
    return is_soon and not remembers and system_prompt(first.inputs) == system_prompt(last.inputs)


def _tells_of(transcript: Span, piece: Piece) -> bool:
    ends = piece.ends()
    said = {message.text.strip() for message in transcript.inputs if message.role == "human"}
    return not ends or _opening(ends[0].inputs) in said
