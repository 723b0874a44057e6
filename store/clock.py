"""Times are naive datetimes in UTC everywhere, which is what DuckDB's TIMESTAMP holds."""

from datetime import UTC, datetime


def now() -> datetime:
    return as_utc(datetime.now(UTC))


def as_utc(moment: datetime) -> datetime:
    """A time without a zone is taken to be UTC already."""
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
