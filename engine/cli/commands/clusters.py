"""`tracesift clusters`."""

import click

from engine.cli.group import cli, judge_option, project_command
from engine.cli.terminal import Terminal
from store.errors import NotFoundError
from store.vocabulary import JudgeName


@cli.group()
def clusters() -> None:
    """See what users ask for, and where it goes badly."""


@clusters.command("list")
@click.option("--afresh", is_flag=True, help="Form the clusters again, not just place new conversations.")
@judge_option
@project_command
def list_clusters(terminal: Terminal, afresh: bool, judge: JudgeName | None) -> None:
    """Bring the clusters up to date, and list both levels, worst first."""
    from engine.clusters.health import ranked_clusters
    from engine.clusters.update import update_clusters
    from store.clusters import conversation_ids

    db = terminal.open()
    with terminal.progress() as progress:
        update_clusters(db, progress, judge, afresh=afresh)
    with db.snapshot():
        ranked, ids = ranked_clusters(db), conversation_ids(db)
    rows = [
        row.cluster.model_dump() | row.model_dump(exclude={"cluster"}) | {"traces": ids[row.cluster.id]}
        for top in ranked
        if top.cluster.parent is None
        for row in [top, *(row for row in ranked if row.cluster.parent == top.cluster.id)]
    ]
    terminal.table(
        rows, ["id", "parent", "size", "failing", "name"], empty="No conversations to cluster yet."
    )


@clusters.command()
@click.option("--cluster", type=int, metavar="ID", help="Only this cluster's conversations.")
@project_command
def flow(terminal: Terminal, cluster: int | None) -> None:
    """List the moves from tool to tool, with how many of the conversations that make each one fail."""
    from engine.clusters.flow import tool_flow
    from engine.clusters.update import update_clusters
    from store import clusters as stored

    db = terminal.open()
    with terminal.progress() as progress:
        update_clusters(db, progress)
    if cluster is not None and cluster not in [known.id for known in stored.list_clusters(db)]:
        raise NotFoundError(f"There is no cluster {cluster}.")
    rows = [
        {
            "step": m.target[0],
            "from": m.source[1],
            "to": m.target[1],
            "conversations": m.total,
            "failing": m.failing,
        }
        for m in sorted(tool_flow(db, cluster), key=lambda move: (move.target[0], -move.total))
    ]
    terminal.table(rows, ["step", "from", "to", "conversations", "failing"], empty="No conversations yet.")
