"""LangSmith: runs as they are listed, queried, bulk-exported or posted, and feedback."""

import re
from typing import Any

from engine.ingest.dialects.annotations import read_feedback, read_metadata
from engine.ingest.dialects.payloads import read_payloads, read_usage
from engine.ingest.dialects.tools import tool_result
from engine.ingest.limits import RefusedError
from engine.ingest.spans import Kind, Span
from engine.ingest.values import (
    Json,
    as_text,
    decoded,
    fingerprint,
    label,
    labels,
    listed,
    mapping,
    moment,
    session_in,
)
from engine.ingest.vendors.reading import Reading

NAME = "LangSmith"
KINDS: dict[str, Kind] = {"llm": "model", "tool": "tool", "": "unknown"}
CONTROL_FLOW = (
    "GraphInterrupt",
    "NodeInterrupt",
    "ParentCommand",
)  # LangGraph pauses and hands over by raising

_INTERNAL_TAG = re.compile(r"(seq|graph|map|branch|langsmith):")
_RAISED = re.compile(r"""\w+\((['"])(.*)\1\)""")


def matches(record: Json) -> bool:
    if "run_type" in record or "dotted_order" in record or _is_feedback(record):
        return True
    return isinstance(record.get("post") or record.get("patch"), list) or record.get("operation") == "patch"


def read(record: Json, reading: Reading) -> None:
    if "run_type" not in record and ("post" in record or "patch" in record):
        runs = listed(record.get("post")) + listed(record.get("patch"))
        reading.each(runs, lambda run: _read_run(run, reading))
    elif "run_type" not in record and _is_feedback(record):
        run_id = label(record["run_id"])
        name = label(record.get("id")) or fingerprint(record)
        feedback = read_feedback(record)
        reading.spans.append(Span(label(record.get("trace_id")), name, "feedback", run_id, feedback=feedback))
    else:
        _read_run(record, reading)


def _is_feedback(record: Json) -> bool:
    return "run_id" in record and "key" in record


def _read_run(run: Json, reading: Reading) -> None:
    get = run.get
    if not (run_id := label(get("id") or get("run_id"))):
        raise RefusedError("A run has no id.")
    parent = label(get("parent_run_id")) or next(reversed(labels(get("parent_run_ids"))), "")
    trace = label(get("trace_id"))
    if not (trace and parent) and (order := label(get("dotted_order"))):
        lineage = [step.partition("Z")[2] for step in order.split(".")]
        trace, parent = trace or lineage[0], parent or "".join(lineage[-2:-1])
    extra = mapping(get("extra"))
    metadata = mapping(extra.get("metadata") or get("metadata"))
    span = Span(
        trace or ("" if parent or "run_type" not in run else run_id),
        run_id,
        KINDS.get(label(get("run_type")).lower(), "step"),
        parent,
        label(get("name")),
        moment(get("start_time")),
        moment(get("end_time")),
        session_in(metadata) or label(get("thread_id")),
    )
    if (error := get("error")) and not as_text(error).startswith(CONTROL_FLOW):
        headline = as_text(error).partition("Traceback (most")[0].strip() or as_text(error)
        span.error = found[2] if (found := _RAISED.fullmatch(headline)) else headline
    if scores := get("feedback_stats"):
        span.feedback = read_feedback(scores)
    if tags := get("tags"):
        span.tags = tuple(tag for tag in labels(tags) if not _INTERNAL_TAG.match(tag))
    if not parent or len(metadata) > 1:
        span.metadata = read_metadata(metadata) if span.kind == "model" or not parent else None
        span.agent = label(metadata.get("lc_agent_name"))
    _read_content(span, run, extra, reading)
    reading.spans.append(span)
    if children := get("child_runs"):
        inherited = {"trace_id": span.trace, "parent_run_id": run_id}
        reading.each(listed(children), lambda child: _read_run(child | inherited, reading))


def _read_content(span: Span, run: Json, extra: Json, reading: Reading) -> None:
    given, returned = decoded(run.get("inputs")), decoded(run.get("outputs")) or None
    if span.kind == "unknown" and mapping(returned).keys() & {"generations", "choices"}:
        span.kind = "model"
    if span.kind == "model":
        read_payloads(span, given, returned, reading.histories)
        if settings := mapping(extra.get("invocation_params")):
            span.tools = span.tools or reading.histories.tools(settings.get("tools"))
        span.model = span.model or label(mapping(extra.get("metadata")).get("ls_model_name")) or None
        read_usage(span, run)
    elif span.kind == "tool":
        read_payloads(span, given, _returned(returned), reading.histories, label(extra.get("tool_call_id")))
    elif not span.parent:
        read_payloads(span, given, returned, reading.histories)
    elif span.kind == "unknown" and "messages" not in mapping(returned):
        span.result = tool_result(_returned(returned))


def _returned(outputs: Any) -> Any:
    """A dict is recorded as it is, and any other value under `output`."""
    if isinstance(outputs, dict) and len(outputs) == 1:
        return outputs.get("output", outputs.get("outputs", outputs))
    return outputs
