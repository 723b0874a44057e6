"""The map, the treemap and the flow chart, as plotly figures."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from statistics import median
from typing import Any, Literal

from plotly.colors import sample_colorscale

from engine.clusters.flow import END, Move
from pages.widgets import charts
from pages.widgets.numbers import counted, percent
from pages.widgets.text import chart_text
from store.filters import NEGATIVE_BELOW
from store.records.cluster import ClusterHealth, Point
from store.records.issue import Issue

Colouring = Literal["cluster", "failure", "feedback", "issue"]
Figure = dict[str, Any]

COLOURINGS: dict[Colouring, str] = {
    "cluster": "Cluster",
    "failure": "Failure rate",
    "feedback": "Feedback",
    "issue": "Issue",
}
FAINT = charts.translucent(charts.GRAY, 0.3)
PALETTE = [colour for colour in charts.CATEGORICAL if colour != charts.GRAY]
TOOLBAR = {"bgcolor": charts.CLEAR, "color": charts.GRAY, "activecolor": charts.ACCENT, "remove": ["toImage"]}
HIDDEN_AXIS = {"visible": False, "automargin": False}


def cluster_map(
    points: Sequence[Point],
    health: Mapping[int, ClusterHealth],
    issues: Mapping[int, Issue],
    colouring: Colouring,
    zoomed: bool,
) -> Figure:
    """Zoomed into one cluster, it is the subclusters that are labelled and coloured."""
    areas: dict[int, list[Point]] = defaultdict(list)
    for point in points:
        areas[point.subcluster if zoomed else point.cluster].append(point)
    if colouring == "cluster":
        traces = [_dots(areas[area], health, "", _colour(index)) for index, area in enumerate(sorted(areas))]
    elif colouring == "failure":
        rates = [_failure_rate(health[point.subcluster]) for point in points]
        traces = [_dots(points, health, "", rates, **_scale("Failing", max(rates, default=0)))]
    else:
        groups = _by_feedback(points) if colouring == "feedback" else _by_issue(points, issues)
        traces = [_dots(group, health, name, colour) for name, colour, group in groups if group]
    labels = [
        {
            "x": median(point.x for point in inside),
            "y": sorted(point.y for point in inside)[len(inside) * 9 // 10],
            "yshift": 20,
            "text": f"<b>{chart_text(health[area].cluster.name, 32)}</b>",
            "showarrow": False,
        }
        for area, inside in areas.items()
    ]
    layout = {"xaxis": HIDDEN_AXIS, "yaxis": HIDDEN_AXIS, "annotations": labels, "dragmode": "lasso"}
    return {"data": traces, "layout": layout | {"modebar": TOOLBAR}}


def treemap(rows: Sequence[ClusterHealth], issues: Mapping[int, Issue], colouring: Colouring) -> Figure:
    marker: dict[str, Any]
    legend: list[Figure] = []
    if colouring == "cluster":
        tops = sorted(row.cluster.id for row in rows if row.cluster.parent is None)
        marker = {"colors": [_colour(tops.index(row.cluster.parent or row.cluster.id)) for row in rows]}
    else:
        title, rates = {
            "failure": ("Failing", [_failure_rate(row) for row in rows]),
            "feedback": ("Rated bad", [row.negative / max(row.rated, 1) for row in rows]),
            "issue": ("In an issue", [row.with_issues / row.size for row in rows]),
        }[colouring]
        scale = _scale(title, max(rates))
        marker = {"colors": sample_colorscale(charts.GOOD_TO_BAD, [rate / scale["cmax"] for rate in rates])}
        # Given numbers, a treemap paints its root dark, so an empty scatter carries the colour bar.
        legend = [{"type": "scatter", "x": [None], "y": [None], "mode": "markers", "marker": scale}]
    trace = {
        "type": "treemap",
        "ids": [str(row.cluster.id) for row in rows],
        "parents": [str(row.cluster.parent or "") for row in rows],
        "labels": [chart_text(row.cluster.name, 40, 14 if row.cluster.parent else None) for row in rows],
        "values": [row.size for row in rows],
        "branchvalues": "total",
        "hovertext": [_summary(row, issues) for row in rows],
        "hoverinfo": "text",
        "textinfo": "label+value",
        "textfont": {"color": "#16171c"},
        "marker": marker | {"cornerradius": 4, "line": {"color": "rgba(255,255,255,0.55)", "width": 1}},
        "root": {"color": charts.CLEAR},
    }
    layout = {"xaxis": HIDDEN_AXIS, "yaxis": HIDDEN_AXIS, "uniformtext": {"minsize": 11, "mode": "hide"}}
    return {"data": [trace, *legend], "layout": layout | {"showlegend": False}}


def flow_chart(moves: Sequence[Move]) -> Figure:
    nodes = sorted({node for move in moves for node in (move.source, move.target)})
    bands = [
        (move, count, colour)
        for move in moves
        for count, colour in (
            (move.total - move.failing, FAINT),
            (move.failing, charts.translucent(charts.RED, 0.55)),
        )
        if count
    ]
    trace = {
        "type": "sankey",
        "valueformat": ",d",
        "textfont": {"shadow": "none", "size": 12},
        "node": {
            "label": [chart_text(tool, 32) for _, tool in nodes],
            "color": [charts.GRAY if tool == END else charts.ACCENT for _, tool in nodes],
            "line": {"width": 0},
            "thickness": 12,
            "align": "left",
            "hovertemplate": "%{label}: %{value} conversations<extra></extra>",
        },
        "link": {
            "source": [nodes.index(move.source) for move, _, _ in bands],
            "target": [nodes.index(move.target) for move, _, _ in bands],
            "value": [count for _, count, _ in bands],
            "color": [colour for _, _, colour in bands],
            "customdata": [f"{move.failing:,} of {move.total:,} fail" for move, _, _ in bands],
            "hovertemplate": "%{source.label} → %{target.label}<br>%{customdata}<extra></extra>",
        },
    }
    return {"data": [trace], "layout": {"margin": {"l": 4, "r": 4, "t": 12, "b": 16}}}


def _dots(
    points: Sequence[Point], health: Mapping[int, ClusterHealth], name: str, colour: Any, **marker: Any
) -> Figure:
    headings = {area: chart_text(row.cluster.name) for area, row in health.items()}
    return {
        "type": "scatter",
        "mode": "markers",
        "name": chart_text(name, 44),
        "showlegend": bool(name),
        "x": [round(point.x, 4) for point in points],
        "y": [round(point.y, 4) for point in points],
        "customdata": [[point.trajectory] for point in points],
        "hovertext": [f"<b>{headings[p.subcluster]}</b><br>{chart_text(p.request, 80)}" for p in points],
        "hoverinfo": "text",
        "marker": {"color": colour, "size": 8, "opacity": 0.75, **marker},
    }


def _by_feedback(points: Sequence[Point]) -> list[tuple[str, str, list[Point]]]:
    rated = [(point, point.rating) for point in points if point.rating is not None]
    return [
        ("No feedback", FAINT, [point for point in points if point.rating is None]),
        ("Good or neutral", charts.GREEN, [point for point, rating in rated if rating >= NEGATIVE_BELOW]),
        ("Bad", charts.RED, [point for point, rating in rated if rating < NEGATIVE_BELOW]),
    ]


def _by_issue(points: Sequence[Point], issues: Mapping[int, Issue]) -> list[tuple[str, str, list[Point]]]:
    shown = [issue for issue, _ in Counter(p.issue for p in points if p.issue).most_common(len(PALETTE))]
    return [
        ("No issue", FAINT, [point for point in points if not point.issue]),
        *(
            (f"#{issue} {issues[issue].name}", _colour(index), [p for p in points if p.issue == issue])
            for index, issue in enumerate(shown)
        ),
        (
            "Other issues",
            charts.GRAY,
            [point for point in points if point.issue and point.issue not in shown],
        ),
    ]


def _summary(row: ClusterHealth, issues: Mapping[int, Issue]) -> str:
    lines = [
        f"<b>{chart_text(row.cluster.name)}</b>",
        f"{counted(row.size, 'conversation')}, {percent(_failure_rate(row))} failing",
        f"{row.negative:,} of {row.rated:,} rated bad" if row.rated else "",
        chart_text(f"Mostly #{row.top_issue} {issues[row.top_issue].name}", 80)
        if row.top_issue and row.top_issue in issues
        else "",
    ]
    return "<br>".join(filter(None, lines))


def _failure_rate(row: ClusterHealth) -> float:
    return row.failing / row.size


def _colour(index: int) -> str:
    return PALETTE[index % len(PALETTE)]


def _scale(title: str, highest: float) -> dict[str, Any]:
    bar = {"title": {"text": title}, "tickformat": ".0%", "thickness": 10, "len": 0.6, "outlinewidth": 0}
    return {
        "colorscale": charts.GOOD_TO_BAD,
        "cmin": 0,
        "cmax": max(highest, 0.25),
        "colorbar": bar,
        "showscale": True,
    }
