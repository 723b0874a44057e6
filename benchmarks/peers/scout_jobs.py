"""Inspect Scout's jobs. It runs in Scout's venv, in the data folder, and prints one JSON line."""

import asyncio
import json
import sys
import time
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from inspect_ai.model import GenerateConfig
from inspect_scout import Transcript, grep_scanner, llm_scanner, scan, transcripts_db, transcripts_from

TRANSCRIPTS = "transcripts"
CONCURRENCY = 48  # as Tracesift's default


def as_message(message: dict[str, Any]) -> dict[str, Any]:
    """Inspect's own converter would add the import of the OpenAI SDK to Scout's time."""
    calls = [
        {
            "id": call["id"],
            "function": (made := call["function"])["name"],
            "arguments": json.loads(made["arguments"]),
        }
        for call in message.get("tool_calls", ())
    ]
    return message | {"tool_calls": calls} if calls else message


async def import_chats(load: Path) -> dict[str, int]:
    count = 0

    async def transcripts() -> AsyncIterator[Any]:
        nonlocal count
        with load.open("rb") as lines:
            for chat in map(json.loads, lines):
                count += 1
                yield Transcript(transcript_id=chat["id"], messages=list(map(as_message, chat["messages"])))

    async with transcripts_db(TRANSCRIPTS) as database:
        await database.insert(transcripts())
    return {"conversations": count}


def run_scanner(scanner: Any, **options: Any) -> dict[str, int]:
    status = scan([scanner], transcripts_from(TRANSCRIPTS), max_processes=1, display="none", **options)
    (summary,) = status.summary.scanners.values()
    if summary.errors or not status.complete:
        raise RuntimeError(f"The scan failed: {status.errors[:1]}")
    return {"conversations": summary.scans, "hits": summary.results}


def main(job: str, argument: str) -> None:
    started = time.perf_counter()
    if job == "import":
        result = asyncio.run(import_chats(Path(argument)))
    elif job == "search":
        result = run_scanner(grep_scanner(argument))
    else:
        result = run_scanner(
            llm_scanner(question="Did a tool fail?", answer="boolean"),
            model="anthropic/claude-haiku-4-5",
            model_base_url=argument,
            model_args={"streaming": False},
            model_config=GenerateConfig(max_connections=CONCURRENCY, max_tokens=1024, max_retries=1),
            max_transcripts=CONCURRENCY,
        )
    print(json.dumps({**result, "seconds": time.perf_counter() - started}))


if __name__ == "__main__":
    main(*sys.argv[1:])
