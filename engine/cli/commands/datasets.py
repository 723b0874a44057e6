"""`tracesift datasets`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from engine.cli.commands.examples import edit_example, edit_options, show_examples
from engine.cli.group import cli, judge_option, project_command
from engine.cli.shared_options import (
    FOUND_EXIT,
    conversations_argument,
    keys_of,
    paths_argument,
    require_source,
    source_options,
    yes_option,
)
from engine.cli.terminal import Terminal
from engine.datasets.formats import FORMATS, ExportFormat
from store.vocabulary import JudgeName

if TYPE_CHECKING:
    from store.records.filters import Filters


@cli.group("datasets")
def group() -> None:
    """Fill, export and check datasets of examples."""


@group.command("list")
@project_command
def list_datasets(terminal: Terminal) -> None:
    """List the datasets."""
    from store import datasets

    terminal.table(
        datasets.listing(terminal.open()), ["name", "examples", "created_at"], empty="No datasets yet."
    )


@group.command()
@click.argument("name")
@project_command
def show(terminal: Terminal, name: str) -> None:
    """List a dataset's examples, unmasked."""
    from engine.datasets import datasets

    show_examples(terminal, datasets.read(terminal.open(), name))


@group.command()
@click.argument("name")
@click.option("--accepted", is_flag=True, help="Of an issue's examples, only those that were accepted.")
@source_options
@project_command
def add(
    terminal: Terminal,
    name: str,
    accepted: bool,
    search: str | None,
    everything: bool,
    filters: "Filters | None",
) -> None:
    """Add an issue's examples, a search's matches or filtered conversations. Makes the dataset if need be."""
    from engine.datasets.datasets import add_matching
    from store import datasets

    require_source(search, filters, everything)
    if accepted and not (filters and filters.issue is not None):
        raise click.UsageError(
            "Only an issue's examples can be accepted. Add --issue, or leave out --accepted."
        )
    db, name = terminal.open(), name.strip()
    with terminal.progress() as progress:
        added = add_matching(db, name, filters, search, progress, accepted_only=accepted)
    total = len(datasets.keys(db, name))
    terminal.show(
        {"name": name, "examples": total, "added": added}, f"Added {added:,}. {name} now has {total:,}."
    )


@group.command()
@click.argument("name")
@edit_options
@project_command
def edit(terminal: Terminal, name: str, **changes: Any) -> None:
    """Change an example's assertions, or where its input ends, in this dataset only."""
    from engine.datasets import datasets

    edit_example(terminal, datasets.edit, name, **changes)


@group.command()
@click.argument("name")
@conversations_argument()
@project_command
def remove(terminal: Terminal, name: str, conversation_ids: tuple[str, ...]) -> None:
    """Take examples out of a dataset."""
    from store import datasets

    db = terminal.open()
    datasets.remove(db, name, keys_of(db, conversation_ids))
    total = len(datasets.keys(db, name))
    terminal.show({"name": name, "examples": total}, f"{name} now has {total:,}.")


@group.command()
@click.argument("name")
@yes_option("the dataset and the edits made in it")
@project_command
def delete(terminal: Terminal, name: str) -> None:
    """Delete a dataset. Its conversations stay in the project."""
    from store import datasets

    datasets.delete(terminal.open(), name)
    terminal.show({"deleted": name}, f"Deleted {name}.")


@group.command()
@click.argument("name")
@click.option(
    "--format", "export_format", type=click.Choice(list(FORMATS)), default="jsonl", help="The file's format."
)
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), required=True, help="The file to write."
)
@click.option("--no-mask", is_flag=True, help="Leave personal data and secrets in.")
@project_command
def export(terminal: Terminal, name: str, export_format: ExportFormat, out: Path, no_mask: bool) -> None:
    """Write a dataset to a file, with personal data masked."""
    from engine.datasets.exports import export_to_path

    with terminal.progress() as progress:
        count = export_to_path(terminal.open(), name, export_format, out, progress, masked=not no_mask)
    terminal.show(
        {"examples": count, "path": str(out), "masked": not no_mask},
        f"Wrote {count:,} to {out}, {'unmasked' if no_mask else 'with personal data masked'}.",
    )


@group.command()
@click.argument("name")
@paths_argument
@judge_option
@project_command
def check(terminal: Terminal, name: str, paths: tuple[Path, ...], judge: JudgeName | None) -> None:
    """Grade a new version's traces against a dataset's assertions, storing nothing.

    Exits 3 if an assertion fails, and 1 if none fails but some are unsure or have no trace.
    """
    from collections import Counter
    from dataclasses import asdict

    from engine.datasets.dataset_checks import check_dataset

    with terminal.progress() as progress:
        gradings = check_dataset(terminal.open(), name, paths, progress, judge)
    terminal.table(map(asdict, gradings), ["id", "key", "result", "graded_by", "reason"], empty="")
    counts = Counter(grading.result for grading in gradings)
    terminal.note(
        "Assertions: " + ", ".join(f"{count:,} {mark}" for mark, count in sorted(counts.items())) + "."
    )
    if counts["fail"]:
        raise click.exceptions.Exit(FOUND_EXIT)
    if counts["pass"] < len(gradings):
        raise click.ClickException("No assertion failed, but not all of them could be graded.")
