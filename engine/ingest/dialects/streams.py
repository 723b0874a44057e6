"""A streamed response that was logged chunk by chunk, put together as the whole response."""

from typing import Any

from engine.ingest.values import Json, count, decoded, label, listed, mapping


def assemble_stream(value: Any) -> Json | None:
    """None where the value is not a stream."""
    if isinstance(value, str) and value.startswith(("data:", "event:")):
        value = [decoded(line[5:].strip()) for line in value.split("\n") if line.startswith("data:")]
    if not isinstance(value, list) or not (chunks := [chunk for chunk in value if isinstance(chunk, dict)]):
        return None
    kind = label(chunks[0].get("type"))
    if kind == "message_start":
        return _anthropic(chunks)
    if kind.startswith("response."):
        return mapping(next((chunk["response"] for chunk in reversed(chunks) if "response" in chunk), None))
    return _openai_chat(chunks) if "choices" in chunks[0] else None


def _openai_chat(chunks: list[Json]) -> Json:
    message: Json = {"role": "assistant"}
    calls: dict[int | None, Json] = {}
    choice: Json = {"message": message}
    whole: Json = {"choices": [choice]}
    for chunk in chunks:
        whole |= {key: chunk[key] for key in ("id", "model", "usage", "created") if chunk.get(key)}
        for step in map(mapping, listed(chunk.get("choices"))):
            if step.get("index"):
                continue
            choice["finish_reason"] = step.get("finish_reason") or choice.get("finish_reason")
            delta = mapping(step.get("delta"))
            _extend(message, delta, "content", "refusal", "reasoning_content", "reasoning")
            for piece in map(mapping, listed(delta.get("tool_calls"))):
                call = calls.setdefault(count(piece.get("index")), {})
                call["id"] = call.get("id") or piece.get("id")
                _extend(call, mapping(piece.get("function")), "name", "arguments")
    message["tool_calls"] = list(calls.values())
    return whole


def _anthropic(events: list[Json]) -> Json:
    message = dict(mapping(events[0].get("message")))
    blocks: dict[int | None, Json] = {}
    for event in events:
        delta = mapping(event.get("delta"))
        if event.get("type") == "content_block_start":
            blocks[count(event.get("index"))] = dict(mapping(event.get("content_block")))
        elif event.get("type") == "content_block_delta":
            _extend(
                blocks.setdefault(count(event.get("index")), {}), delta, "text", "thinking", "partial_json"
            )
        elif event.get("type") == "message_delta":
            counts = {key: value for key, value in mapping(event.get("usage")).items() if value is not None}
            message |= delta | {"usage": mapping(message.get("usage")) | counts}
    for block in blocks.values():
        if arguments := block.pop("partial_json", None):
            block["input"] = arguments
    return message | {"role": "assistant", "content": list(blocks.values())}


def _extend(whole: Json, piece: Json, *keys: str) -> None:
    for key in keys:
        if text := label(piece.get(key)):
            whole[key] = label(whole.get(key)) + text
