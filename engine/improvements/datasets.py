"""Filling datasets."""

from collections.abc import Mapping, Sequence

from engine.improvements.names import checked_name
from store import datasets
from store.database import Database
from store.records.example import DatasetEntry


def add_to_dataset(db: Database, name: str, selection: Mapping[int, Sequence[int]], source: str) -> int:
    """Add trajectories, each with the keys of its marked turns. Returns how many are new to the dataset."""
    entries = [DatasetEntry(key, source, turns=list(turns)) for key, turns in selection.items()]
    return datasets.add(db, checked_name(name, "dataset"), entries)
