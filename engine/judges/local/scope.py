"""The part of an index that one search covers."""

from collections.abc import Sequence

import numpy as np

from engine.judges.local.index import Index, Numbers
from engine.models.local.network import Floats


class Scope:
    """Its trajectories are numbered, as places, in the order of `keys`."""

    def __init__(self, index: Index, keys: Sequence[int]) -> None:
        self.index = index
        self.keys = np.array(keys, np.int64)
        inside = np.isin(index.owners, self.keys)
        kept = slice(None) if inside.all() else inside  # a slice copies nothing
        owners, order = index.owners[kept], np.argsort(self.keys)
        self._starts = np.flatnonzero(np.diff(owners, prepend=-1))  # of each trajectory's occurrences
        self._start_places = order[np.searchsorted(self.keys, owners[self._starts], sorter=order)]
        self.places: Numbers = np.repeat(self._start_places, np.diff(self._starts, append=len(owners)))
        self.occurring: Numbers = index.occurring[kept]
        self.turns = index.turns[kept]
        self.present: Numbers = np.flatnonzero(np.bincount(self.occurring))

    def best(self, by_statement: Floats) -> Floats:
        """For each trajectory, the highest value among its statements."""
        best = np.zeros(len(self.keys), np.float32)
        best[self._start_places] = np.maximum.reduceat(by_statement[self.occurring], self._starts)
        return best

    def where_best(self, by_statement: Floats) -> Numbers:
        """For each trajectory, the occurrence with the highest value, or -1 where it has none."""
        tops = np.flatnonzero(by_statement[self.occurring] >= self.best(by_statement)[self.places])[::-1]
        occurrences = np.full(len(self.keys), -1)
        occurrences[self.places[tops]] = tops
        return occurrences

    def locate(self, numbers: Sequence[int]) -> dict[int, tuple[int, int]]:
        """A (trajectory key, turn key) for each of these statements."""
        found = np.flatnonzero(np.isin(self.occurring, numbers))
        distinct, firsts = np.unique(self.occurring[found], return_index=True)
        places = zip(
            self.keys[self.places[found[firsts]]].tolist(), self.turns[found[firsts], 0].tolist(), strict=True
        )
        return dict(zip(distinct.tolist(), places, strict=True))


def highest(numbers: Numbers, values: Floats, count: int) -> Numbers:
    """The `count` of those statements that have the highest values, in order, without sorting the rest."""
    own = values[numbers]
    if 0 < count < len(numbers):
        numbers = numbers[own >= np.partition(own, -count)[-count]]
    return numbers[np.argsort(-values[numbers], kind="stable")[:count]]
