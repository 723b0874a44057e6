"""What the peers' measurements share: a venv each, a server on loopback, and the load file's facts."""

import base64
import json
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx2

HOST = "127.0.0.1"
PATIENCE_SECONDS = 3600


def install(work: Path, name: str, requirements: Sequence[str]) -> Path:
    """The `bin` folder of the peer's own venv. pip does nothing where the versions are already there."""
    programs = work.resolve() / name / "bin"
    if not programs.exists():
        subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)
    pip = subprocess.run([programs / "python", "-m", "pip", "install", *requirements], capture_output=True)
    if pip.returncode:
        raise RuntimeError(f"Cannot install {name}: {pip.stderr.decode()[-2000:]}")
    return programs


def environment(data: Path, settings: Mapping[str, str]) -> dict[str, str]:
    """Without the caller's keys and settings, so that the peer reaches nothing by them."""
    return {"PATH": os.environ["PATH"], "HOME": str(data), "DO_NOT_TRACK": "true", **settings}


def free_port() -> int:
    with socket.create_server((HOST, 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def serve(
    command: Sequence[str | Path], port: int, data: Path, settings: Mapping[str, str]
) -> Iterator[tuple[httpx2.Client, float]]:
    """A client of the running server, and the seconds from its launch until it served its first page."""
    log = data.with_suffix(".log")
    started = time.perf_counter()
    with log.open("w") as output:
        server = subprocess.Popen(
            command,
            cwd=data,
            env=environment(data, settings),
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    client = httpx2.Client(base_url=f"http://{HOST}:{port}", timeout=PATIENCE_SECONDS, trust_env=False)

    def serves_a_page() -> bool:
        if server.poll() is not None:
            raise RuntimeError(f"The server ended: {log.read_text()[-2000:]}")
        with suppress(httpx2.TransportError):
            return bool(client.get("/").is_success)
        return False

    try:
        wait_until(serves_a_page)
        yield client, time.perf_counter() - started
    finally:
        client.close()
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGTERM)
        server.wait()


def wait_until(condition: Callable[[], bool], pause: float = 0.05) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("The peer did not finish.")
        time.sleep(pause)


class OtlpLoad:
    """An `openinference` load file as protobuf requests, encoded before any clock starts."""

    def __init__(self, path: Path) -> None:
        from google.protobuf.json_format import ParseDict
        from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

        self.requests: list[bytes] = []
        self.spans = 0
        sessions = set()
        with path.open("rb") as lines:
            for export in map(json.loads, lines):
                for span in export["resourceSpans"][0]["scopeSpans"][0]["spans"]:
                    self.spans += 1
                    sessions |= {str(a["value"]) for a in span["attributes"] if a["key"] == "session.id"}
                    for name in span.keys() & {"traceId", "spanId", "parentSpanId"}:
                        span[name] = base64.b64encode(bytes.fromhex(span[name])).decode()
                self.requests.append(ParseDict(export, ExportTraceServiceRequest()).SerializeToString())
        self.conversations = len(sessions)

    def post(self, client: httpx2.Client, headers: Mapping[str, str]) -> None:
        headers = {"Content-Type": "application/x-protobuf", **headers}
        for body in self.requests:
            while (reply := client.post("/v1/traces", content=body, headers=headers)).status_code == 503:
                time.sleep(0.2)  # its queue is full
            reply.raise_for_status()


def megabytes(folder: Path, pattern: str = "*") -> float:
    return sum(path.stat().st_size for path in folder.rglob(pattern) if path.is_file()) / 1e6


def figures(peer: str, conversations: int, import_seconds: float, **others: Any) -> dict[str, Any]:
    return {
        "peer": peer,
        "conversations": conversations,
        "import_seconds": import_seconds,
        "import_per_second": conversations / import_seconds,
        **others,
    }
