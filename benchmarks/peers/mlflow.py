"""MLflow's tracking server, on SQLite, with one worker."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx2

from benchmarks.make_load import NEEDLE
from benchmarks.peers import harness

REQUIREMENTS = ["mlflow==3.19.0"]
EXPERIMENT = "0"
SETTINGS = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
}


def measure_mlflow(load: Path, work: Path) -> dict[str, Any]:
    """`load` is in the `openinference` format."""
    programs = harness.install(work, "mlflow", REQUIREMENTS)
    otlp = harness.OtlpLoad(load)
    with TemporaryDirectory(dir=work.resolve()) as folder:
        (data := Path(folder, "data")).mkdir()
        port = harness.free_port()
        command: list[str | Path] = [programs / "mlflow", "server", "--workers=1"]
        command += [f"--host={harness.HOST}", f"--port={port}", "--backend-store-uri=sqlite:///mlflow.db"]
        with harness.serve(command, port, data, SETTINGS) as (client, _):
            started = time.perf_counter()
            otlp.post(client, {"x-mlflow-experiment-id": EXPERIMENT})
            import_seconds = time.perf_counter() - started
        disk = harness.megabytes(data, "mlflow.db*")
        with harness.serve(command, port, data, SETTINGS) as (client, launch_seconds):
            started = time.perf_counter()
            hits = _matching_traces(client)
            search_seconds = time.perf_counter() - started
    return harness.figures(
        REQUIREMENTS[0],
        otlp.conversations,
        import_seconds,
        disk_mb=disk,
        search_seconds=search_seconds,
        search_hits=hits,
        launch_seconds=launch_seconds,
    )


def _matching_traces(client: httpx2.Client) -> int:
    query: dict[str, Any] = {
        "locations": [{"type": "MLFLOW_EXPERIMENT", "mlflow_experiment": {"experiment_id": EXPERIMENT}}],
        "filter": f"trace.text LIKE '%{NEEDLE}%'",
        "max_results": 500,
    }
    hits = 0
    while True:
        page = client.post("/api/3.0/mlflow/traces/search", json=query).raise_for_status().json()
        hits += len(page.get("traces", []))
        if not page.get("next_page_token"):
            return hits
        query["page_token"] = page["next_page_token"]
