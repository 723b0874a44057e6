"""A conversation's skeleton as a chart: each turn's latency above its size. A click goes to the turn."""

from math import ceil
from typing import Any

import streamlit as st

from engine.text.transcript import SPEAKERS
from pages.widgets import charts
from pages.widgets.numbers import counted, duration
from pages.widgets.text import chart_text
from pages.widgets.url import set_params
from store import turn_pages
from store.database import Database
from store.turn_pages import Stretch

MOST_BARS = 150
COLOURS = {
    "User": charts.BLUE,
    "Agent": charts.ACCENT,
    "Tool": charts.TEAL,
    "System": charts.GRAY,
    "Error": charts.RED,
}


def show_timeline(db: Database, trajectory: int, turn_count: int) -> None:
    if not turn_count:
        return
    turns_per_bar = ceil(turn_count / MOST_BARS)
    stretches = turn_pages.skeleton(db, trajectory, turns_per_bar)
    timed = any(stretch.latency_ms for stretch in stretches)
    kinds = ["Error" if stretch.failed else SPEAKERS[stretch.role] for stretch in stretches]
    # One series a row, so that pointing anywhere above a bar picks that turn and no neighbour.
    shared = {
        "type": "bar",
        "x": [stretch.first for stretch in stretches],
        "marker": {"color": [COLOURS[kind] for kind in kinds]},
        "hovertext": [_tooltip(stretch) for stretch in stretches],
        "hoverinfo": "text",
        "showlegend": False,
    }
    bars = [shared | {"y": [stretch.chars for stretch in stretches]}]
    if timed:
        bars.append(
            shared | {"y": [(stretch.latency_ms or 0) / 1000 for stretch in stretches], "yaxis": "y2"}
        )
    legend = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": kind,
            "x": [None],
            "y": [None],
            "marker": {"color": colour, "size": 9},
        }
        for kind, colour in COLOURS.items()
        if kind in kinds
    ]
    axis = {"fixedrange": True, "nticks": 3, "title": {"font": {"size": 12}}}
    layout: dict[str, Any] = {
        "showlegend": True,
        "legend": {"itemclick": False, "itemdoubleclick": False},
        "hovermode": "x",
        "dragmode": False,
        "xaxis": {"fixedrange": True, "tickprefix": "#", "tickformat": "d", "dtick": ceil(turn_count / 12)},
        "yaxis": axis | {"domain": [0, 0.44 if timed else 1], "title": {"text": "Size"}, "tickformat": "~s"},
    }
    if timed:
        layout["yaxis2"] = axis | {"domain": [0.56, 1], "title": {"text": "Latency"}, "ticksuffix": " s"}
    key = f"timeline-{trajectory}"

    def go_to_turn() -> None:
        if points := st.session_state[key].selection.points:
            set_params(turn=int(points[0]["x"]))

    charts.show_chart(
        {"data": bars + legend, "layout": layout},
        key=key,
        alt="Latency and size in characters of each turn",
        height=180 if timed else 120,
        on_select=go_to_turn,
        selection_mode="points",
    )


def _tooltip(stretch: Stretch) -> str:
    if stretch.first == stretch.last:
        title = f"#{stretch.first} {chart_text(stretch.tool_name or SPEAKERS[stretch.role], 60)}"
    else:
        title = f"#{stretch.first} to #{stretch.last}"
    latency = f" · {duration(stretch.latency_ms)}" if stretch.latency_ms is not None else ""
    return f"<b>{title}</b><br>{counted(stretch.chars, 'character')}{latency}"
