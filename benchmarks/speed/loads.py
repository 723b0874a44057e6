"""Generated inputs, kept in the work folder between runs."""

import time
from dataclasses import dataclass
from pathlib import Path

import orjson

from benchmarks.make_load import write_load

SEED = 11


@dataclass(frozen=True)
class Load:
    path: Path
    conversations: int
    turns: int
    text_chars: int
    with_needle: int

    def parse_seconds(self) -> float:
        """The floor for any importer: the best of three passes of orjson over the lines."""
        passes = []
        for _ in range(3):
            started = time.perf_counter()
            with self.path.open("rb", buffering=1 << 20) as lines:
                for line in lines:
                    orjson.loads(line)
            passes.append(time.perf_counter() - started)
        return min(passes)


def generated(work: Path, conversations: int, format_name: str = "chat", long: bool = False) -> Load:
    path = work / f"{format_name}-{conversations}{'-long' if long else ''}.jsonl"
    if not (record := path.with_suffix(".totals")).exists():
        record.write_bytes(orjson.dumps(write_load(path, conversations, format_name, SEED, long)))
    totals = orjson.loads(record.read_bytes())
    return Load(path, totals["sessions"], totals["turns"], totals["text_chars"], totals["needle_sessions"])
