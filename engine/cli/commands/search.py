"""`tracesift search` and `tracesift searches`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from engine.cli.filter_options import filter_options
from engine.cli.group import cli, judge_option, project_command
from engine.cli.terminal import Terminal
from store.vocabulary import JudgeName

if TYPE_CHECKING:
    from engine.search.ranking import Hit
    from store.database import Database
    from store.records.filters import Filters


@cli.command()
@click.argument("question")
@judge_option
@click.option("--quick", is_flag=True, help="Stop a hosted judge when few matches can be left.")
@click.option(
    "--depth", type=click.IntRange(1), default=1, help="How many short lists the local judge reads."
)
@click.option("--all", "everything", is_flag=True, help="List the conversations that do not match, too.")
@filter_options
@project_command
def search(
    terminal: Terminal,
    question: str,
    judge: JudgeName | None,
    quick: bool,
    depth: int,
    everything: bool,
    filters: "Filters | None",
) -> None:
    """Find the conversations that QUESTION describes, best first."""
    from engine.search.ranking import ranked
    from engine.search.search import new_search, run_search

    db = terminal.open()
    asked = new_search(db, question, judge, filters, quick, depth)
    with terminal.progress() as progress:
        results = run_search(db, asked, progress)
    hits = ranked(db, results)
    shown = hits if everything else [hit for hit in hits if hit.outcome == "match"]
    terminal.table(_rows(db, shown), ["id", "score", "outcome", "turns", "reason"], empty="No matches.")


def _rows(db: "Database", hits: Sequence["Hit"]) -> list[dict[str, Any]]:
    from engine.search.ranking import selection
    from store import trajectories, turn_pages

    ids = trajectories.ids(db, [hit.trajectory for hit in hits])
    positions = turn_pages.positions_of(db, selection(hits))
    return [
        {
            "id": ids[hit.trajectory],
            "score": hit.score,
            "match": hit.outcome == "match",
            "turns": positions[hit.trajectory],
            "outcome": hit.outcome,
            "reason": hit.reason,
            "mark": hit.mark,
        }
        for hit in hits
        if hit.trajectory in ids
    ]
