"""The table that ranks clusters by how badly they go."""

from collections.abc import Mapping, Sequence

from engine.text.display import shorten
from pages.widgets.badges import Colour, badge
from pages.widgets.links import here_url, issue_url, link
from pages.widgets.numbers import MISSING, percent
from pages.widgets.table import Column, Row, show_table
from store.records.cluster import ClusterHealth
from store.records.issue import Issue

COLUMNS = (
    Column("Cluster, worst first", "main"),
    Column("Most frequent issue"),
    Column("Failing", "number"),
    Column("Tool errors", "number"),
    Column("Rated bad", "number"),
    Column("Conversations", "number"),
)


def show_ranking(rows: Sequence[ClusterHealth], issues: Mapping[int, Issue], current: int | None) -> None:
    show_table(
        COLUMNS,
        [
            Row(
                _cells(row, issues),
                here_url(cluster=row.cluster.id, page=None),
                current=row.cluster.id == current,
            )
            for row in rows
        ],
        key="clusters",
    )


def _cells(row: ClusterHealth, issues: Mapping[int, Issue]) -> list[object]:
    rate = row.failing / row.size
    colour: Colour = "red" if rate >= 0.3 else "orange" if rate >= 0.15 else "gray"
    issue = issues.get(row.top_issue or 0)
    return [
        row.cluster.name,
        link(shorten(f"#{issue.id} {issue.name}", 60), issue_url(issue.id)) if issue else "",
        badge(percent(rate), colour),
        percent(row.with_errors / row.size),
        f"{row.negative:,} of {row.rated:,}" if row.rated else MISSING,
        f"{row.size:,}",
    ]
