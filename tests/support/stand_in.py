"""What the stand-ins for hosted APIs share: a loopback server that is scripted by a function."""

import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class HttpError(Exception):
    """Return or raise one from a script to fail that request."""

    status: int
    message: str = "The stand-in was told to fail."
    headers: dict = field(default_factory=dict)


def rate_limited(retry_after=0):
    return HttpError(429, "Rate limit exceeded.", {"retry-after": str(retry_after)})


def overloaded():
    return HttpError(529, "Overloaded.", {"retry-after": "0"})


def in_turn(*replies):
    """A script that gives these replies in order, and then the last one for ever."""
    left = list(replies)
    return lambda body: left.pop(0) if len(left) > 1 else left[0]


class StandIn:
    """Use it in a `with` block. `script` maps a request's body to its reply, and can be changed at any time."""

    key = "stand-in-key"
    variables = ""  # the prefix of the SDK's environment variables

    def __init__(self, script=None, delay=0.0):
        self.script = script
        self.delay = delay
        self.requests = []  # bodies that passed validation, in order of arrival
        self.rejections = []  # why the others did not
        self.most_at_once = 0
        self.lock = threading.RLock()
        self._at_once = 0
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    @property
    def environment(self):
        return {f"{self.variables}_API_KEY": self.key, f"{self.variables}_BASE_URL": self.url}

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def route(self, method, path, headers, body):
        raise NotImplementedError

    def error_body(self, error):
        raise NotImplementedError

    def reject(self, status, message):
        self.rejections.append(message)
        raise HttpError(status, message)

    def scripted(self, body, default):
        self.requests.append(body)
        reply = (self.script or default)(body)
        if isinstance(reply, HttpError):
            raise HttpError(reply.status, reply.message, reply.headers)
        return reply

    def respond(self, method, path, headers, content):
        started = time.monotonic()
        with self.lock:
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            if self.key not in (
                headers["x-api-key"],
                headers.get("authorization", "").removeprefix("Bearer "),
            ):
                self.reject(401, "invalid API key")
            reply = self.route(
                method, path.partition("?")[0], headers, json.loads(content) if content else None
            )
            time.sleep(max(started + self.delay - time.monotonic(), 0))
            return 200, {}, reply if isinstance(reply, str) else json.dumps(reply)
        except HttpError as error:
            return error.status, error.headers, json.dumps(self.error_body(error))
        finally:
            with self.lock:
                self._at_once -= 1


class _Server(ThreadingHTTPServer):
    request_queue_size = 512
    block_on_close = False


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def do_POST(self):
        content = self.rfile.read(int(self.headers.get("content-length", 0)))
        status, headers, text = self.server.stand_in.respond(self.command, self.path, self.headers, content)
        payload = text.encode()
        self.send_response(status)
        for name, value in {
            "content-type": "application/json",
            "content-length": len(payload),
            **headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(payload)

    do_GET = do_POST

    def log_message(self, *_):
        pass
