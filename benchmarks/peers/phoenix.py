"""Arize Phoenix, on SQLite."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.make_load import NEEDLE
from benchmarks.peers import harness

REQUIREMENTS = ["arize-phoenix==20.26.1", "opentelemetry-sdk<1.46"]
# Its gRPC receiver binds every interface whatever the host setting says, so it is left unstarted.
SERVE_WITHOUT_GRPC = """
from unittest.mock import AsyncMock
from phoenix.server.grpc_server import GrpcServer
GrpcServer.__aenter__ = AsyncMock()
from phoenix.server.main import main
main()
"""
SEARCH = """query($filter: String) { projects { edges { node {
    spans(first: 1000, filterCondition: $filter) { edges { node { id } } } } } } }"""


def measure_phoenix(load: Path, work: Path) -> dict[str, Any]:
    """`load` is in the `openinference` format. The import ends when every span is in the database."""
    command: list[str | Path] = [harness.install(work, "phoenix", REQUIREMENTS) / "python"]
    command += ["-c", SERVE_WITHOUT_GRPC, "serve"]
    otlp = harness.OtlpLoad(load)
    with TemporaryDirectory(dir=work.resolve()) as folder:
        (data := Path(folder, "data")).mkdir()
        port = harness.free_port()
        settings = {
            "PHOENIX_HOST": harness.HOST,
            "PHOENIX_PORT": str(port),
            "PHOENIX_WORKING_DIR": str(data),
            "PHOENIX_TELEMETRY_ENABLED": "false",
            "PHOENIX_ALLOW_EXTERNAL_RESOURCES": "false",
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        }
        with harness.serve(command, port, data, settings) as (client, _):
            started = time.perf_counter()
            otlp.post(client, {})
            harness.wait_until(lambda: _stored_spans(data) >= otlp.spans, pause=0.2)
            import_seconds = time.perf_counter() - started
        disk = harness.megabytes(data, "phoenix.db*")
        with harness.serve(command, port, data, settings) as (client, launch_seconds):
            started = time.perf_counter()
            query = {"query": SEARCH, "variables": {"filter": f"{NEEDLE!r} in output.value"}}
            projects = client.post("/graphql", json=query).raise_for_status().json()["data"]["projects"]
            search_seconds = time.perf_counter() - started
    return harness.figures(
        REQUIREMENTS[0],
        otlp.conversations,
        import_seconds,
        disk_mb=disk,
        search_seconds=search_seconds,
        search_hits=sum(len(project["node"]["spans"]["edges"]) for project in projects["edges"]),  # spans
        launch_seconds=launch_seconds,
    )


def _stored_spans(data: Path) -> int:
    """It acknowledges a request before storing it."""
    with closing(sqlite3.connect(f"file:{data / 'phoenix.db'}?mode=ro", uri=True, timeout=60)) as database:
        return int(database.execute("SELECT count(*) FROM spans").fetchone()[0])
