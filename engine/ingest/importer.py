"""Importing exports into a project."""

import gzip
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import IO, Any

import orjson

from engine.jobs import Progress
from store import trajectory_writes
from store.clock import as_utc, now
from store.database import Database
from store.records.imports import FileReport, ImportReport, Rejection
from store.records.trajectory import Feedback, ToolCall, ToolDefinition, Trajectory, Turn

ROLES: dict[str, Any] = {"system": "system", "user": "human", "assistant": "ai", "tool": "tool"}


def import_paths(db: Database, paths: Sequence[Path], progress: Progress) -> ImportReport:
    return import_streams(db, [(str(path), Path(path).open("rb")) for path in paths], progress)


def import_streams(
    db: Database, streams: Iterable[tuple[str, IO[bytes]]], progress: Progress
) -> ImportReport:
    report = ImportReport("", now(), finished=True)
    known = set(db.column("SELECT id FROM trajectories"))
    for name, stream in streams:
        report.files.append(file := FileReport(name, ["Chat messages"]))
        found = list(_read(stream, file))
        new = [t for t in found if t.id not in known]
        known.update(t.id for t in new)
        trajectory_writes.save(db, new)
        report.added += len(new)
        report.unchanged += len(found) - len(new)
        report.rejected += file.rejected
    return report


def read_trajectories(paths: Sequence[Path], progress: Progress) -> Iterator[list[Trajectory]]:
    for path in paths:
        yield list(_read(Path(path).open("rb"), FileReport(str(path))))


def _read(stream: Any, file: FileReport) -> Iterator[Trajectory]:
    zipped = stream.read(2) == b"\x1f\x8b"
    stream.seek(0)
    for number, line in enumerate(gzip.open(stream) if zipped else stream, 1):
        try:
            yield _trajectory(orjson.loads(line))
            file.records += 1
        except (ValueError, KeyError, TypeError) as error:
            file.rejected += 1
            file.rejections.append(Rejection(number, str(error)))


def _time(value: str | None) -> datetime | None:
    return as_utc(datetime.fromisoformat(value)) if value else None


def _trajectory(row: Any) -> Trajectory:
    from engine.outcomes import reads_as_failure

    turns: list[Turn] = []
    waiting: list[tuple[Any, ToolCall]] = []
    for key, m in enumerate(row["messages"]):
        usage = m.get("usage") or {}
        turn = Turn(ROLES[m["role"]], m.get("content") or "", key=key, started_at=_time(m.get("timestamp")))
        turn.latency_ms, turn.model, turn.finish_reason = (
            m.get("latency_ms"),
            m.get("model"),
            m.get("finish_reason"),
        )
        turn.input_tokens, turn.output_tokens = usage.get("prompt_tokens"), usage.get("completion_tokens")
        turn.failed = turn.error = bool(m.get("is_error")) or m.get("status") == "error"
        if m.get("tool_calls"):
            waiting = []
        for index, call in enumerate(m.get("tool_calls") or ()):
            args = call["function"]["arguments"]
            try:
                args = orjson.loads(args)
            except ValueError:
                pass
            waiting.append((call.get("id"), ToolCall(call["function"]["name"], args, f"call-{key}-{index}")))
            turn.tool_calls += (waiting[-1][1],)
        if turn.role == "tool":
            turn.failed = turn.error or reads_as_failure(turn.text)
            turn.tool_name = m.get("name")
            if waiting:
                at = next((i for i, (given, _) in enumerate(waiting) if given == m.get("tool_call_id")), 0)
                call = waiting.pop(at)[1]
                turn.call_id, turn.tool_name = call.id, call.name
        turns.append(turn)
    times = [turn.started_at for turn in turns if turn.started_at]
    started = _time(row.get("timestamp")) or min(times, default=None)
    tools = [tool.get("function", tool) for tool in row.get("tools") or ()]
    return Trajectory(
        str(row["id"]),
        turns,
        started_at=started,
        ended_at=max(times, default=started),
        tags=row.get("tags") or [],
        metadata=row.get("metadata") or {},
        tool_definitions=[
            ToolDefinition(t["name"], t.get("description", ""), t.get("parameters")) for t in tools
        ],
        feedback=[
            Feedback(f["key"], f.get("score"), f.get("comment") or "") for f in row.get("feedback") or ()
        ],
    )
