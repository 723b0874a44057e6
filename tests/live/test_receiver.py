import gzip
import json

import httpx2
import pytest
from google.protobuf.json_format import ParseDict
from google.rpc.status_pb2 import Status
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
)
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import SimpleLogRecordProcessor
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from starlette.applications import Starlette

from engine.live import exports, receiver
from engine.live.access import resolve_access
from engine.live.server import middleware, routes
from engine.runtime.projects import open_project
from store import trajectories
from store.errors import TracesiftError
from tests.support.otlp import chat_span, trace_request
from tests.support.serving import serving

JSON = {"content-type": "application/json"}
PROTOBUF = {"content-type": "application/x-protobuf"}


@pytest.fixture
def url():
    access = resolve_access()
    with serving(Starlette(routes=routes(access), middleware=middleware(access))) as address:
        yield address


def said(db):
    return {t.id: [turn.text for turn in t.turns] for t in trajectories.load(db, trajectories.keys(db))}


def tracer(url, **options):
    provider = TracerProvider(shutdown_on_exit=False)
    provider.add_span_processor(SimpleSpanProcessor(OTLPSpanExporter(f"{url}/v1/traces", **options)))
    return provider.get_tracer("test")


def send_chat(tracer, session):
    attributes = {entry["key"]: entry["value"]["stringValue"] for entry in chat_span(session)["attributes"]}
    tracer.start_span("chat", attributes=attributes).end()


@pytest.mark.parametrize("compression", [Compression.NoCompression, Compression.Gzip])
def test_the_real_exporters_spans_are_stored_in_the_project_that_it_names(url, compression):
    send_chat(tracer(url, compression=compression, headers={"X-Tracesift-Project": "caf%C3%A9 bot"}), "s1")
    assert said(open_project("café bot")) == {"s1": ["Where is my parcel?", "It is on its way."]}


def test_messages_sent_as_logs_join_their_span(url, db):
    logs = LoggerProvider(shutdown_on_exit=False)
    logs.add_log_record_processor(SimpleLogRecordProcessor(OTLPLogExporter(f"{url}/v1/logs")))
    attributes = {"gen_ai.operation.name": "chat", "gen_ai.system": "openai", "gen_ai.conversation.id": "s1"}
    with tracer(url).start_as_current_span("chat", attributes=attributes):
        logs.get_logger("test").emit(event_name="gen_ai.user.message", body={"content": "Hello?"})
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": "Hi."}}
        logs.get_logger("test").emit(event_name="gen_ai.choice", body=choice)
    assert said(db) == {"s1": ["Hello?", "Hi."]}


def test_json_is_answered_in_json_and_a_repeat_adds_nothing(url, db):
    request = trace_request(chat_span("s1") | {"aFieldFromTheFuture": 1})
    for _ in range(2):
        reply = httpx2.post(f"{url}/v1/traces", json=request)
        assert (reply.status_code, reply.headers["content-type"], reply.json()) == (
            200,
            "application/json",
            {},
        )
    assert len(said(db)["s1"]) == 2


@pytest.mark.parametrize("path", receiver.SIGNALS)
@pytest.mark.parametrize(("headers", "body"), [(JSON, b"{}"), (PROTOBUF, b"")])
def test_an_empty_request_succeeds(url, path, headers, body):
    reply = httpx2.post(url + path, content=body, headers=headers)
    assert (reply.status_code, reply.content) == (200, body)


def test_bad_spans_among_good_ones_are_a_partial_success(url, db):
    request = trace_request(chat_span("s1"), {"name": "no ids"}, chat_span("s2") | {"traceId": ""})
    partial = httpx2.post(f"{url}/v1/traces", json=request).json()["partialSuccess"]
    assert partial["rejectedSpans"] == "2" and partial["errorMessage"]
    assert list(said(db)) == ["s1"]


def test_a_protobuf_span_without_ids_does_not_take_its_neighbours_with_it(url, db):
    request = ParseDict(trace_request({"name": "no ids"}, chat_span("s1")), ExportTraceServiceRequest())
    reply = httpx2.post(f"{url}/v1/traces", content=request.SerializeToString(), headers=PROTOBUF)
    assert ExportTraceServiceResponse.FromString(reply.content).partial_success.rejected_spans == 1
    assert list(said(db)) == ["s1"]


@pytest.mark.parametrize(
    ("status", "headers", "body"),
    [
        (400, PROTOBUF, b"\xff\xff\xff"),
        (400, PROTOBUF | {"content-encoding": "gzip"}, b"not gzip"),
        (400, PROTOBUF | {"x-tracesift-project": "../elsewhere"}, b""),
        (400, JSON, b"{"),
        (400, JSON, b"[]"),
        (400, JSON, b'{"resourceSpans": [{"scopeSpans": 3}]}'),
        (403, JSON | {"origin": "https://example.net"}, b"{}"),
        (403, JSON | {"origin": "null"}, b"{}"),
        (415, {"content-type": "text/plain"}, b"{}"),
        (415, JSON | {"content-encoding": "br"}, b"{}"),
    ],
)
def test_a_refusal_is_a_status_message_and_stores_nothing(url, status, headers, body):
    reply = httpx2.post(f"{url}/v1/traces", content=body, headers=headers)
    assert reply.status_code == status
    is_json = headers["content-type"] == JSON["content-type"]
    assert reply.json()["message"] if is_json else Status.FromString(reply.content).message
    assert trajectories.count(open_project()) == 0


def test_size_is_limited_before_and_after_decompression(url, monkeypatch):
    monkeypatch.setattr(receiver, "MAX_BODY_BYTES", 10_000)
    body = b"{}" + b" " * 10_000
    for content, headers in (
        (body, {}),
        (iter([body]), {}),
        (gzip.compress(body), {"content-encoding": "gzip"}),
    ):
        assert httpx2.post(f"{url}/v1/traces", content=content, headers=JSON | headers).status_code == 413
    assert httpx2.post(f"{url}/v1/traces", content=body[:10_000], headers=JSON).status_code == 200


def test_what_cannot_be_stored_is_not_acknowledged_and_the_exporter_retries(url, db, monkeypatch):
    def fail_once(*arguments):
        monkeypatch.setattr(exports, "import_records", real)
        raise TracesiftError("No space left on device")

    real = exports.import_records
    monkeypatch.setattr(exports, "import_records", fail_once)
    reply = httpx2.post(f"{url}/v1/traces", content=json.dumps(trace_request(chat_span("s1"))), headers=JSON)
    assert reply.status_code == 503 and reply.headers["retry-after"]
    monkeypatch.setattr(exports, "import_records", fail_once)
    send_chat(tracer(url), "s2")
    assert list(said(db)) == ["s2"]
