"""Token counts, times and finish reasons, under each SDK's names."""

from typing import Any

from engine.ingest.spans import Details
from engine.ingest.values import Json, count, first, label, mapping, moment, number

USAGE_KEYS = ("usage", "usage_metadata", "usageMetadata", "token_usage", "tokenUsage")
TIME_KEYS = ("timestamp", "started_at", "created_at", "createdAt", "start_time", "time", "date", "created")
TURN_KEYS = ("turn", "turn_index", "turn_number")
FINISH_KEYS = ("finish_reason", "stop_reason", "finishReason", "stopReason", "done_reason")
MODEL_KEYS = ("model", "model_name", "model_version", "modelVersion", "modelId")
_INPUT_KEYS = (
    "prompt_tokens",
    "input_tokens",
    "inputTokens",
    "promptTokens",
    "input",
    "prompt_token_count",
    "promptTokenCount",
)
_OUTPUT_KEYS = (
    "completion_tokens",
    "output_tokens",
    "outputTokens",
    "completionTokens",
    "output",
    "candidates_token_count",
    "candidatesTokenCount",
)
_NO_DETAILS = Details()


def token_counts(usage: Json) -> tuple[int | None, int | None]:
    """Input and output. Anthropic leaves cached tokens out of its input count; the others do not."""
    read = count(first(usage, *_INPUT_KEYS))
    if read is not None and "input_tokens" in usage:
        read += count(usage.get("cache_read_input_tokens")) or 0
        read += count(usage.get("cache_creation_input_tokens")) or 0
    return read, count(first(usage, *_OUTPUT_KEYS))


def finish_reason(record: Json) -> str | None:
    reason: Any = first(record, *FINISH_KEYS) or mapping(record.get("incomplete_details")).get("reason")
    return label(reason[0] if isinstance(reason, list) and reason else reason) or None


def message_details(message: Json) -> Details | None:
    response = mapping(message.get("response_metadata"))
    usage = mapping(first(message, *USAGE_KEYS) or first(response, *USAGE_KEYS))
    details = Details(
        moment(first(message, *TIME_KEYS)),
        number(first(message, "latency_ms", "duration_ms")),
        *token_counts(usage or message),
        label(first(message, *MODEL_KEYS) or first(response, *MODEL_KEYS)) or None,
        finish_reason(message) or finish_reason(response),
    )
    return None if details == _NO_DETAILS else details
