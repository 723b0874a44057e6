"""Tools: their definitions, and what a tool span says went in and came out."""

from typing import Any

from engine.ingest.dialects.messages import Parser, is_message, read_message
from engine.ingest.dialects.parts import read_arguments, result_content
from engine.ingest.spans import Message
from engine.ingest.values import decoded, first, label, listed, mapping, parse_printed, shallow
from store.records.trajectory import ToolDefinition

SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema", "parameters_json_schema")
LONGEST_PYTHON_LITERAL = 20_000


def read_definitions(value: Any) -> tuple[ToolDefinition, ...]:
    definitions = []
    for entry in map(mapping, listed(value)):
        for tool in listed(first(entry, "function_declarations", "functionDeclarations")) or [entry]:
            tool = mapping(first(mapping(tool), "function", "toolSpec", "custom")) or mapping(tool)
            if name := label(tool.get("name")):
                schema = mapping(shallow(mapping(first(tool, *SCHEMA_KEYS)))) or None
                definitions.append(ToolDefinition(name, label(tool.get("description")), _schema(schema)))
    return tuple(definitions)


def tool_arguments(value: Any) -> Any:
    """The arguments, out of the wrappers that tracing decorators put around them."""
    value = decoded(value)
    if isinstance(value, dict):
        if isinstance(value.get("kwargs"), dict) and isinstance(value.get("args", []), list):
            positional = value.get("args")
            value = value["kwargs"] | ({"args": positional} if positional else {})
        elif value.keys() == {"input"}:
            inner = python_literal(decoded(value["input"]))
            value = inner if isinstance(inner, dict) else value
    return read_arguments(python_literal(value))


def tool_result(value: Any, parse: Parser = read_message) -> Message | None:
    if value is None:
        return None
    inner = decoded(value) if isinstance(value, str) and value[:1] != "[" and _may_wrap(value) else value
    if isinstance(inner, dict):  # a LangGraph tool can return a command that holds its message
        inner = next(reversed(listed(mapping(inner.get("update")).get("messages"))), inner)
    if is_message(inner) and ("tool_call_id" in inner or "kwargs" in inner or "data" in inner):
        try:
            return next(message for message in parse(inner) if message.role == "tool")
        except (ValueError, StopIteration):
            pass
    text, media = result_content(inner)
    return Message("tool", text, media=media)


def python_literal(value: Any) -> Any:
    """A dict that was printed instead of being written as JSON."""
    if isinstance(value, str) and value.startswith("{'") and len(value) < LONGEST_PYTHON_LITERAL:
        return parse_printed(value)
    return value


def _may_wrap(text: str) -> bool:
    return text.startswith('"') or "tool_call_id" in text or '"content"' in text[:12]


def _schema(schema: dict[str, Any] | None) -> dict[str, Any] | None:
    return mapping(schema["json"]) if schema and schema.keys() == {"json"} else schema
