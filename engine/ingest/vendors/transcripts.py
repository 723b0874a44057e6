"""A whole conversation in one record: chat lines, saved message lists, SWE-agent and Tracesift exports."""

from collections.abc import Sequence
from typing import Any

from engine.ingest.dialects.annotations import read_feedback, read_metadata
from engine.ingest.dialects.messages import read_messages
from engine.ingest.dialects.payloads import system_messages, with_prompt
from engine.ingest.dialects.usage import TIME_KEYS
from engine.ingest.limits import RefusedError
from engine.ingest.spans import MADE_UP, Message, Span
from engine.ingest.values import Json, fingerprint, first, label, labels, listed, mapping, moment, session_in
from engine.ingest.vendors.reading import Reading

NAME = "Chat messages"
MESSAGE_KEYS = ("messages", "turns", "conversation", "conversations", "chat", "dialogue", "traj", "contents")
_READ_KEYS = {*MESSAGE_KEYS, *TIME_KEYS, "id", "metadata", "tags", "feedback", "scores", "tools", "functions"}
_READ_KEYS |= {"trace_id", "trace_ids", "ended_at"}
PROMPT_KEYS = ("system", "system_prompt", "systemPrompt")
LONGEST_EXTRA_FIELD = 500


def matches(record: Json) -> bool:
    return "messages" in record or any(listed(record.get(key)) for key in MESSAGE_KEYS)


def read(record: Json, reading: Reading) -> None:
    values = next(filter(None, (listed(record.get(key)) for key in MESSAGE_KEYS)), [])
    reading.spans.append(transcript(record, read_messages(values), reading))


def transcript(record: Json, messages: Sequence[Message], reading: Reading) -> Span:
    """The span for those messages. The record says whose they are."""
    if not messages:
        raise RefusedError("The conversation has no messages.")
    metadata, session = mapping(record.get("metadata")), label(record.get("id"))
    if others := record.keys() - _READ_KEYS:
        messages = with_prompt(system_messages(first(record, *PROMPT_KEYS)), messages)
        metadata = {
            key: record[key] for key in sorted(others - {*PROMPT_KEYS}) if _is_short(record[key])
        } | metadata
    session = session or session_in(metadata) or _document_id(record)
    start = moment(first(record, *TIME_KEYS))
    content = session or [start, str(metadata), [(m.role, m.text, str(m.calls), m.media) for m in messages]]
    name = MADE_UP + fingerprint(content)
    return Span(
        name,
        name,
        "transcript",
        start=start,
        end=moment(record.get("ended_at")),
        session=session,
        inputs=messages,
        model=label(metadata.get("model")) or None,
        tools=reading.histories.tools(first(record, "tools", "functions")),
        tags=labels(record.get("tags")),
        metadata=read_metadata(metadata),
        feedback=read_feedback(first(record, "feedback", "scores")),
        source_traces=labels(first(record, "trace_ids", "trace_id")),
    )


def _document_id(record: Json) -> str:
    """As a document database names it."""
    name = first(record, "_id", "uuid")
    return label(mapping(name).get("$oid", name))


def _is_short(value: Any) -> bool:
    return isinstance(value, int | float) or (isinstance(value, str) and len(value) <= LONGEST_EXTRA_FIELD)
