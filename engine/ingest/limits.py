"""What an import refuses. docs/importing.md states these."""

MEGABYTE = 1 << 20
RECORD_BYTES = 128 * MEGABYTE  # a conversation of a million tokens is about 4 MB
PRINTED_CHARS = MEGABYTE  # Python's parser takes a few hundred bytes for each
NESTING = 1024  # orjson's own limit
VALUE_NESTING = 100  # deeper arguments and metadata are kept as text
ARCHIVE_NESTING = 3
ARCHIVE_FILES = 500_000
EXPANSION_RATIO = 500  # re-sent history packs up to about 200 to 1; a run of one byte, 1,000 to 1
EXPANSION_ALLOWANCE = 64 * MEGABYTE


class RefusedError(ValueError):
    """A record or file that cannot be taken. The message says why, and goes into the report."""


def too_large() -> RefusedError:
    return RefusedError(f"A record is larger than the limit of {RECORD_BYTES // MEGABYTE} MB.")


def too_deep() -> RefusedError:
    return RefusedError(f"The JSON is nested more deeply than the limit of about {NESTING:,} levels.")
