"""What the Messages API rejects, from the SDK's types and the API's documentation."""

import re

MODELS = {
    "claude-haiku-4-5",
    "claude-haiku-4-5-20251001",
    "claude-haiku-5-5",
    "claude-opus-5-5",
    "claude-opus-5-6",
    "claude-sonnet-5-5",
    "claude-sonnet-5-6",
}
REQUIRED = {"model", "max_tokens", "messages"}
FIELDS = REQUIRED | {
    *(
        "cache_control",
        "container",
        "diagnostics",
        "inference_geo",
        "metadata",
        "output_config",
        "service_tier",
    ),
    *("speed", "stop_sequences", "stream", "system", "thinking", "tool_choice", "tools"),
}
BLOCK_FIELDS = {  # required, optional
    "text": ({"text"}, {"cache_control", "citations"}),
    "thinking": ({"thinking", "signature"}, set()),
    "tool_use": ({"id", "name", "input"}, {"cache_control", "caller", "toolset_name"}),
    "tool_result": ({"tool_use_id"}, {"content", "is_error", "cache_control"}),
}
SCHEMA_KEYWORDS = {
    *(
        "type",
        "properties",
        "required",
        "additionalProperties",
        "items",
        "minItems",
        "enum",
        "const",
        "anyOf",
    ),
    *("allOf", "$ref", "$defs", "description", "title", "format", "default", "pattern"),
}
NAME = re.compile(r"[a-zA-Z0-9_-]{1,64}")
MAX_CACHE_BREAKPOINTS = 4
MAX_OUTPUT_TOKENS = 64_000


def problems(body, signatures):
    """Each reason for a 400. `signatures` maps the tool-use ids given out to their turn's thinking."""
    if missing := REQUIRED - body.keys():
        yield f"{min(missing)}: Field required"
        return
    for name in body.keys() - FIELDS:
        yield f"{name}: Extra inputs are not permitted"
    if not isinstance(body["max_tokens"], int) or not 1 <= body["max_tokens"] <= MAX_OUTPUT_TOKENS:
        yield "max_tokens: out of range"
    if body.get("thinking", {}).get("type") in ("enabled", "disabled"):
        yield "thinking: this model takes neither a budget nor disabled thinking"
    if body.get("tool_choice", {}).get("type") in ("any", "tool"):
        yield "tool_choice: forced tool use is not supported by this model"
    yield from _output_problems(body)
    yield from _tool_problems(body.get("tools", []))
    yield from _message_problems(body["messages"], signatures)
    everything = prompt_blocks(body)
    for block in everything[len(body.get("tools", [])) :]:
        yield from _block_problems(block)
    if sum("cache_control" in block for block in [body, *everything]) > MAX_CACHE_BREAKPOINTS:
        yield f"A maximum of {MAX_CACHE_BREAKPOINTS} blocks with cache_control may be provided"


def as_blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def prompt_blocks(body):
    """In the order in which the prompt cache sees them."""
    said = [block for message in body["messages"] for block in as_blocks(message["content"])]
    return [*body.get("tools", []), *as_blocks(body.get("system", [])), *said]


def _output_problems(body):
    output = body.get("output_config", {})
    for name in output.keys() - {"effort", "format"}:
        yield f"output_config.{name}: Extra inputs are not permitted"
    if "effort" in output and body["model"].startswith("claude-haiku-4"):
        yield "output_config.effort: not supported by this model"
    if output.get("effort", "low") not in ("low", "medium", "high", "xhigh", "max"):
        yield "output_config.effort: unknown level"
    if shape := output.get("format"):
        if shape.keys() != {"type", "schema"} or shape["type"] != "json_schema":
            yield "output_config.format: needs type json_schema and a schema"
        else:
            yield from _schema_problems(shape["schema"], shape["schema"].get("$defs", {}), ())


def _schema_problems(schema, definitions, inside):
    for keyword in schema.keys() - SCHEMA_KEYWORDS:
        yield f"schema: {keyword} is not supported"
    if not schema.keys() & {"type", "anyOf", "allOf", "$ref", "enum", "const"}:
        yield "schema: a type is required"
    if schema.get("type") == "object" and schema.get("additionalProperties") is not False:
        yield "schema: additionalProperties must be false on every object"
    if schema.get("minItems", 0) > 1:
        yield "schema: minItems above 1 is not supported"
    if name := schema.get("$ref", "").removeprefix("#/$defs/"):
        if name in inside or name not in definitions:
            yield "schema: a recursive or external $ref is not supported"
        else:
            yield from _schema_problems(definitions[name], definitions, (*inside, name))
    parts = [*schema.get("properties", {}).values(), *schema.get("anyOf", []), *schema.get("allOf", [])]
    for part in [*parts, schema["items"]] if "items" in schema else parts:
        yield from _schema_problems(part, definitions, inside)


def _tool_problems(tools):
    if len({tool.get("name") for tool in tools}) < len(tools):
        yield "tools: Tool names must be unique"
    for tool in tools:
        if not NAME.fullmatch(tool.get("name", "")):
            yield "tools: name does not match the pattern"
        if tool.get("input_schema", {}).get("type") != "object":
            yield "tools: input_schema.type must be object"
        for name in tool.keys() - {"name", "description", "input_schema", "cache_control", "strict", "type"}:
            yield f"tools.{name}: Extra inputs are not permitted"


def _message_problems(messages, signatures):
    if not messages or messages[-1]["role"] != "user":
        yield "messages: must end with a user message; this model does not support prefill"
    unanswered = []
    for message in messages:
        content = as_blocks(message["content"])
        if message["role"] not in ("user", "assistant") or not content:
            yield "messages: each needs the role user or assistant, and some content"
        answers = [block.get("tool_use_id") for block in content if block.get("type") == "tool_result"]
        leading = all(block.get("type") == "tool_result" for block in content[: len(answers)])
        if sorted(answers) != sorted(unanswered) or not leading:
            yield "messages: each tool_use needs its tool_result at the start of the next message"
        unanswered = [block.get("id") for block in content if block.get("type") == "tool_use"]
        if any(use in signatures and signatures[use] != content[0] for use in unanswered):
            yield "messages: thinking blocks cannot be modified or left out"


def _block_problems(block):
    if block.get("type") not in BLOCK_FIELDS:
        yield "content: unknown block type"
        return
    required, optional = BLOCK_FIELDS[block["type"]]
    if not required <= block.keys() <= required | optional | {"type"}:
        yield f"content: wrong fields in a {block['type']} block"
    elif block["type"] == "text" and not block["text"].strip():
        yield "content: text blocks must contain non-whitespace text"
    elif block.get("is_error") and not block.get("content"):
        yield "content: cannot be empty if is_error is true"
