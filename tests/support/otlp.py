"""OTLP/JSON requests for tests."""

import hashlib


def chat_span(session, question="Where is my parcel?", answer="It is on its way."):
    attributes = {
        "openinference.span.kind": "LLM",
        "session.id": session,
        "llm.input_messages.0.message.role": "user",
        "llm.input_messages.0.message.content": question,
        "llm.output_messages.0.message.role": "assistant",
        "llm.output_messages.0.message.content": answer,
    }
    digest = hashlib.sha256(f"{session} {question}".encode()).hexdigest()
    return {
        "traceId": digest[:32],
        "spanId": digest[32:48],
        "name": "chat",
        "startTimeUnixNano": "1767571200000000000",
        "endTimeUnixNano": "1767571201000000000",
        "attributes": [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items()],
    }


def trace_request(*spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": list(spans)}]}]}
