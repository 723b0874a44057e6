"""A fresh TRACESIFT_HOME, and whole commands timed in it."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import orjson
import psutil

from benchmarks.speed.memory import peak_memory

TRACESIFT = Path(sys.executable).with_name("tracesift")
FOUND_A_HIT = 3

Figures = dict[str, float]


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_mb: float
    output: Path  # overwritten by the next command

    @property
    def rows(self) -> list[dict[str, Any]]:
        return [orjson.loads(line) for line in self.output.read_bytes().splitlines()]


@dataclass(frozen=True)
class Workspace:
    folder: Path
    environment: Mapping[str, str]

    def run(self, *arguments: object) -> Timing:
        output, errors = self.folder / "stdout", self.folder / "stderr"
        with output.open("wb") as stdout, errors.open("wb") as stderr:
            started = time.perf_counter()
            command = [str(TRACESIFT), *map(str, arguments), "--json"]
            process = subprocess.Popen(command, env=self.environment, stdout=stdout, stderr=stderr)
            with peak_memory(psutil.Process(process.pid)) as peak:
                _, status, usage = os.wait4(process.pid, 0)
                seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, FOUND_A_HIT):
            raise RuntimeError(f"{arguments} failed: {errors.read_text()[-2000:]}")
        peak_mb = max(peak.megabytes, usage.ru_maxrss / 1024)
        print(f"{seconds:8.2f} s {peak_mb:6.0f} MB ", *arguments, file=sys.stderr)
        return Timing(seconds, peak_mb, output)

    @property
    def project_mb(self) -> float:
        return sum(path.stat().st_size for path in (self.folder / "home").rglob("*") if path.is_file()) / 1e6


@contextmanager
def workspace(work: Path, **variables: str) -> Iterator[Workspace]:
    # An installed package has its bytecode, as the peers do.
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    with TemporaryDirectory(dir=work) as folder:
        yield Workspace(Path(folder), {**inherited, "TRACESIFT_HOME": f"{folder}/home", **variables})
