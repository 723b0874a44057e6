"""`tracesift status` and `tracesift trends`: what the app's Home page shows."""

from engine.cli.group import cli, project_command
from engine.cli.terminal import Terminal


@cli.command()
@project_command
def status(terminal: Terminal) -> None:
    """Show which issues are new, rising or back, and the next step."""
    from engine.runs.status import project_status

    now = project_status(terminal.open())
    row = {
        "conversations": now.conversations,
        "unread": now.unread,
        **{
            change: [row.issue.id for row in now.active if change in now.changes(row)]
            for change in ("new", "rising", "back")
        },
        "untriaged": [row.issue.id for row in now.untriaged],
        "next_step": now.next_step,
    }
    terminal.show(row, "\n".join(f"{name.replace('_', ' ')}: {_text(value)}" for name, value in row.items()))


def _text(value: object) -> str:
    return ", ".join(f"#{issue}" for issue in value) or "none" if isinstance(value, list) else str(value)


@cli.command()
@project_command
def trends(terminal: Terminal) -> None:
    """List volume, error rate, feedback, latency and tokens by hour, day or week."""
    from store.trends import Figures, trends

    found = trends(terminal.open())
    rows = [
        {"start": start, "unit": found.unit, **figures._asdict()} for start, figures in found.periods.items()
    ]
    terminal.table(rows, ["start", *Figures._fields], empty="No conversation has a time.")
