"""Kill a command, or fill its disk, at a random point, and check that nothing is lost.

    python -m benchmarks.crashes [--trials 200] [--seed 0] [--scenarios import run merge migration]

After each fault the project must open, hold every write that was acknowledged, and, once the command is
repeated, equal a project in which it ran undisturbed. The random point lies between the command's first
use of the project and its end. A full disk is RLIMIT_FSIZE, lowered at that point (Linux only).
Prints one JSON line for each fault and one of totals; exits 1 if a trial failed.
"""

import argparse
import gzip
import itertools
import json
import os
import random
import resource
import shutil
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb

from benchmarks.make_load import write_load
from engine.text.trajectory_json import trajectory_as_json
from store import actions, erasure, evidence, issues, migrations, settings, trajectories
from store.database import Database
from store.errors import TracesiftError

ROOT = Path(__file__).resolve().parents[1]
COMMAND = [sys.executable, "-c", "from engine.cli.main import main; main()"]
FILE = "default.duckdb"
SCENARIOS = ("import", "run", "merge", "migration")
EXTRA_SCENARIOS = ("delete", "restore")
FAULTS = ("kill", "full disk")
OLD_MIGRATIONS = 3
DRAWS = 3
HEADER_BYTES, BLOCK_BYTES = 3 * 4096, 256 * 1024  # of a DuckDB file
PATIENCE_SECONDS = 600

State = dict[str, Any]


@dataclass
class Scenario:
    name: str
    template: Path  # a TRACESIFT_HOME
    arguments: Sequence[str | Path]
    before: State
    after: State
    seconds: float  # from the command's first use of the project to its end


def start(home: Path, arguments: Sequence[str | Path]) -> "subprocess.Popen[str]":
    # Python would cache bytecode that the size limit had cut off.
    environment = os.environ | {"TRACESIFT_HOME": str(home), "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.Popen(
        [*COMMAND, *arguments],
        cwd=ROOT,
        env=environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )


def finish(process: "subprocess.Popen[str]") -> str:
    """What it wrote to stderr."""
    try:
        return process.communicate(timeout=PATIENCE_SECONDS)[1]
    finally:
        process.kill()


def tracesift(home: Path, *arguments: str | Path) -> None:
    errors = finish(process := start(home, arguments))
    if process.returncode:
        raise TracesiftError(f"`{arguments[0]}` failed: {errors[-500:]}")


def copy_home(template: Path, home: Path) -> Path:
    shutil.rmtree(home, ignore_errors=True)
    return shutil.copytree(template, home, ignore=shutil.ignore_patterns("*.gate", "*.lock"))


def await_first_use(home: Path, process: "subprocess.Popen[str]") -> None:
    while process.poll() is None and not any(path.suffix in (".gate", ".lock") for path in home.iterdir()):
        time.sleep(0.001)


def read_state(home: Path) -> State:
    with closing(Database.at(home / FILE)) as db:
        stored = trajectories.load(db, trajectories.keys(db))
        ids = {trajectory.key: trajectory.id for trajectory in stored}
        return {
            "conversations": sorted((trajectory_as_json(t) for t in stored), key=lambda t: t["id"]),
            "issues": [
                issue.model_dump(exclude={"created_at", "status_changed_at"})
                | {"evidence": sorted((ids[e.trajectory], e.turns) for e in evidence.of_issue(db, issue.id))}
                for issue in issues.list_issues(db, include_closed=True)
            ],
            "triage": [(a.kind, a.issue, a.value, a.target) for a in actions.log(db) if a.by_person],
            "settings": [settings.load(db)],
            "unfinished erasure": [True] if erasure.is_unfinished(db) else [],
        }


def make_scenarios(work: Path, names: Sequence[str], conversations: int) -> Iterator[Scenario]:
    """Each starts from a project that was imported into, analysed and triaged."""
    first, second, spans = work / "first.jsonl", work / "second.jsonl", work / "spans.jsonl"
    with gzip.open(ROOT / "sample_data/conversations.jsonl.gz") as sample:
        for path in (first, second):
            path.write_bytes(b"".join(itertools.islice(sample, conversations)))
    write_load(spans, conversations // 2, "openinference", 0, False)
    analysed = work / "analysed"
    tracesift(analysed, "import", first)
    tracesift(analysed, "run")
    tracesift(analysed, "issues", "tag", "1", "acknowledged")
    tracesift(analysed, "backup", backup := work / "backup.zip")
    tracesift(grown := copy_home(analysed, work / "grown"), "import", second)
    plans: dict[str, tuple[Path, Sequence[str | Path]]] = {
        "import": (analysed, ["import", second, spans]),
        "run": (grown, ["run"]),
        "merge": (analysed, ["issues", "merge", "2", "--into", "1"]),
        "migration": (_with_old_schema(analysed, work / "old"), ["traces", "list"]),
        "delete": (analysed, ["delete", "--error", "--yes"]),
        "restore": (grown, ["restore", backup, "--replace"]),
    }
    for name in names:
        template, arguments = plans[name]
        before = read_state(copy_home(template, work / "home"))
        process = start(home := copy_home(template, work / "home"), arguments)
        await_first_use(home, process)
        started, errors = time.perf_counter(), finish(process)
        seconds = time.perf_counter() - started
        if process.returncode:
            raise TracesiftError(f"Undisturbed, {name} failed: {errors[-500:]}")
        yield Scenario(name, template, arguments, before, read_state(home), seconds)


def _with_old_schema(source: Path, home: Path) -> Path:
    """The same conversations, as a version with only the first migrations would have saved them."""
    home.mkdir()
    with duckdb.connect(home / FILE) as old:
        names = sorted(migrations.FOLDER.glob("*.sql"))[:OLD_MIGRATIONS]
        for path in names:
            old.execute(path.read_text(encoding="utf-8"))
        tables = old.execute("SELECT table_name FROM duckdb_tables()").fetchall()
        old.execute(f"ATTACH '{source / FILE}' AS source (READ_ONLY)")
        for (table,) in tables:
            old.execute(f"INSERT INTO {table} FROM source.{table}")
        old.execute("CREATE TABLE migrations (name VARCHAR PRIMARY KEY)")
        old.executemany("INSERT INTO migrations VALUES (?)", [[path.stem] for path in names])
    return home


def trial(scenario: Scenario, fault: str, home: Path, chance: random.Random) -> dict[str, Any]:
    size = (copy_home(scenario.template, home) / FILE).stat().st_size
    delay = chance.uniform(0, scenario.seconds) * (1 if fault == "kill" else chance.random())
    limit = _size_limit(size, chance)
    process = start(home, scenario.arguments)
    await_first_use(home, process)
    time.sleep(delay)
    if fault == "kill":
        process.kill()
    elif process.poll() is None:
        with suppress(ProcessLookupError):
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (limit, limit))
    errors = finish(process)
    try:
        problem = _problem(scenario, home, process.returncode, errors, killed=fault == "kill")
    except TracesiftError as error:
        problem = str(error)
    return {
        "scenario": scenario.name,
        "fault": fault,
        "delay": round(delay, 3),
        "limit": None if fault == "kill" else limit,
        "interrupted": process.returncode != 0,
        "problem": problem,
    }


def _size_limit(file_size: int, chance: random.Random) -> int:
    """Evenly over the magnitudes, from the log's to the file's.

    Never inside a block that the file has: the limit would cut an overwrite short, which needs no free space.
    """
    limit = int((2 * file_size) ** chance.uniform(0.3, 1))
    return limit - (limit - HEADER_BYTES) % BLOCK_BYTES if HEADER_BYTES < limit < file_size else limit


def _problem(scenario: Scenario, home: Path, status: int, errors: str, *, killed: bool) -> str | None:
    # A worker whose parent is killed while starting it prints a traceback of its own.
    if ("Traceback" in errors and status != -9) or status not in (0, -9 if killed else 1):
        return f"It ended with {status}, and no plain error: {errors[-500:]}"
    state = read_state(copy_home(home, home.with_name("inspected")))  # a copy, so the repeat meets the wreck
    for part in ("conversations", "triage", "settings"):
        kept = [item for item in scenario.before[part] if item in scenario.after[part]]
        if any(item not in state[part] for item in kept):
            return f"Earlier {part} are lost."
    if status == 0 and (part := _difference(state, scenario.after)):
        return f"It reported success, but its {part} differ."
    tracesift(home, *scenario.arguments)
    if part := _difference(read_state(home), scenario.after):
        return f"After the repeat, the {part} differ."
    return None


def _difference(state: State, expected: State) -> str:
    return ", ".join(part for part in expected if state[part] != expected[part])


def run_trials(
    work: Path, count: int, seed: int, names: Sequence[str], conversations: int, report: Callable[[Any], None]
) -> list[dict[str, Any]]:
    chance, results = random.Random(seed), []
    cases = itertools.cycle(itertools.product(FAULTS, make_scenarios(work, names, conversations)))
    for fault, scenario in itertools.islice(cases, count):
        for _ in range(DRAWS):  # a fault that comes after the command's last write is drawn again
            results.append(result := trial(scenario, fault, work / "home", chance))
            report(result)
            if result["interrupted"]:
                break
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--conversations", type=int, default=150, help="in each of the two imports")
    parser.add_argument("--scenarios", nargs="+", choices=SCENARIOS + EXTRA_SCENARIOS, default=SCENARIOS)
    given = parser.parse_args()

    def report(line: Any) -> None:
        print(json.dumps(line), flush=True)

    with TemporaryDirectory() as work:
        results = run_trials(
            Path(work), given.trials, given.seed, given.scenarios, given.conversations, report
        )
    failed = sum(result["problem"] is not None for result in results)
    interrupted = Counter(f"{r['scenario']}, {r['fault']}" for r in results if r["interrupted"])
    report({"faults": len(results), "failed": failed, "interrupted": interrupted.total(), "of": interrupted})
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
