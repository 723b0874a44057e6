"""The trajectory filters, as options of any command."""

import functools
from datetime import datetime, timedelta
from typing import Any

import click

from engine.cli.group import Command
from store.clock import as_utc, now
from store.vocabulary import FEEDBACK_KINDS

AGE_UNITS = {"h": "hours", "d": "days", "w": "weeks"}


def time_or_age(text: str) -> datetime:
    try:
        if text[-1:] in AGE_UNITS:
            return now() - timedelta(**{AGE_UNITS[text[-1]]: float(text[:-1])})
        return as_utc(datetime.fromisoformat(text))
    except (ValueError, OverflowError):
        raise ValueError(f"{text!r} is neither an ISO time (2027-01-31) nor an age (12h, 7d, 2w).") from None


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ValueError(f"{text!r} is not KEY=VALUE.")
    return name, value


_OPTIONS: dict[str, tuple[str, dict[str, Any]]] = {
    "since": (
        "--since",
        {"type": time_or_age, "metavar": "TIME", "help": "From this ISO time or age (7d) on."},
    ),
    "until": ("--until", {"type": time_or_age, "metavar": "TIME", "help": "Before this ISO time or age."}),
    "error": ("--error/--no-error", {"default": None, "help": "With, or without, a failed turn."}),
    "tags": ("--tag", {"multiple": True, "help": "With this tag."}),
    "metadata": (
        "--metadata",
        {"type": _pair, "multiple": True, "metavar": "KEY=VALUE", "help": "With this."},
    ),
    "tools": ("--tool", {"multiple": True, "help": "That called this tool."}),
    "models": ("--model", {"multiple": True, "help": "That used this model."}),
    "feedback": ("--feedback", {"type": click.Choice(FEEDBACK_KINDS), "help": "With such feedback."}),
    "min_latency_ms": ("--min-latency-ms", {"type": float, "help": "At least this slow."}),
    "max_latency_ms": ("--max-latency-ms", {"type": float, "help": "At most this slow."}),
    "min_turns": ("--min-turns", {"type": int, "help": "At least this long."}),
    "max_turns": ("--max-turns", {"type": int, "help": "At most this long."}),
    "issue": ("--issue", {"type": int, "metavar": "ID", "help": "Evidence of this issue."}),
    "cluster": ("--cluster", {"type": int, "metavar": "ID", "help": "In this cluster."}),
    "text": ("--text", {"help": "That contain exactly this, in any case."}),
    "ids": ("--id", {"multiple": True, "help": "With this conversation id."}),
}


class FilterOption(click.Option):
    """Marks the filters, so that the command reference can list them once."""


def filter_options(command: Command) -> Command:
    """Add the filters. The command gets `filters`, which is None where none was given."""

    @functools.wraps(command)
    def run(*positional: Any, **arguments: Any) -> Any:
        from store.records.filters import Filters

        given = {field: value for field in _OPTIONS if (value := arguments.pop(field)) not in (None, ())}
        if "metadata" in given:
            given["metadata"] = dict(given["metadata"])
        return command(*positional, filters=Filters(**given) if given else None, **arguments)

    for field, (flag, settings) in reversed(_OPTIONS.items()):
        run = click.option(flag, field, cls=FilterOption, **settings)(run)
    return run
