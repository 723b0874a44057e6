"""SWE-agent's .traj files."""

from engine.ingest.dialects.messages import read_messages
from engine.ingest.values import Json, mapping
from engine.ingest.vendors.reading import Reading
from engine.ingest.vendors.transcripts import transcript

NAME = "SWE-agent"


def matches(record: Json) -> bool:
    return isinstance(record.get("history"), list)


def read(record: Json, reading: Reading) -> None:
    # A demonstration is part of the prompt: nobody said it in this conversation.
    history = [
        step | {"role": "system"} if mapping(step).get("is_demo") else step for step in record["history"]
    ]
    about = record | {"exit_status": mapping(record.get("info")).get("exit_status")}
    reading.spans.append(transcript(about, read_messages(history), reading))
