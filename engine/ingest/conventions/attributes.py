"""An OpenTelemetry span, from whichever envelope, read by the convention that its attributes follow."""

from collections.abc import Sequence
from functools import lru_cache

from engine.ingest.conventions import genai, langfuse, mlflow, openinference, vercel
from engine.ingest.conventions.events import read_span_events
from engine.ingest.dialects.annotations import read_metadata
from engine.ingest.dialects.history import Histories
from engine.ingest.dialects.usage import finish_reason
from engine.ingest.spans import Span
from engine.ingest.values import Json, count, first, label, labels, mapping, session_in

CONVENTIONS = (openinference, mlflow, langfuse, vercel, genai)

SESSION_ATTRIBUTES = (
    "session.id",
    "gen_ai.conversation.id",
    "langfuse.session.id",
    "gen_ai.session.id",
    "gcp.vertex.agent.session_id",
    "session_id",
    "thread_id",
    "conversation_id",
)
METADATA_PREFIXES = (
    "traceloop.association.properties.",
    "ai.telemetry.metadata.",
    "ai.settings.context.",
    "langsmith.metadata.",
    "langfuse.trace.metadata.",
    "metadata.",
)
METADATA_ATTRIBUTES = (
    "user.id",
    "enduser.id",
    "service.name",
    "service.version",
    "deployment.environment",
    "deployment.environment.name",
    "langfuse.environment",
)
TAG_ATTRIBUTES = ("tag.tags", "langfuse.trace.tags", "logfire.tags", "ai.telemetry.metadata.tags")
MODEL_ATTRIBUTES = ("gen_ai.response.model", "llm.model_name", "gen_ai.request.model", "ai.model.id")
INPUT_TOKEN_ATTRIBUTES = (
    "gen_ai.usage.input_tokens",
    "llm.token_count.prompt",
    "gen_ai.usage.prompt_tokens",
    "ai.usage.inputTokens",
    "ai.usage.promptTokens",
)
OUTPUT_TOKEN_ATTRIBUTES = (
    "gen_ai.usage.output_tokens",
    "llm.token_count.completion",
    "gen_ai.usage.completion_tokens",
    "ai.usage.outputTokens",
    "ai.usage.completionTokens",
)
FINISH_ATTRIBUTES = ("gen_ai.response.finish_reasons", "llm.finish_reason", "ai.response.finishReason")
AGENT_ATTRIBUTES = ("gen_ai.agent.name", "agent.name", "graph.node.id", "ai.telemetry.functionId")

Event = tuple[str, Json]


def read_attributes(
    span: Span, attributes: Json, events: Sequence[Event], resource: Json, histories: Histories
) -> str:
    """Fill in a span that has its ids, name and times. Returns the convention's name, if it follows one."""
    read_context(span, attributes, resource)
    convention = next((each for each in CONVENTIONS if each.applies(attributes)), None)
    if convention:
        convention.read(span, attributes, histories)
    if events:
        read_span_events(span, events, histories)
    if span.kind == "model":
        _read_measures(span, attributes)
    return str(convention.NAME) if convention else ""


def read_context(span: Span, attributes: Json, resource: Json) -> None:
    """Whose conversation it is."""
    metadata = {key: resource[key] for key in METADATA_ATTRIBUTES if key in resource}
    own = mapping(attributes.get("metadata"))
    metadata |= own
    for key in filter(_metadata_name, attributes):
        metadata[_metadata_name(key)] = attributes[key]
    span.session = label(first(attributes, *SESSION_ATTRIBUTES)) or session_in(metadata) or span.session
    if span.session.startswith("resp_"):  # some frameworks call the last response's id the conversation's
        span.session, span.previous_response_id = "", span.session
    span.metadata = read_metadata(metadata)
    span.tags = labels(first(attributes, *TAG_ATTRIBUTES))
    span.agent = label(first(attributes, *AGENT_ATTRIBUTES) or own.get("lc_agent_name"))


@lru_cache(maxsize=20_000)
def _metadata_name(key: str) -> str:
    """Empty for an attribute that is no metadata."""
    prefix = next((prefix for prefix in METADATA_PREFIXES if key.startswith(prefix)), "")
    return key.removeprefix(prefix) if prefix or key in METADATA_ATTRIBUTES else ""


def _read_measures(span: Span, attributes: Json) -> None:
    span.model = label(first(attributes, *MODEL_ATTRIBUTES)) or span.model
    span.input_tokens = count(first(attributes, *INPUT_TOKEN_ATTRIBUTES)) or span.input_tokens
    span.output_tokens = count(first(attributes, *OUTPUT_TOKEN_ATTRIBUTES)) or span.output_tokens
    span.finish_reason = span.finish_reason or finish_reason(
        {"finish_reason": first(attributes, *FINISH_ATTRIBUTES)}
    )
