"""Inspect Scout, in one process, on its own Parquet store."""

import json
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.make_load import NEEDLE
from benchmarks.peers import harness
from tests.support.claude_stand_in import CHARS_PER_TOKEN, ClaudeStandIn

REQUIREMENTS = ["inspect-scout==0.7.1", "anthropic"]
JOBS = Path(__file__).with_name("scout_jobs.py").resolve()
MODEL_DELAY_SECONDS = 0.2


class TokenCountingStandIn(ClaudeStandIn):
    """Scout also asks the API to count tokens. That is answered at once, which is in Scout's favour."""

    def respond(self, method: str, path: str, headers: Any, content: bytes) -> Any:
        if "count_tokens" in path:
            return 200, {}, json.dumps({"input_tokens": len(content) // CHARS_PER_TOKEN})
        return super().respond(method, path, headers, content)  # type: ignore[no-untyped-call]


def measure_scout(load: Path, work: Path) -> dict[str, Any]:
    """`load` is in the `chat` format. `*_seconds` are whole commands; `*_work_seconds` leave out start-up."""
    programs = harness.install(work, "scout", REQUIREMENTS)
    stand_in = TokenCountingStandIn(_answer, MODEL_DELAY_SECONDS)  # type: ignore[no-untyped-call]
    with TemporaryDirectory(dir=work.resolve()) as folder, stand_in:
        (data := Path(folder, "data")).mkdir()

        def job(name: str, argument: str | Path) -> Any:
            started = time.perf_counter()
            done = subprocess.run(
                [programs / "python", "-I", JOBS, name, argument],
                cwd=data,
                env=harness.environment(data, stand_in.environment),
                capture_output=True,
                text=True,
            )
            if done.returncode:
                raise RuntimeError(f"Scout's {name} failed: {done.stderr[-2000:]}")
            return json.loads(done.stdout.splitlines()[-1]) | {"whole": time.perf_counter() - started}

        imported = job("import", load.resolve())
        disk = harness.megabytes(data / "transcripts")
        searched, scanned = job("search", NEEDLE), job("scan", stand_in.url)
        port = harness.free_port()
        command: list[str | Path] = [programs / "scout", "view", "--transcripts=transcripts", "--no-browser"]
        command += [f"--host={harness.HOST}", f"--port={port}"]
        with harness.serve(command, port, data, {}) as (_, launch_seconds):
            return harness.figures(
                REQUIREMENTS[0],
                imported["conversations"],
                imported["whole"],
                import_work_seconds=imported["seconds"],
                disk_mb=disk,
                search_seconds=searched["whole"],
                search_work_seconds=searched["seconds"],
                search_hits=searched["hits"],
                launch_seconds=launch_seconds,
                scan_seconds=scanned["whole"],
                scan_work_seconds=scanned["seconds"],
                scan_per_second=scanned["conversations"] / scanned["whole"],
                scan_requests=len(stand_in.requests),
            )


def _answer(request: dict[str, Any]) -> str:
    return "No tool failed.\n\nANSWER: no"
