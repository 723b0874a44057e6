"""Counts, shares, durations and times as people read them. Times are UTC."""

from datetime import datetime

from store.clock import now

MISSING = "–"
AGE_STEPS = (("y", 365 * 86_400), ("mo", 30 * 86_400), ("d", 86_400), ("h", 3_600), ("min", 60))


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Such as "1 issue" and "1,204 conversations"."""
    return f"{count:,} {noun if count == 1 else plural or f'{noun}s'}"


def compact(number: float | None) -> str:
    """Such as "950", "12.3K" and "4.1M"."""
    if number is None:
        return MISSING
    for suffix, size in (("B", 1e9), ("M", 1e6), ("K", 1e3)):
        if number >= size * 0.9995:
            return f"{number / size:.3g}{suffix}"
    return f"{number:.0f}"


def percent(share: float | None) -> str:
    if share is None:
        return MISSING
    if 0 < share < 0.001:
        return "<0.1%"
    return f"{share:.1%}" if 0 < share < 0.1 or 0.99 < share < 1 else f"{share:.0%}"


def duration(milliseconds: float | None) -> str:
    if milliseconds is None:
        return MISSING
    for unit, size in (("h", 3_600_000), ("min", 60_000), ("s", 1_000)):
        if milliseconds >= size:
            return f"{milliseconds / size:.1f} {unit}"
    return f"{milliseconds:.0f} ms"


def moment(time: datetime | None) -> str:
    """Such as "Jan 2, 09:30", with the year where it is not this one."""
    if time is None:
        return MISSING
    year = "" if time.year == now().year else f" {time.year}"
    return f"{time:%b} {time.day}{year}, {time:%H:%M}"


def ago(time: datetime | None) -> str:
    """Such as "3 d ago"."""
    if time is None or (seconds := (now() - time).total_seconds()) < -60:
        return moment(time)
    return next(
        (f"{seconds // size:.0f} {unit} ago" for unit, size in AGE_STEPS if seconds >= size), "just now"
    )
