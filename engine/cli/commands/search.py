"""`tracesift search` and `tracesift searches`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from engine.cli.filter_options import filter_options
from engine.cli.group import cli, judge_option, project_command
from engine.cli.terminal import Terminal
from store.errors import TracesiftError
from store.vocabulary import JudgeName

if TYPE_CHECKING:
    from engine.search.ranking import Hit
    from engine.search.results import Results
    from store.database import Database
    from store.records.filters import Filters
    from store.records.search import SavedSearch, Search

MARKS = {"match": True, "no-match": False, "clear": None}

search_id_argument = click.argument("search_id", metavar="ID", type=click.IntRange(0, 2**62))
all_option = click.option("--all", "everything", is_flag=True, help="List those that do not match, too.")


@cli.command()
@click.argument("question")
@judge_option
@click.option("--quick", is_flag=True, help="Stop a hosted judge when few matches can be left.")
@click.option(
    "--depth", type=click.IntRange(1), default=1, help="How many short lists the local judge reads."
)
@all_option
@click.option("--groups", is_flag=True, help="Group the matches, and say how they differ from the rest.")
@click.option("--to-dataset", metavar="NAME", help="Add the matches to this dataset.")
@click.option("--to-queue", metavar="NAME", help="Add the matches to this review queue.")
@click.option("--to-issue", metavar="NAME", help="Make an issue of this name, with the matches as evidence.")
@filter_options
@project_command
def search(
    terminal: Terminal,
    question: str,
    judge: JudgeName | None,
    quick: bool,
    depth: int,
    everything: bool,
    groups: bool,
    to_dataset: str | None,
    to_queue: str | None,
    to_issue: str | None,
    filters: "Filters | None",
) -> None:
    """Find the conversations that QUESTION describes, best first."""
    from engine.search.ranking import matches, selection
    from engine.search.search import new_search

    db = terminal.open()
    asked = new_search(db, question, judge, filters, quick, depth)
    if not (found := selection(matches(_list(terminal, db, asked, everything, groups)))):
        return
    if to_dataset is not None:
        from engine.datasets.datasets import add_to_dataset

        terminal.note(f"Added {add_to_dataset(db, to_dataset, found, 'search'):,} to the dataset.")
    if to_queue is not None:
        from engine.queues.queues import add_to_queue

        terminal.note(f"Added {add_to_queue(db, to_queue, list(found)):,} to the queue.")
    if to_issue is not None:
        from engine.issues.triage import create_issue

        issue = create_issue(db, to_issue, "flawed_plan", "medium", found, asked.question)
        terminal.note(f"Made issue {issue.id}.")


@cli.group()
def searches() -> None:
    """Saved searches, and marks on their results."""


@searches.command("list")
@project_command
def list_searches(terminal: Terminal) -> None:
    """List saved searches: named ones first, then the latest."""
    from store.searches import list_searches

    terminal.table(
        map(_saved_row, list_searches(terminal.open())),
        ["id", "name", "question", "judge", "matches", "candidates", "asked_at"],
        empty="No searches yet. Run `tracesift search QUESTION`.",
    )


@searches.command("run")
@search_id_argument
@judge_option
@all_option
@project_command
def run_saved(terminal: Terminal, search_id: int, judge: JudgeName | None, everything: bool) -> None:
    """Ask a saved search again, with its filters."""
    db = terminal.open()
    _list(terminal, db, _again(db, search_id, judge), everything, groups=False)


@searches.command()
@search_id_argument
@click.argument("name")
@project_command
def rename(terminal: Terminal, search_id: int, name: str) -> None:
    """Name a saved search."""
    from store import searches

    saved = searches.rename(terminal.open(), search_id, name)
    terminal.show(_saved_row(saved), f"Named search {saved.id}.")


@searches.command()
@search_id_argument
@project_command
def delete(terminal: Terminal, search_id: int) -> None:
    """Remove a search from the list. Its verdicts and marks stay."""
    from store import searches

    saved = searches.delete(terminal.open(), search_id)
    terminal.show(_saved_row(saved), f"Deleted search {saved.id}.")


@searches.command()
@click.argument("question")
@click.argument("conversations", metavar="CONVERSATION...", nargs=-1, required=True)
@click.option("--as", "kind", type=click.Choice(list(MARKS)), required=True, help="What they really are.")
@project_command
def mark(terminal: Terminal, question: str, conversations: tuple[str, ...], kind: str) -> None:
    """Say whether conversations match QUESTION. It holds under every judge, and re-ranks those like them."""
    from engine.search.search import clean_question
    from store import trajectories, verdicts

    db = terminal.open()
    keys = [trajectories.key_of(db, conversation) for conversation in conversations]
    verdicts.set_marks(db, clean_question(question), keys, MARKS[kind])
    terminal.table(({"id": name, "mark": MARKS[kind]} for name in conversations), ["id", "mark"], empty="")


@searches.command()
@search_id_argument
@judge_option
@project_command
def evaluator(terminal: Terminal, search_id: int, judge: JudgeName | None) -> None:
    """Make an issue of a saved search, with an evaluator that asks its question of new conversations."""
    from engine.evaluators.from_search import make_evaluator
    from engine.search.search import run_search

    db = terminal.open()
    with terminal.progress() as progress:
        issue = make_evaluator(db, run_search(db, _again(db, search_id, judge), progress))
    terminal.show(
        {"issue": issue.id, "name": issue.name},
        f"Made issue {issue.id}. Switch it on with `tracesift evaluators enable --issue {issue.id}`.",
    )


def _again(db: "Database", search_id: int, judge: JudgeName | None) -> "Search":
    """The judge that it was saved with is no consent to send anything now."""
    from engine.search.search import new_search
    from store import searches

    saved = searches.get(db, search_id)
    return new_search(db, saved.question, judge, saved.filters, saved.quick)


def _list(terminal: Terminal, db: "Database", asked: "Search", everything: bool, groups: bool) -> list["Hit"]:
    """A search that stops early, at the cap or by Ctrl-C, still prints what it found."""
    from engine.search.search import run_search

    try:
        with terminal.progress() as progress:
            results = run_search(db, asked, progress)
    except (TracesiftError, KeyboardInterrupt):
        if progress.partial and progress.partial.verdicts:
            _print(terminal, db, progress.partial, everything, groups, progress.spent_usd)
        raise
    return _print(terminal, db, results, everything, groups, progress.spent_usd)


def _print(
    terminal: Terminal, db: "Database", results: "Results", everything: bool, groups: bool, spent_usd: float
) -> list["Hit"]:
    from engine.models.hosted.pricing import dollars
    from engine.search.ranking import matches, ranked

    hits = ranked(db, results)
    found = matches(hits)
    group_names = _explain(terminal, db, results.search.question, hits) if groups else {}
    rows = _rows(db, hits if everything else found, group_names)
    columns = ["id", "score", *["outcome"] * everything, "turns", *["group"] * groups, "reason"]
    terminal.table(rows, columns, empty="No matches.")
    cost = f" Cost: {dollars(spent_usd)}." if spent_usd else ""
    terminal.note(f"{len(found):,} matched; {results.counts}.{cost}")
    if shortfall := results.shortfall:
        deeper = f"with --depth {results.search.depth + 1}" if results.search.judge == "local" else "again"
        terminal.note(f"{shortfall} To read on, ask {'without --quick' if results.missed else deeper}.")
    if results.counts.not_judged:
        terminal.note("Asking again retries those that were not judged; --all shows why each failed.")
    return hits


def _explain(terminal: Terminal, db: "Database", question: str, hits: Sequence["Hit"]) -> dict[int, str]:
    """Returns each match's group."""
    from engine.search.differences import differences
    from engine.search.groups import group_matches
    from engine.search.ranking import matches

    groups = group_matches(db, question, matches(hits))
    for line in [*(f"{group.name}: {len(group.trajectories):,}" for group in groups), *differences(db, hits)]:
        terminal.note(str(line))
    return {key: group.name for group in groups for key in group.trajectories}


def _rows(db: "Database", hits: Sequence["Hit"], group_names: dict[int, str]) -> list[dict[str, Any]]:
    from engine.search.ranking import selection
    from store import trajectories, turn_pages

    ids = trajectories.ids(db, [hit.trajectory for hit in hits])
    positions = turn_pages.positions_of(db, selection([hit for hit in hits if hit.turns]))
    return [
        {
            "id": ids[hit.trajectory],
            "score": hit.score,
            "match": hit.outcome == "match",
            "turns": positions.get(hit.trajectory, []),
            "outcome": hit.outcome,
            "reason": hit.reason,
            "mark": hit.mark,
            "group": group_names.get(hit.trajectory),
        }
        for hit in hits
        if hit.trajectory in ids
    ]


def _saved_row(saved: "SavedSearch") -> dict[str, Any]:
    return saved.model_dump(exclude={"depth"}) | {"filters": saved.filters.model_dump(exclude_defaults=True)}
