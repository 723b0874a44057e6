"""`tracesift projects` and `tracesift settings`."""

import click

from engine.cli.group import cli, project_command
from engine.cli.terminal import Terminal


@cli.group()
def projects() -> None:
    """List, create and delete projects."""


@projects.command("list")
@project_command
def list_projects(terminal: Terminal) -> None:
    """List the projects under TRACESIFT_HOME."""
    from engine.runtime.projects import project_names, project_path

    rows = [{"name": name, "path": str(project_path(name))} for name in project_names()]
    terminal.table(rows, ["name", "path"], empty="No projects yet.")


@projects.command()
@click.argument("name")
@project_command
def create(terminal: Terminal, name: str) -> None:
    """Make an empty project. `import --project NAME` makes one too."""
    from engine.runtime.projects import open_project

    terminal.show({"name": name}, f"The project is at {open_project(name, create=True).path}.")


@projects.command()
@click.argument("name")
@click.option("--yes", is_flag=True, help="Confirm that all its data is to be deleted.")
@project_command
def delete(terminal: Terminal, name: str, yes: bool) -> None:
    """Delete a project and everything in it."""
    from engine.runtime.projects import delete_project

    if not yes:
        raise click.UsageError(f"This deletes everything in {name!r} for good. Add --yes to go ahead.")
    delete_project(name)
    terminal.show({"deleted": name}, f"Deleted {name}.")


@cli.group("settings")
def settings_group() -> None:
    """Show and change a project's settings."""


@settings_group.command()
@project_command
def show(terminal: Terminal) -> None:
    """Show every setting."""
    from store import settings

    values = settings.load(terminal.open()).model_dump()
    terminal.show(values, "\n".join(f"{name} = {value}" for name, value in values.items()))


@settings_group.command("set")
@click.argument("name")
@click.argument("value")
@project_command
def set_setting(terminal: Terminal, name: str, value: str) -> None:
    """Change one setting."""
    from store import settings

    name = name.replace("-", "_")
    if name not in settings.Settings.model_fields:
        raise click.UsageError(
            f"No setting {name!r}. There are: {', '.join(settings.Settings.model_fields)}."
        )
    if name.startswith("repository"):  # it drops credentials, and checks that the repository can be read
        raise click.UsageError("Set the repository with `tracesift repository connect`.")
    values = settings.update(terminal.open(), **{name: value}).model_dump()
    terminal.show(values, f"{name} = {values[name]}")
