"""Regression examples, and their places in datasets."""

from typing import Literal

from msgspec import Struct

ExampleStatus = Literal["proposed", "accepted", "rejected"]


class Assertion(Struct, frozen=True):
    """Something that a right answer must do."""

    key: str
    comment: str
    issue: int | None = None  # whose evaluator grades it; a judge reads one that a person worded


class ExampleDecision(Struct):
    """What a person made of a proposed example. A field that is None is as proposed."""

    status: ExampleStatus = "proposed"
    input_end: int | None = None  # a turn key
    assertions: list[Assertion] | None = None


class DatasetEntry(Struct):
    """One source's reason for a trajectory to be in a dataset."""

    trajectory: int
    source: str
    issue: int | None = None
    turns: list[int] = []
    input_end: int | None = None  # a turn key
    assertions: list[Assertion] = []
