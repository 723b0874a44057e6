"""Import against the parse-only floor."""

from pathlib import Path
from statistics import median

from benchmarks.speed.loads import Load
from benchmarks.speed.workspace import Figures, workspace


def measure_import(work: Path, load: Load, repeats: int) -> Figures:
    rounds = [_once(work, load) for _ in range(repeats)]
    return {title: median(figures[title] for figures in rounds) for title in rounds[0]}


def _once(work: Path, load: Load) -> Figures:
    floor = load.parse_seconds()
    with workspace(work) as space:
        timing, project_mb = space.run("import", load.path), space.project_mb
        rows = space.run("traces", "list").rows
    assert (len(rows), sum(row["turn_count"] for row in rows)) == (load.conversations, load.turns)
    return {
        "File, MB": load.path.stat().st_size / 1e6,
        "Parse only, s": floor,
        "Import, s": timing.seconds,
        "Import ÷ parse": timing.seconds / floor,
        "Peak memory, MB": timing.peak_mb,
        "Project, % of unique text": 100 * project_mb * 1e6 / load.text_chars,
    }
