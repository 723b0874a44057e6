"""An OTLP export request: decoded, imported, and answered."""

import io
from dataclasses import dataclass
from typing import Any

from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.logs.v1 import logs_service_pb2 as logs
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as traces

from engine.ingest.containers import protobuf
from engine.ingest.values import parse_json
from engine.ingest.vendors.otlp import LOG_KEYS, TRACE_KEYS
from engine.runs.imports import import_records
from engine.runtime.jobs import Progress
from store.database import Database

SOURCE = "OTLP receiver"


class BadExportError(Exception):
    """Sending it again would not help."""


@dataclass
class Export:
    is_logs: bool
    records: list[Any]  # in OTLP's JSON form
    problems: list[str]  # one for each span that was left out already


def read_export(body: bytes, *, is_logs: bool, is_json: bool) -> Export:
    try:
        return _from_json(body, is_logs) if is_json else _from_protobuf(body, is_logs)
    except (ValueError, DecodeError) as error:
        raise BadExportError(f"The request cannot be decoded: {error}") from error


def store_export(db: Database, export: Export) -> Any:
    """The response message, once all that can be used is committed."""
    report = import_records(db, SOURCE, export.records, Progress())
    problems = export.problems + [rejection.reason for file in report.files for rejection in file.rejections]
    if problems and not report.id:
        raise BadExportError(problems[0])
    rejected = len(export.problems) + report.rejected
    counted = "rejected_log_records" if export.is_logs else "rejected_spans"
    partial: Any = {counted: rejected, "error_message": problems[0]} if rejected else None
    response = logs.ExportLogsServiceResponse if export.is_logs else traces.ExportTraceServiceResponse
    return response(partial_success=partial)


def _from_json(body: bytes, is_logs: bool) -> Export:
    request = parse_json(body)
    if not isinstance(request, dict):
        raise ValueError("it is not a JSON object.")
    return Export(is_logs, [{key: request[key]} for key in (*TRACE_KEYS, *LOG_KEYS) if key in request], [])


def _from_protobuf(body: bytes, is_logs: bool) -> Export:
    request: Any = (
        logs.ExportLogsServiceRequest if is_logs else traces.ExportTraceServiceRequest
    ).FromString(body)
    request.DiscardUnknownFields()
    problems = []
    for resource in () if is_logs else request.resource_spans:
        for scope in resource.scope_spans:
            # The importer tells spans from logs by their trace ids.
            if missing := sum(not span.trace_id for span in scope.spans):
                scope.spans.sort(key=lambda span: not span.trace_id)
                del scope.spans[-missing:]
                problems += ["A span has no trace id."] * missing
    records = protobuf.records(io.BytesIO(request.SerializeToString()))
    return Export(is_logs, [record.value for record in records], problems)
