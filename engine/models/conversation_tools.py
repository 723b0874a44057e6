"""Read-only tools with which Claude looks into the conversations that it was given, and no others."""

import re
from collections.abc import Collection

from pydantic import BaseModel, Field

from engine.models.hosted.claude import Tool
from engine.models.hosted.quoting import quote_turn
from engine.text.display import shorten
from engine.text.transcript import speaker, turn_text
from store import trajectories
from store.database import Database
from store.errors import TracesiftError
from store.records.trajectory import Turn

MOST_HITS = 12
AROUND_HIT_CHARS = 160
READ_CHARS = 24_000


class Search(BaseModel):
    id: int
    text: str = Field(description="Exact text, in any case.")


class Read(BaseModel):
    id: int
    first_turn: int
    last_turn: int


def conversation_tools(db: Database, keys: Collection[int]) -> list[Tool]:
    def turns_of(key: int) -> list[Turn]:
        if key not in keys:
            raise TracesiftError(f"{key} is not one of the conversations that you were given.")
        return trajectories.get(db, key).turns

    def search(asked: Search) -> str:
        pattern, hits = re.compile(re.escape(asked.text), re.IGNORECASE), []
        for position, turn in enumerate(turns_of(asked.id)):
            if hit := pattern.search(text := turn_text(turn)):
                around = text[max(hit.start() - AROUND_HIT_CHARS, 0) : hit.end() + AROUND_HIT_CHARS]
                hits.append(quote_turn(position, speaker(turn), around))
        return "\n".join([f"{len(hits)} turns have it.", *hits[:MOST_HITS]])

    def read(asked: Read) -> str:
        chosen = [
            (at, turn)
            for at, turn in enumerate(turns_of(asked.id))
            if asked.first_turn <= at <= asked.last_turn
        ]
        each = max(READ_CHARS // max(len(chosen), 1), AROUND_HIT_CHARS)
        lines = [quote_turn(at, speaker(turn), shorten(turn_text(turn), each)) for at, turn in chosen]
        return "\n".join(lines) or "There are no such turns."

    return [
        Tool(
            "search_conversation", "Find the turns of a conversation that contain some text.", Search, search
        ),
        Tool("read_conversation", "Read a range of turns. A shorter range shows more of each.", Read, read),
    ]
