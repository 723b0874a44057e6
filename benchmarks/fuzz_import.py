"""Import damaged exports under a memory cap. A traceback, a hang or a changed repeat fails the run.

python -m benchmarks.fuzz_import [--examples N] [--seed S]
"""

import argparse
import faulthandler
import importlib
import resource
import tempfile
from pathlib import Path

import hypothesis

from store.database import Database

MEMORY_CAP = 2 << 30
SECONDS_PER_INPUT = 60


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    fuzzing = importlib.import_module("tests.ingest.fuzzing")  # by name, since tests are not type-checked
    tried = 0

    @hypothesis.seed(options.seed)
    @hypothesis.settings(
        max_examples=options.examples,
        deadline=None,
        database=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(fuzzing.damaged_exports)
    def fuzz(data: bytes) -> None:
        nonlocal tried
        tried += 1
        faulthandler.dump_traceback_later(SECONDS_PER_INPUT, exit=True)
        fuzzing.check_import(db, data)

    with tempfile.TemporaryDirectory() as folder:
        db = Database(Path(folder, "fuzz.duckdb"))
        try:
            fuzz()
        finally:
            faulthandler.cancel_dump_traceback_later()
            db.close()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    print(f"{tried:,} inputs were imported or refused by name. Peak memory: {peak} MB.")


if __name__ == "__main__":
    main()
