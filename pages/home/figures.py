"""Home's charts. A click on a period opens its conversations."""

from collections.abc import Callable
from math import ceil
from typing import Any

import streamlit as st
from markupsafe import Markup

from engine.text.display import shorten
from pages.widgets import charts
from pages.widgets.links import go, link, traces_url
from pages.widgets.numbers import MISSING, compact, counted, duration, percent
from pages.widgets.text import muted, show_facts, show_text
from store import trends
from store.database import Database
from store.issue_figures import PERIODS
from store.records.filters import Filters
from store.trends import Figures, Trends

MOST_TOOLS = 5
CHART_HEIGHT = 130
Series = dict[str, Any]


def show_figures(db: Database) -> None:
    found = trends.trends(db)
    overall = found.overall

    def series(
        name: str, value: Callable[[Figures], float | None], colour: str, kind: str = "scatter"
    ) -> Series:
        look = {"mode": "lines+markers", "line": {"width": 2}} if kind == "scatter" else {}
        marker = {"color": colour} | ({"size": 4} if look else {})
        values = [value(figures) for figures in found.periods.values()]
        return {"type": kind, "name": name, "x": list(found.periods), "y": values, "marker": marker, **look}

    tokens = (overall.mean_input_tokens or 0) + (overall.mean_output_tokens or 0)
    with st.grid(3, min_column_width=280):
        with _card(
            "Conversations", f"{overall.conversations:,}", f"by {found.unit}, UTC" if found.periods else ""
        ):
            _chart(
                found,
                "volume",
                [series("Conversations", lambda f: f.conversations, charts.ACCENT, "bar")],
                {},
            )
        with _card("Error rate", percent(overall.error_rate), "have a failed turn"):
            _chart(
                found,
                "errors",
                [series("With errors", lambda f: f.error_rate, charts.RED)],
                {"tickformat": ".0%"},
                error=True,
            )
        with _card(
            "Negative feedback",
            percent(overall.negative_rate),
            f"of {overall.rated:,} rated" if overall.rated else "",
        ):
            line = series("Negative", lambda f: f.negative_rate, charts.ORANGE)
            _chart(found, "feedback", [line], {"tickformat": ".0%"}, feedback="negative")
        slowest = overall.p95_latency_ms
        with _card(
            "Latency",
            duration(overall.median_latency_ms),
            f"median · p95 {duration(slowest)}" if slowest else "",
        ):
            lines = [
                series("Median", lambda f: f.median_latency_ms and f.median_latency_ms / 1000, charts.BLUE),
                series(
                    "p95",
                    lambda f: f.p95_latency_ms and f.p95_latency_ms / 1000,
                    charts.translucent(charts.BLUE, 0.4),
                ),
            ]
            _chart(found, "latency", lines, {"ticksuffix": " s", "hoverformat": ".1f"}, sort="slowest")
        with _card("Tokens", compact(tokens) if tokens else MISSING, "per conversation" if tokens else ""):
            bars = [
                series("In", lambda f: f.mean_input_tokens, charts.TEAL, "bar"),
                series("Out", lambda f: f.mean_output_tokens, charts.ACCENT, "bar"),
            ]
            _chart(found, "tokens", bars, {"tickformat": "~s", "hoverformat": ",.0f"})
        with st.container(border=True, height="stretch", gap="xsmall"):
            _show_failing_tools(db)
    if found.undated and found.periods:
        show_text(f"The charts leave out {counted(found.undated, 'conversation')} with no time.", quiet=True)


def _card(title: str, figure: str, meaning: str) -> "st.delta_generator.DeltaGenerator":
    card = st.container(border=True, height="stretch", gap="xxsmall")
    card.html(
        Markup('<div class="ts-figure">{}<div><b>{}</b> {}</div></div>').format(
            muted(title), figure, muted(meaning)
        )
    )
    return card


def _chart(found: Trends, name: str, series: list[Series], axis: dict[str, str], **params: Any) -> None:
    if not any(value is not None for one in series for value in one["y"]):
        show_text(
            "The traces do not record this." if found.periods else "The traces have no times to chart.",
            quiet=True,
        )
        return
    dates = "%b %-d, %H:%M" if found.unit == "hour" else "%b %-d"
    ticks = list(found.periods)[len(found.periods) // 6 :: ceil(len(found.periods) / 3)]
    layout = {
        "showlegend": False,
        "barmode": "stack",
        "hovermode": "x unified",
        "dragmode": False,
        "xaxis": {
            "fixedrange": True,
            "tickvals": ticks,
            "tickangle": 0,
            "tickformat": dates,
            "hoverformat": dates,
        },
        "yaxis": {"fixedrange": True, "nticks": 4, "rangemode": "tozero", **axis},
    }
    chosen = charts.show_chart(
        {"data": series, "layout": layout},
        key=f"home-{name}",
        alt=f"{name.capitalize()} by {found.unit}",
        height=CHART_HEIGHT,
        on_select="rerun",
        selection_mode="points",
    ).selection.points
    if chosen:
        start = list(found.periods)[chosen[0]["point_index"]]
        go(traces_url(Filters(since=start, until=start + PERIODS[found.unit]), **params))


def _show_failing_tools(db: Database) -> None:
    st.html(muted("Tools that fail most"))
    if not (tools := trends.failing_tools(db, MOST_TOOLS)):
        show_text("No tool has failed.", quiet=True)
        return
    show_facts(
        (
            link(shorten(one.tool, 40), traces_url(Filters(tools=[one.tool], error=True))),
            Markup("{} {}").format(
                percent(one.failed / one.results), muted(f"{one.failed:,} of {one.results:,}")
            ),
        )
        for one in tools
    )
