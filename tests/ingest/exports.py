"""Short ways to write exports, import them, and read what came of them."""

import gzip
import io
import json
import zipfile
from datetime import datetime, timedelta
from pathlib import Path

from engine.ingest.containers.files import files_in
from engine.ingest.file_reports import FileAccount
from engine.ingest.reader import RecordReader
from engine.ingest.stitching.assembly import assemble
from engine.ingest.stitching.conversations import conversations_in
from engine.runs.imports import import_streams
from engine.runtime.jobs import Progress
from engine.text.trajectory_json import trajectory_as_json
from store import trajectories

HERE = Path(__file__).parent
SDK = zipfile.Path(HERE / "sdk_exports.zip")  # its README.md says how each was recorded
START = datetime(2026, 3, 1, 9)
ROLES = {"s": "system", "u": "user", "a": "assistant"}


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def records_in(data):
    return [json.loads(line) for line in data.split(b"\n") if line]


def recording(name):
    return gzip.decompress((HERE / "recordings" / f"{name}.jsonl.gz").read_bytes())


def load(db, *files, name="export.jsonl"):
    """Import files, each given as bytes or as a list of records."""
    streams = [(name, io.BytesIO(file if isinstance(file, bytes) else lines(file))) for file in files]
    return import_streams(db, streams, Progress())


def stored(db):
    return trajectories.load(db, trajectories.keys(db))


def exported(db):
    return sorted(map(trajectory_as_json, stored(db)), key=lambda row: row["id"])


def read(*files, name="export.jsonl"):
    """The trajectories and the file reports, without a project."""
    spans, reports = [], []
    for file in files:
        for inner, records in files_in(name, io.BytesIO(file if isinstance(file, bytes) else lines(file))):
            reader, account = RecordReader(inner, ends_file=True), FileAccount(inner)
            spans += reader.spans(records, 0)
            account.include(reader.contents)
            spans += [span for lot in account.finish(1) for span in lot]
            reports.append(account.report)
    for span in spans:
        span.arrived_in((1,))
    found = [trajectory for trajectory in map(assemble, conversations_in(spans)) if trajectory.turns]
    return sorted(found, key=lambda trajectory: trajectory.started_at or START), reports


def said(*files, **options):
    """The texts of each conversation's turns."""
    return [texts(trajectory) for trajectory in read(*files, **options)[0]]


def texts(trajectory):
    return [turn.text for turn in trajectory.turns]


def messages(*texts):
    """Each is "u:hi", "a:hello", "s:prompt" or a whole message."""
    return [{"role": ROLES[t[0]], "content": t[2:]} if isinstance(t, str) else t for t in texts]


def chat(name, *texts, **fields):
    return {"id": name, "messages": messages(*texts), **fields}


def calls(*asked):
    """An assistant message, from (id, name, arguments) for each call."""
    listed = [{"id": i, "function": {"name": name, "arguments": json.dumps(args)}} for i, name, args in asked]
    return {"role": "assistant", "content": None, "tool_calls": listed}


def result(call_id, text, **fields):
    return {"role": "tool", "tool_call_id": call_id, "content": text, **fields}


def at(second):
    return (START + timedelta(seconds=second)).isoformat()


def model_call(second, sent, reply, session=None):
    """A line of an application's own log."""
    return {
        "timestamp": at(second),
        "request": {"messages": messages(*sent), "metadata": {"session_id": session}},
        "response": {"choices": [{"message": messages(reply)[0]}]},
    }


def run(name, kind, second, inputs=None, outputs=None, *, trace="t1", parent="t1", thread=None, **fields):
    """A LangSmith run that takes a second."""
    return {
        "id": name,
        "name": name,
        "trace_id": trace,
        "parent_run_id": None if name == trace else parent,
        "run_type": kind,
        "start_time": at(second),
        "end_time": at(second + 1),
        "inputs": inputs,
        "outputs": outputs,
        "extra": {"metadata": {"thread_id": thread}},
        **fields,
    }


def llm_run(name, second, sent, reply, **fields):
    return run(name, "llm", second, {"messages": messages(*sent)}, messages(reply)[0], **fields)
