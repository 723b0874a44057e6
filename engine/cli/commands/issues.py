"""`tracesift issues`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from engine.cli.group import cli, project_command
from engine.cli.shared_options import conversations_argument, keys_of
from engine.cli.terminal import Terminal
from store.vocabulary import (
    CATEGORIES,
    CLOSE_REASONS,
    SEVERITIES,
    STATUSES,
    Category,
    CloseReason,
    Severity,
    Status,
)

if TYPE_CHECKING:
    from engine.issues.triage import Outcome
    from store.database import Database

one_issue = click.argument("issue_id", metavar="ID", type=int)
some_issues = click.argument("issue_ids", metavar="ID...", type=int, nargs=-1, required=True)
turn_option = click.option(
    "--turn", "turns", type=int, multiple=True, help="A turn that shows it, counted from 0."
)


@cli.group()
def issues() -> None:
    """Read and triage the Issue Board."""


@issues.command("list")
@click.option("--all", "everything", is_flag=True, help="Include closed issues.")
@click.option("--status", "statuses", type=click.Choice(STATUSES), multiple=True, help="With this status.")
@click.option(
    "--severity", "severities", type=click.Choice(SEVERITIES), multiple=True, help="With this severity."
)
@click.option(
    "--category",
    "categories",
    type=click.Choice(CATEGORIES),
    multiple=True,
    metavar="NAME",
    help="In this category.",
)
@click.option("--tag", "tags", multiple=True, help="With this tag.")
@click.option(
    "--sort",
    type=click.Choice(["severity", "count", "last-seen", "newest"]),
    default="severity",
    help="The order.",
)
@project_command
def list_issues(terminal: Terminal, everything: bool, sort: str, **conditions: Any) -> None:
    """List issues, the most severe first."""
    from engine.issues.json_rows import issues_as_json
    from engine.issues.listing import arrange
    from store.issues import board_rows

    db = terminal.open()
    rows = board_rows(db, include_closed=everything or bool(conditions["statuses"]))
    terminal.table(
        issues_as_json(db, arrange(rows, sort, **conditions)),
        ["id", "severity", "status", "count", "category", "tags", "name"],
        empty="No issues to list. `tracesift run` looks for them, and --all includes closed ones.",
    )


@issues.command()
@one_issue
@project_command
def show(terminal: Terminal, issue_id: int) -> None:
    """Print one issue. With --json, its evaluator and examples too."""
    from engine.issues.json_rows import issues_as_json
    from engine.issues.report import board_row, issue_markdown
    from engine.runs.improvements import improvement_summary

    db = terminal.open()
    if terminal.as_json:
        terminal.lines([issues_as_json(db, [board_row(db, issue_id)])[0] | improvement_summary(db, issue_id)])
    else:
        terminal.show({}, issue_markdown(db, issue_id))


@issues.command()
@one_issue
@project_command
def markdown(terminal: Terminal, issue_id: int) -> None:
    """Print one issue as Markdown, for a ticket."""
    from engine.issues.report import issue_markdown

    text = issue_markdown(terminal.open(), issue_id)
    terminal.show({"markdown": text}, text)


@issues.command()
@one_issue
@click.option("--removed", is_flag=True, help="List the counter-examples instead.")
@project_command
def evidence(terminal: Terminal, issue_id: int, removed: bool) -> None:
    """List an issue's evidence, with the turns that show it."""
    from engine.issues.json_rows import evidence_as_json

    rows = evidence_as_json(terminal.open(), issue_id, removed=removed)
    terminal.table(rows, ["id", "happened_at", "turns", "source", "reason"], empty="None.")


@issues.command()
@some_issues
@click.option("--reason", type=click.Choice(CLOSE_REASONS), required=True, help="Decides what later runs do.")
@project_command
def close(terminal: Terminal, issue_ids: Sequence[int], reason: CloseReason) -> None:
    """Close issues. One that is done reopens if it happens again."""
    from engine.issues import triage

    _report(terminal, triage.close(terminal.open(), issue_ids, reason), issue_ids)


@issues.command()
@some_issues
@project_command
def reopen(terminal: Terminal, issue_ids: Sequence[int]) -> None:
    """Open closed issues again."""
    from engine.issues import triage

    _report(terminal, triage.reopen(terminal.open(), issue_ids), issue_ids)


@issues.command()
@some_issues
@click.argument("status", type=click.Choice(STATUSES[:-1]))
@project_command
def status(terminal: Terminal, issue_ids: Sequence[int], status: Status) -> None:
    """Mark issues as open, fixing or watching."""
    from engine.issues import triage

    _report(terminal, triage.set_status(terminal.open(), issue_ids, status), issue_ids)


@issues.command()
@some_issues
@click.option("--into", type=int, required=True, metavar="ID", help="The issue that takes their evidence.")
@project_command
def merge(terminal: Terminal, issue_ids: Sequence[int], into: int) -> None:
    """Merge issues that have one cause."""
    from engine.issues import triage

    _report(terminal, triage.merge(terminal.open(), issue_ids, into), issue_ids)


@issues.command()
@some_issues
@click.argument("name", metavar="TAG")
@project_command
def tag(terminal: Terminal, issue_ids: Sequence[int], name: str) -> None:
    """Tag issues. The tag needs_fix also asks for a fix."""
    from engine.fixes.fixes import on_tagged
    from engine.issues import triage

    db = terminal.open()
    outcome = triage.tag(db, issue_ids, name)
    with terminal.progress() as progress:
        for issue_id in issue_ids:
            on_tagged(db, issue_id, name, progress)
    _report(terminal, outcome, issue_ids)


@issues.command()
@some_issues
@click.argument("name", metavar="TAG")
@project_command
def untag(terminal: Terminal, issue_ids: Sequence[int], name: str) -> None:
    """Take a tag off issues."""
    from engine.issues import triage

    _report(terminal, triage.untag(terminal.open(), issue_ids, name), issue_ids)


@issues.command()
@some_issues
@click.argument("severity", type=click.Choice(SEVERITIES))
@project_command
def severity(terminal: Terminal, issue_ids: Sequence[int], severity: Severity) -> None:
    """Set the severity of issues."""
    from engine.issues import triage

    _report(terminal, triage.set_severity(terminal.open(), issue_ids, severity), issue_ids)


@issues.command()
@some_issues
@click.argument("category", type=click.Choice(CATEGORIES), metavar="CATEGORY")
@project_command
def category(terminal: Terminal, issue_ids: Sequence[int], category: Category) -> None:
    """Set the category of issues."""
    from engine.issues import triage

    _report(terminal, triage.set_category(terminal.open(), issue_ids, category), issue_ids)


@issues.command()
@one_issue
@click.argument("name")
@project_command
def rename(terminal: Terminal, issue_id: int, name: str) -> None:
    """Rename an issue."""
    from engine.issues import triage

    _report(terminal, triage.reword(terminal.open(), issue_id, name=name), [issue_id])


@issues.command()
@one_issue
@click.argument("text")
@project_command
def describe(terminal: Terminal, issue_id: int, text: str) -> None:
    """Replace an issue's description."""
    from engine.issues import triage

    _report(terminal, triage.reword(terminal.open(), issue_id, description=text), [issue_id])


@issues.command()
@one_issue
@click.argument("text")
@project_command
def comment(terminal: Terminal, issue_id: int, text: str) -> None:
    """Add a comment to an issue's log."""
    from engine.issues import triage

    _report(terminal, triage.comment(terminal.open(), issue_id, text), [issue_id])


@issues.command()
@click.argument("name")
@conversations_argument(required=False)
@click.option(
    "--category", type=click.Choice(CATEGORIES), required=True, metavar="NAME", help="Its category."
)
@click.option("--severity", type=click.Choice(SEVERITIES), default="medium", help="Its severity.")
@click.option("--question", help="A statement that a judge can check, to find more of it.")
@turn_option
@project_command
def create(
    terminal: Terminal, name: str, conversation_ids: Sequence[str], turns: Sequence[int], **fields: Any
) -> None:
    """Make an issue by hand, with those conversations as its evidence."""
    from engine.issues import triage

    db = terminal.open()
    issue = triage.create_issue(db, name, selection=_selection(db, conversation_ids, turns), **fields)
    _report(terminal, triage.Outcome(f"Created #{issue.id}.", [], []), [issue.id])


@issues.command()
@one_issue
@conversations_argument()
@turn_option
@project_command
def flag(terminal: Terminal, issue_id: int, conversation_ids: Sequence[str], turns: Sequence[int]) -> None:
    """Add conversations to an issue's evidence."""
    from engine.issues import triage

    db = terminal.open()
    _report(terminal, triage.flag(db, issue_id, _selection(db, conversation_ids, turns)), [issue_id])


@issues.command("remove-evidence")
@one_issue
@conversations_argument()
@project_command
def remove_evidence(terminal: Terminal, issue_id: int, conversation_ids: Sequence[str]) -> None:
    """Take conversations out of an issue, as counter-examples."""
    from engine.issues import triage

    db = terminal.open()
    _report(terminal, triage.remove_evidence(db, issue_id, keys_of(db, conversation_ids)), [issue_id])


@issues.command()
@one_issue
@conversations_argument()
@click.option("--name", required=True, help="The new issue's name.")
@project_command
def split(terminal: Terminal, issue_id: int, conversation_ids: Sequence[str], name: str) -> None:
    """Move some of an issue's evidence to a new issue, and print that one."""
    from engine.issues import triage
    from store import actions

    db = terminal.open()
    outcome = triage.split(db, issue_id, keys_of(db, conversation_ids), name)
    _report(terminal, outcome, [actions.get(db, outcome.actions[0]).target or issue_id])


@issues.command()
@click.argument("action_ids", metavar="[ACTION]...", type=int, nargs=-1)
@project_command
def undo(terminal: Terminal, action_ids: Sequence[int]) -> None:
    """Undo the last triage, or the actions with those numbers in `issues log`."""
    from engine.issues import triage

    outcome = triage.undo(terminal.open(), action_ids)
    terminal.show({"message": outcome.message}, outcome.message)


@issues.command()
@click.argument("issue_id", metavar="[ID]", type=int, required=False)
@project_command
def log(terminal: Terminal, issue_id: int | None) -> None:
    """List what people and runs did to the board, or to one issue."""
    from engine.issues.json_rows import log_as_json

    terminal.table(
        log_as_json(terminal.open(), issue_id),
        ["id", "made_at", "summary"],
        empty="Nothing has happened yet.",
    )


@issues.command()
@project_command
def duplicates(terminal: Terminal) -> None:
    """List pairs of issues that probably have one cause."""
    from engine.issues.duplicates import likely_duplicates
    from store.issues import board_rows

    db = terminal.open()
    rows = [
        {"id": pair.issue.id, "into": pair.into.id, "name": pair.issue.name, "reason": pair.reason}
        for pair in likely_duplicates(db, board_rows(db))
    ]
    terminal.table(rows, ["id", "into", "name", "reason"], empty="No likely duplicates.")


def _selection(db: "Database", ids: Sequence[str], positions: Sequence[int]) -> dict[int, list[int]]:
    from store import trajectories
    from store.errors import NotFoundError

    selection = {}
    for trajectory in trajectories.load(db, keys_of(db, ids)):
        if beyond := [at for at in positions if not 0 <= at < len(trajectory.turns)]:
            raise NotFoundError(f"The conversation {trajectory.id!r} has no turn {beyond[0]}.")
        selection[trajectory.key] = [trajectory.turns[at].key for at in positions]
    return selection


def _report(terminal: Terminal, outcome: "Outcome", issue_ids: Sequence[int]) -> None:
    """With --json the issues as they are now; else what was done, and what it taught."""
    from engine.issues.json_rows import issues_as_json
    from store.issues import board_rows

    if terminal.as_json:
        db = terminal.open()
        rows = [row for row in board_rows(db, include_closed=True) if row.issue.id in issue_ids]
        terminal.lines(row | {"actions": outcome.actions} for row in issues_as_json(db, rows))
    else:
        lessons = [f"The Agent Overview learned: {lesson}" for lesson in outcome.lessons]
        terminal.show({}, "\n".join([outcome.message, *lessons]))
