"""A loopback stand-in for the OpenAI, Anthropic and LangSmith APIs, which plays one scripted conversation."""

import itertools
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MAIN_PROMPT = "You run the front desk of a library."
SUB_PROMPT = "You search the archive."
QUESTIONS = ["Roll two dice, then find the 1911 atlas.", "yes", "yes", "Thanks, goodbye."]
SUMMARY = "Earlier, dice were rolled and an atlas was found."
THINKING = "Two rolls can run at once."
MAIN_REPLIES = [
    ("Rolling.", [("roll", {"sides": 6}), ("roll", {"sides": 6})]),
    ("", [("ask_archivist", {"input": "Where is the 1911 atlas?"})]),
    ("You rolled 4 and 4. The atlas is on shelf 12. Reserve it?", []),
    ("Reserved. Send a reminder?", []),
    ("", [("roll", {"sides": 6})]),
    ("A reminder is set for day 4.", []),
    ("Goodbye.", []),
]
SUB_REPLIES = [("", [("find_shelf", {"title": "1911 atlas"})]), ("It is on shelf 12.", [])]

_numbers = itertools.count(1)


class StandIn(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.main, self.sub, self.batches = iter(MAIN_REPLIES), iter(SUB_REPLIES), []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def reply_to(self, request):
        opening = json.dumps([request.get("system"), request["messages"][0]])
        if MAIN_PROMPT in opening:
            text, calls = next(self.main)
        else:
            text, calls = next(self.sub) if SUB_PROMPT in opening else (SUMMARY, [])
        return text, [(f"call_{next(_numbers):020}", name, json.dumps(args)) for name, args in calls]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        threads = {
            "scale_up_nthreads_limit": 1,
            "scale_up_qsize_trigger": 1000,
            "scale_down_nempty_trigger": 4,
        }
        self._send({"batch_ingest_config": {"use_multipart_endpoint": False, "size_limit": 100} | threads})

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.endswith("/runs/batch"):
            self.server.batches.append(request)
            self._send({})
        elif self.path.endswith("/messages"):
            self._stream(_anthropic_events(*self.server.reply_to(request)))
        elif request.get("stream"):
            self._stream(_chat_chunks(*self.server.reply_to(request)))
        else:
            self._send(_chat_completion(*self.server.reply_to(request)))

    def _send(self, body, kind="application/json"):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def _stream(self, events):
        named = ((f"event: {e['type']}\n" if "type" in e else "", json.dumps(e)) for e in events)
        self._send("".join(f"{name}data: {data}\n\n" for name, data in named), "text/event-stream")

    def log_message(self, *_):
        pass


def _envelope(kind):
    return {"id": f"chatcmpl-{next(_numbers)}", "object": kind, "created": 1798879147, "model": "stand-in-1"}


_USAGE = {"prompt_tokens": 50, "completion_tokens": 7, "total_tokens": 57}


def _chat_completion(text, calls):
    message = {"role": "assistant", "content": text or None}
    if calls:
        message["tool_calls"] = [
            {"id": call, "type": "function", "function": {"name": name, "arguments": args}}
            for call, name, args in calls
        ]
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}
    return _envelope("chat.completion") | {"choices": [choice], "usage": _USAGE}


def _chat_chunks(text, calls):
    deltas = [{"role": "assistant"}, {"content": text[:5]}, {"content": text[5:]}]
    for index, (call, name, args) in enumerate(calls):
        opening = {"id": call, "type": "function", "function": {"name": name, "arguments": args[:4]}}
        for piece in (opening, {"function": {"arguments": args[4:]}}):
            deltas.append({"tool_calls": [{"index": index} | piece]})
    envelope = _envelope("chat.completion.chunk")
    for delta in deltas:
        yield envelope | {"choices": [{"index": 0, "delta": delta}]}
    yield envelope | {
        "choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls" if calls else "stop"}]
    }
    yield envelope | {"choices": [], "usage": _USAGE}


def _anthropic_events(text, calls):
    usage = {"input_tokens": 20, "cache_read_input_tokens": 30, "output_tokens": 1}
    message = {"id": f"msg_{next(_numbers)}", "type": "message", "role": "assistant", "model": "stand-in-1"}
    yield {"type": "message_start", "message": message | {"content": [], "usage": usage}}
    blocks = []
    if len(calls) > 1:
        blocks.append(
            ({"type": "thinking", "thinking": "", "signature": "c2ln"}, "thinking", "thinking", THINKING)
        )
    if text:
        blocks.append(({"type": "text", "text": ""}, "text", "text", text))
    for call, name, args in calls:
        block = {"type": "tool_use", "id": call, "name": name, "input": {}}
        blocks.append((block, "input_json", "partial_json", args))
    for index, (block, kind, field, whole) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        for piece in (whole[:5], whole[5:]):
            yield {
                "type": "content_block_delta",
                "index": index,
                "delta": {"type": f"{kind}_delta", field: piece},
            }
        yield {"type": "content_block_stop", "index": index}
    stop = {"stop_reason": "tool_use" if calls else "end_turn"}
    yield {"type": "message_delta", "delta": stop, "usage": {"output_tokens": 7}}
    yield {"type": "message_stop"}
