"""Tracesift on the jobs, and the files, on which the peers are measured."""

from pathlib import Path
from typing import Any

from benchmarks.make_load import NEEDLE
from benchmarks.peers.mlflow import measure_mlflow
from benchmarks.peers.phoenix import measure_phoenix
from benchmarks.peers.scout import measure_scout
from benchmarks.speed.browser import running_app
from benchmarks.speed.hosted import measure_hosted
from benchmarks.speed.loads import Load, generated
from benchmarks.speed.workspace import Figures, workspace

CONVERSATIONS = 300
ROWS = {
    "import_per_second": "Import, conversations a second",
    "disk_mb": "On disk, MB",
    "search_seconds": "Exact text, s",
    "launch_seconds": "Launch to first page, s",
    "scan_per_second": "Model scan, conversations a second",
}


def compare_with_peers(work: Path) -> dict[str, Figures]:
    spans, chat = generated(work, CONVERSATIONS, "openinference"), generated(work, CONVERSATIONS)
    (peers := work / "peers").mkdir(exist_ok=True)
    scan = measure_hosted(work, chat, "claude")["Conversations a second, whole command"]
    results = {
        "Tracesift, OTLP": _own(work, spans),
        "Phoenix": measure_phoenix(spans.path, peers),
        "MLflow": measure_mlflow(spans.path, peers),
        "Tracesift, chat": _own(work, chat) | {"scan_per_second": scan},
        "Inspect Scout": measure_scout(chat.path, peers),
    }
    return {
        name: {title: got[key] for key, title in ROWS.items() if key in got} for name, got in results.items()
    }


def _own(work: Path, load: Load) -> dict[str, Any]:
    with workspace(work) as space:
        figures = {
            "import_per_second": load.conversations / space.run("import", load.path).seconds,
            "disk_mb": space.project_mb,
            "search_seconds": space.run("traces", "list", "--text", NEEDLE).seconds,
        }
        with running_app(space) as app:
            return figures | {"launch_seconds": app.launch_seconds}
