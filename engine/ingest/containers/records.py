"""What a container yields."""

from typing import Any

from msgspec import Struct


class Record(Struct, gc=False):
    value: Any
    line: int  # or its number, in a file that has no lines
    size: int  # in bytes, roughly
    problem: str = ""  # why it could not be read; then there is no value
    listed: bool = False  # it is an item of the array that the whole file is
    unparsed: bool = False  # the value is still the bytes of a line of JSON
