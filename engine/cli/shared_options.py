"""What the commands for issues, evaluators, examples, datasets, queues and fixes have in common."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from engine.cli.filter_options import filter_options
from engine.cli.group import Command

if TYPE_CHECKING:
    from store.database import Database
    from store.records.filters import Filters

FOUND_EXIT = 3

issue_option = click.option("--issue", "issue_id", type=int, required=True, metavar="ID", help="The issue.")
paths_argument = click.argument(
    "paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path)
)


def conversations_argument(*, required: bool = True) -> Command:
    return click.argument("conversation_ids", metavar="CONVERSATION...", nargs=-1, required=required)


def keys_of(db: "Database", conversation_ids: Sequence[str]) -> list[int]:
    from store import trajectories

    return [trajectories.key_of(db, conversation_id) for conversation_id in conversation_ids]


def source_options(command: Command) -> Command:
    """Add --search, --all and the filters. Check them with `require_source`."""
    search = click.option(
        "--search", metavar="SEARCH", help="The matches of a saved search: its id, name or question."
    )
    everything = click.option("--all", "everything", is_flag=True, help="Every conversation.")
    return search(everything(filter_options(command)))


def require_source(search: str | None, filters: "Filters | None", everything: bool) -> None:
    if not (search or filters or everything):
        raise click.UsageError("Say what to add: --issue, --search, --cluster, another filter, or --all.")


def yes_option(lost: str) -> Command:
    """Add --yes, without which the command only says what it would delete."""

    def require(context: click.Context, _: click.Parameter, given: bool) -> None:
        if not given and not context.resilient_parsing:
            raise click.UsageError(f"This deletes {lost}. Add --yes to go ahead.")

    return click.option(
        "--yes", is_flag=True, expose_value=False, callback=require, help="Confirm the deletion."
    )
