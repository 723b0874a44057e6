"""Ordinary files just work, and bad ones are refused by name."""

import gzip
import io
import json
import tarfile
import zipfile

import pytest

from engine.ingest import limits
from engine.ingest.containers import documents, text
from engine.ingest.unstored import read_trajectories
from engine.runtime.jobs import Progress
from tests.ingest.exports import SDK, chat, lines, read, recording, said, texts

RECORDS = [chat("a", "u:héllo 😀", "a:hi"), chat("b", "u:bye")]
SAID = [["héllo 😀", "hi"], ["bye"]]
TEXT = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def tarred(data):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        member = tarfile.TarInfo("./a.jsonl")
        member.size = len(data)
        archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


FORMS = {
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "CRLF and blank lines": ("\r\n" + TEXT.replace("\n", "\r\n\r\n")).encode(),
    "UTF-16": TEXT.encode("utf-16"),
    "array": json.dumps(RECORDS).encode(),
    "indented": json.dumps(RECORDS, indent=2).encode(),
    "indented, in a row": "\n".join(json.dumps(record, indent=2) for record in RECORDS).encode(),
    "an array with a record a line": f"[{json.dumps(RECORDS[0])},\n{json.dumps(RECORDS[1])}\n]".encode(),
    "wrapped": json.dumps({"data": RECORDS, "next": None}).encode(),
    "no line breaks": TEXT.replace("\n", "").encode(),
    "gzip": gzip.compress(TEXT.encode()),
    "tar": tarred(TEXT.encode()),
    "zip": zipped({"x/a.jsonl.gz": gzip.compress(TEXT.encode()), "__MACOSX/x/._a": b"\0\5"}),
    "row per message": "conversation_id,role,content\na,user,héllo 😀\nb,user,bye\na,assistant,hi\n".encode(),
    "semicolons": "Chats\r\nSession ID;Turn;Speaker;Text\r\na;2;Bot;hi\r\na;1;User;héllo 😀\r\nb;1;User;bye".encode(),
    "row per run": "input,output\nhéllo 😀,hi\n".encode() + b"bye,\n",
    "line per message": lines({"id": r["id"], **m} for r in RECORDS for m in r["messages"]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_way_of_saving_gives_the_same(form):
    found, reports = read(FORMS[form])
    assert (list(map(texts, found)), [r for report in reports for r in report.rejections]) == (SAID, [])


def test_nan_and_half_an_emoji_are_taken():
    line = rb'{"id": "a", "metadata": {"cost": NaN}, "messages": [{"role": "user", "content": "x\ud83d"}]}'
    for data in (line, b"[\n" + line + b"]"):
        [trajectory], _ = read(data)
        assert (texts(trajectory), trajectory.metadata) == (["x\ufffd"], {"cost": None})


def test_bad_lines_are_named_and_the_rest_goes_in():
    good = lines(RECORDS)
    found, [report] = read(b'{"id": oops\n' + good + b'{"weather": 1}\n{"messages": [4]}\n' + good[:30])
    assert list(map(texts, found)) == SAID
    assert [rejection.line for rejection in report.rejections] == [1, 4, 5, 6]
    assert "weather" in report.rejections[1].reason
    assert "cut off" in report.rejections[3].reason


@pytest.mark.parametrize(
    "data", [json.dumps(RECORDS, indent=1).encode()[:-20], gzip.compress(lines(RECORDS))[:-14]]
)
def test_a_file_that_is_cut_off_gives_what_it_has(data):
    found, [report] = read(data)
    assert (texts(found[0]), report.rejected > 0) == (SAID[0], True)


@pytest.mark.parametrize("session", ["7", "a1b2c3d4"])
def test_runs_without_times_keep_the_order_of_their_rows(session):
    rows = "".join(f"{session},q{n},a{n}\n" for n in range(5))
    assert said(f"session_id,input,output\n{rows}".encode()) == [[f"{c}{n}" for n in range(5) for c in "qa"]]


def test_rows_of_one_conversation_may_be_split_over_files():
    header = b"conversation_id,turn,role,content\n"
    assert said(header + b"7,2,user,more\n7,3,bot,sure\n", header + b"7,0,user,hi\n7,1,bot,yo\n") == [
        ["hi", "yo", "more", "sure"]
    ]
    assert len(said(header + b"7,0,user,cats\n", header + b"7,0,user,dogs\n")) == 2


SHEET = "conversation_id;timestamp;role;content;latency_ms\n1.0;{};{};hi;{}\n"


@pytest.mark.parametrize(
    "cells", [("14.03.2026 09:00", "Bot.", "1.250,5"), ("14 Mar 2026 09:00:00", "ai", "1,250.5 ms")]
)
def test_a_spreadsheets_times_and_numbers_are_understood(cells):
    [trajectory], _ = read(SHEET.format(*cells).encode())
    [turn] = trajectory.turns
    assert (trajectory.id, str(turn.started_at), turn.latency_ms) == ("1", "2026-03-14 09:00:00", 1250.5)


@pytest.mark.parametrize(
    "cells", [("01/02/2026", "user", ""), ("46095.375", "user", ""), ("", "Alice", ""), ("", "user", "1,250")]
)
def test_a_cell_that_is_not_clear_is_not_guessed(cells):
    found, [report] = read(SHEET.format(*cells).encode())
    assert not found
    assert max(cells, key=len) in report.rejections[0].reason


@pytest.mark.parametrize("name", ["openllmetry/traces.otlp.json", "openai-agents/traces.json"])
def test_a_document_too_large_to_hold_is_read_in_pieces(monkeypatch, name):
    data = json.dumps(json.loads((SDK / name).read_bytes())).encode()
    expected, _ = read(data)
    monkeypatch.setattr(documents, "WINDOW_CHARS", 2000)
    monkeypatch.setattr(text, "LOOKAHEAD_BYTES", 1000)
    monkeypatch.setattr(limits, "RECORD_BYTES", 20_000)
    found, [report] = read(data)
    assert (found, report.rejections) == (expected, [])
    assert report.records > 10


def test_a_record_past_the_limit_is_refused_alone(monkeypatch):
    monkeypatch.setattr(text, "LOOKAHEAD_BYTES", 1000)
    monkeypatch.setattr(limits, "RECORD_BYTES", 5000)
    found, [report] = read([RECORDS[0], chat("big", "u:" + "x" * 9000), RECORDS[1]])
    assert (list(map(texts, found)), report.rejections[0].line) == (SAID, 2)
    assert "larger than the limit" in report.rejections[0].reason


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"[" * 100_000, "nested more deeply"),
        (gzip.compress(gzip.compress(b" " * 80_000_000)), "expands to more"),
        (zipped({"a": zipped({"b": zipped({"c": zipped({"d": b"{}"})})})}), "nested more deeply"),
        ("role,content\nuser,déjà vu\n".encode("cp1252"), "save it as UTF-8"),
        (zipped({"[Content_Types].xml": b""}), "CSV UTF-8"),
        (b"Dear diary", "not JSON"),
        ((SDK / "openllmetry/traces.otlp.pb").read_bytes()[:900], "cut off"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_by_name(data, reason):
    found, reports = read(data)
    assert not found
    assert reason in reports[0].rejections[0].reason


def test_a_file_without_messages_says_how_to_capture_them():
    _, [report] = read((SDK / "otel-genai-openai-logs/traces.otlp.pb").read_bytes())
    assert "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT" in report.note


def test_reading_stores_nothing(tmp_path, home):
    (path := tmp_path / "a.jsonl").write_bytes(recording("pydantic_ai"))
    assert [[each.id for each in batch] for batch in read_trajectories([path], Progress())] == [
        ["desk-90210"]
    ]
    assert not home.exists()


def test_the_commands_import_list_and_undo(tmp_path, tracesift):
    (folder := tmp_path / "exports").mkdir()
    (folder / "a.jsonl").write_bytes(lines(RECORDS) + b"oops\n")
    done = tracesift.run("import", folder, "--project", "new")
    assert done.returncode == 0
    assert "a.jsonl:3: Not valid JSON" in done.stderr
    assert "Chat messages" in done.stdout
    [entry] = tracesift("imports", "list", "--project", "new")
    assert (entry["added"], entry["rejected"]) == (2, 1)
    assert tracesift("imports", "undo", entry["id"], "--project", "new")[0]["removed"] == 2
    (tmp_path / "empty.json").touch()
    assert "The file is empty" in tracesift.error("import", tmp_path / "empty.json")
