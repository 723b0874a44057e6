"""`tracesift evaluators` and `tracesift evaluate`."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import TextIO

import click

from engine.cli.filter_options import time_or_age
from engine.cli.group import cli, judge_option, project_command
from engine.cli.shared_options import (
    FOUND_EXIT,
    conversations_argument,
    issue_option,
    keys_of,
    paths_argument,
)
from engine.cli.terminal import Terminal
from store.vocabulary import CATEGORIES, SEVERITIES, Category, JudgeName, Severity

issues_option = click.option(
    "--issue",
    "issue_ids",
    type=int,
    required=True,
    multiple=True,
    metavar="ID",
    help="The issue. Can be repeated.",
)


@cli.command()
@paths_argument
@judge_option
@project_command
def evaluate(terminal: Terminal, paths: tuple[Path, ...], judge: JudgeName | None) -> None:
    """Run the enabled evaluators on exports, storing nothing.

    Exits 3 if there is a hit, and 1 if there is none but an evaluator could not read every conversation.
    """
    from engine.evaluators.file_checks import evaluate_files

    with terminal.progress() as progress:
        found = evaluate_files(terminal.open(), paths, progress, judge)
    terminal.table(found.hits, ["id", "issue", "turns", "reason"], empty="No hits.")
    terminal.note(
        f"Conversations: {found.conversations:,}. Evaluators: {found.evaluators}. Hits: {len(found.hits):,}."
    )
    if found.hits:
        raise click.exceptions.Exit(FOUND_EXIT)
    if found.errors:
        raise click.ClickException("There was no hit, but not every evaluator could read every conversation.")


@cli.group("evaluators")
def group() -> None:
    """Test, edit and enable each issue's evaluator."""


@group.command("list")
@project_command
def list_evaluators(terminal: Terminal) -> None:
    """List the evaluators of issues that are open, and all that are enabled."""
    from engine.evaluators.evaluators import listed

    _table(terminal, [issue.id for issue, _ in listed(terminal.open())])


@group.command()
@issue_option
@project_command
def show(terminal: Terminal, issue_id: int) -> None:
    """Show an evaluator, with its test's figures."""
    _show(terminal, issue_id)


@group.command()
@issue_option
@click.option("--everything", is_flag=True, help="Have the judge read every case, not a sample.")
@judge_option
@project_command
def test(terminal: Terminal, issue_id: int, everything: bool, judge: JudgeName | None) -> None:
    """Test an evaluator, and list PASS, FAIL or SKIPPED for each case."""
    from engine.evaluators.evaluators import run_test
    from engine.evaluators.trials import board_line, people_line
    from store import evaluator_results

    db = terminal.open()
    with terminal.progress() as progress:
        run_test(db, [issue_id], progress, judge, everything=everything)
    rows = [
        {
            "id": case.id,
            "result": case.grade,
            "case": "evidence" if case.is_evidence else "clean",
            "by_person": case.verdict is not None,
            "outcome": case.outcome,
            "reason": case.reason,
        }
        for case in evaluator_results.cases(db, issue_id)
        if case.outcome
    ]
    terminal.table(
        rows, ["id", "result", "case", "by_person", "reason"], empty="There is nothing to test it on."
    )
    figures = evaluator_results.figures(db, [issue_id])[issue_id]
    terminal.note(f"{board_line(figures)}. On people's verdicts: {people_line(figures).lower()}.")


@group.command()
@issue_option
@click.option(
    "--code",
    type=click.File(encoding="utf-8", errors="replace"),
    multiple=True,
    help="A Python file that defines evaluate(trace).",
)
@click.option("--question", multiple=True, help="A statement that is true of failing conversations.")
@click.option("--rule", multiple=True, metavar="JSON", help="A rule, as `evaluators show --json` prints it.")
@judge_option
@project_command
def edit(
    terminal: Terminal,
    issue_id: int,
    code: tuple[TextIO, ...],
    question: tuple[str, ...],
    rule: tuple[str, ...],
    judge: JudgeName | None,
) -> None:
    """Replace an evaluator's checks with those given, and test it."""
    from engine.evaluators import evaluators
    from store.records.evaluator import Check
    from store.records.finding import Rule

    try:
        checks = [Check(rule=Rule.model_validate_json(text)) for text in rule]
    except ValueError:
        raise click.UsageError('A rule is JSON such as {"detector": "NAME", "parameters": {}}.') from None
    checks += [Check(code=file.read()) for file in code] + [Check(question=text) for text in question]
    evaluators.edit(terminal.open(), issue_id, checks)
    _test_and_show(terminal, issue_id, judge)


@group.command()
@issue_option
@judge_option
@project_command
def write(terminal: Terminal, issue_id: int, judge: JudgeName | None) -> None:
    """Have Claude write the evaluator. It replaces the present one if it passes the test."""
    from engine.evaluators.drafting import write_with_claude

    with terminal.progress() as progress:
        write_with_claude(terminal.open(), issue_id, progress, judge)
    _show(terminal, issue_id)


@group.command()
@issue_option
@project_command
def reset(terminal: Terminal, issue_id: int) -> None:
    """Drop edits, and go back to the proposed evaluator."""
    from engine.evaluators import evaluators

    evaluators.reset(terminal.open(), issue_id)
    _test_and_show(terminal, issue_id, None)


@group.command()
@issues_option
@project_command
def enable(terminal: Terminal, issue_ids: tuple[int, ...]) -> None:
    """Have evaluators score every later import, and take part in `evaluate`."""
    from engine.evaluators import evaluators

    with terminal.progress() as progress:
        evaluators.enable(terminal.open(), issue_ids, progress)
    _table(terminal, issue_ids)


@group.command()
@issues_option
@project_command
def disable(terminal: Terminal, issue_ids: tuple[int, ...]) -> None:
    """Stop evaluators. What they found stays."""
    from engine.evaluators import evaluators

    evaluators.disable(terminal.open(), issue_ids)
    _table(terminal, issue_ids)


@group.command()
@issue_option
@judge_option
@project_command
def score(terminal: Terminal, issue_id: int, judge: JudgeName | None) -> None:
    """Score every earlier conversation with an enabled evaluator, for its rate."""
    from engine.evaluators.evaluators import score_earlier

    with terminal.progress() as progress:
        score_earlier(terminal.open(), issue_id, progress, judge)
    _table(terminal, [issue_id])


@group.command()
@issue_option
@project_command
def rate(terminal: Terminal, issue_id: int) -> None:
    """Show an enabled evaluator's hits over time, and before and after the fix."""
    from msgspec.structs import asdict

    from engine.evaluators import evaluators, rates

    db = terminal.open()
    found = rates.rate(db, evaluators.for_issue(db, issue_id))
    named = [(found.unit, period) for period in found.periods]
    sides = [("before fix", found.before), ("after fix", found.after)]
    rows = [
        {"period": name, **asdict(p), "rate": p.hits / p.scored, "percent": f"{p.hits / p.scored:.1%}"}
        for name, p in [*named, *sides]
        if p
    ]
    terminal.table(
        rows, ["period", "start", "hits", "scored", "percent"], empty="It has scored no dated conversation."
    )


@group.command()
@issue_option
@click.option(
    "--at",
    type=time_or_age,
    metavar="TIME",
    help="An ISO time, or an age such as 2d. Leave it out to clear it.",
)
@project_command
def fixed(terminal: Terminal, issue_id: int, at: datetime | None) -> None:
    """Say when the fix went live, which is where the rate is split."""
    from engine.evaluators.evaluators import set_fix_time

    set_fix_time(terminal.open(), issue_id, at)
    _show(terminal, issue_id)


@group.command("from-search")
@click.argument("search")
@click.option("--name", help="The new issue's name, if not the question.")
@click.option(
    "--category",
    type=click.Choice(CATEGORIES),
    default="flawed_plan",
    metavar="CATEGORY",
    help="The new issue's.",
)
@click.option("--severity", type=click.Choice(SEVERITIES), default="medium", help="The new issue's.")
@project_command
def from_search(
    terminal: Terminal, search: str, name: str | None, category: Category, severity: Severity
) -> None:
    """Turn a saved search (its id, name or question) into an issue with a tested question evaluator."""
    from engine.evaluators import evaluators
    from engine.search import selection

    db = terminal.open()
    saved = selection.saved_search(db, search)
    with terminal.progress() as progress:
        matches = selection.matches(db, saved, progress)
    issue = evaluators.from_search(db, saved.question, matches, name or saved.name, category, severity)
    _test_and_show(terminal, issue.id, None)


@group.command()
@issue_option
@conversations_argument()
@click.option("--shows/--does-not-show", required=True, default=None, help="Whether they show the failure.")
@project_command
def verdict(terminal: Terminal, issue_id: int, conversation_ids: tuple[str, ...], shows: bool) -> None:
    """Give your verdict on cases of the test. `issues undo` takes it back."""
    from engine.evaluators.verdicts import give_verdict

    db = terminal.open()
    give_verdict(db, issue_id, keys_of(db, conversation_ids), shows_it=shows)
    _show(terminal, issue_id)


def _test_and_show(terminal: Terminal, issue_id: int, judge: JudgeName | None) -> None:
    from engine.evaluators.evaluators import run_test

    with terminal.progress() as progress:
        run_test(terminal.open(), [issue_id], progress, judge)
    _show(terminal, issue_id)


def _table(terminal: Terminal, issue_ids: Sequence[int]) -> None:
    from engine.evaluators.report import evaluator_rows

    terminal.table(
        evaluator_rows(terminal.open(), list(dict.fromkeys(issue_ids))),
        ["issue", "kind", "enabled", "test", "by_people", "hits", "name"],
        empty="No evaluators yet. `tracesift run` proposes one for each issue.",
    )


def _show(terminal: Terminal, issue_id: int) -> None:
    from engine.evaluators.report import evaluator_rows

    row = evaluator_rows(terminal.open(), [issue_id])[0]
    lines = [
        f"#{issue_id} {row['name']} ({'enabled' if row['enabled'] else 'not enabled'})",
        *(f"{check['kind'].capitalize()}: {check['description']}" for check in row["checks"]),
        row["note"],
        f"Against the board: {row['test']}",
        f"On people's verdicts: {row['by_people']}",
    ]
    terminal.show(row, "\n".join(filter(None, lines)))
