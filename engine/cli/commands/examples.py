"""`tracesift examples`."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import click

from engine.cli.group import Command, cli, project_command
from engine.cli.shared_options import conversations_argument, issue_option, keys_of
from engine.cli.terminal import Terminal

if TYPE_CHECKING:
    from engine.datasets.examples import Example
    from store.records.example import ExampleStatus


def edit_options(command: Command) -> Command:
    command = click.option("--last-turn", type=int, metavar="N", help="The turn at which the input ends.")(
        command
    )
    return click.option(
        "--assertion",
        "assertions",
        nargs=2,
        multiple=True,
        metavar="KEY COMMENT",
        help="Can be repeated. Those given replace the example's.",
    )(click.argument("conversation")(command))


def edit_example(
    terminal: Terminal,
    edit: "Callable[..., Example]",
    holder: int | str,
    conversation: str,
    assertions: tuple[tuple[str, str], ...],
    last_turn: int | None,
) -> None:
    """Apply the `edit_options` to an example of `holder`: an issue's id, or a dataset's name."""
    db = terminal.open()
    (key,) = keys_of(db, [conversation])
    show_examples(terminal, [edit(db, holder, key, assertions or None, last_turn)])


def show_examples(terminal: Terminal, examples: "Iterable[Example]") -> None:
    rows = (
        example.as_json()
        | {
            "status": example.status,
            "sources": example.sources,
            "input_turns": example.length,
            "keys": [assertion.key for assertion in example.assertions],
            "request": example.trajectory.request,
        }
        for example in examples
    )
    terminal.table(rows, ["id", "status", "input_turns", "keys", "request"], empty="No examples.")


@cli.group("examples")
def group() -> None:
    """Edit, accept and reject an issue's regression examples. Each goes by its conversation's id."""


@group.command("list")
@issue_option
@project_command
def list_examples(terminal: Terminal, issue_id: int) -> None:
    """List an issue's examples."""
    from engine.datasets import examples

    show_examples(terminal, examples.of_issue(terminal.open(), issue_id))


@group.command()
@issue_option
@edit_options
@project_command
def edit(terminal: Terminal, issue_id: int, **changes: Any) -> None:
    """Change an example's assertions, or where its input ends."""
    from engine.datasets import examples

    edit_example(terminal, examples.edit, issue_id, **changes)


def _decision_command(name: str, status: "ExampleStatus", summary: str) -> None:
    @group.command(name, help=summary)
    @issue_option
    @conversations_argument()
    @project_command
    def decide(terminal: Terminal, issue_id: int, conversation_ids: tuple[str, ...]) -> None:
        from engine.datasets import examples

        db = terminal.open()
        keys = keys_of(db, conversation_ids)
        examples.decide(db, issue_id, keys, status)
        show_examples(terminal, examples.of_issue(db, issue_id, keys))


_decision_command("accept", "accepted", "Accept examples, which confirms that they show the issue.")
_decision_command("reject", "rejected", "Reject examples, which keeps them out of datasets.")
_decision_command("reset", "proposed", "Take back the acceptance or rejection of examples.")
