"""Things that take several turns to see, told as statements."""

from collections.abc import Iterator, Sequence

from engine.judges.local.statements import Kind, Told
from store.records.trajectory import Step, Trajectory


def tell_facts(trajectory: Trajectory, steps: Sequence[tuple[Step, Kind | None]]) -> Iterator[Told]:
    yield from ()
