"""Clusters: what users ask for, and where it goes badly."""

from collections.abc import Mapping

import streamlit as st

from engine.clusters.flow import END, START, departures, tool_flow
from engine.clusters.health import ranked_clusters, standing_issues
from engine.clusters.update import is_stale, update_clusters
from engine.runtime.jobs import find_job, start_job
from pages.clusters import figures
from pages.clusters.ranking import show_ranking
from pages.widgets.charts import show_chart
from pages.widgets.empty import needs_traces
from pages.widgets.jobs import is_running, show_job
from pages.widgets.links import go, here_url, link, page_url, show_link, traces_url
from pages.widgets.numbers import counted, percent
from pages.widgets.selection import selection_actions
from pages.widgets.session import current_db
from pages.widgets.text import literal, muted, page_header, show_line
from pages.widgets.trace_table import trace_table
from pages.widgets.url import bound, choice_param, int_param
from store import cluster_figures, settings, trajectories
from store.database import Database
from store.records.cluster import ClusterHealth
from store.records.filters import Filters
from store.records.issue import Issue

JOB = "clusters"
VIEWS = {"map": "Map", "treemap": "Treemap", "flow": "Tool flow"}
MAP_POINTS = 2_500
CHART_HEIGHT = 500


def show() -> None:
    db = current_db()
    buttons = page_header("Clusters", "What users ask for, and where it goes badly.")
    if needs_traces(db):
        return
    with buttons:
        _keep_up_to_date(db)
    show_job(db, JOB)
    health = {row.cluster.id: row for row in ranked_clusters(db)}
    if not health:
        return
    issues, chosen = standing_issues(db), health.get(int_param("cluster") or 0)
    if chosen:
        _show_trail(chosen, health)
    if picked := _show_view(db, health, issues, chosen):
        _show_conversations(db, Filters(keys=picked), "Selected on the map")
    family = chosen and (chosen.cluster.parent or chosen.cluster.id)
    listed = [row for row in health.values() if row.cluster.parent == family]
    if len(listed) > 1 or not chosen:
        show_ranking(listed, issues, chosen.cluster.id if chosen else None)
        st.caption("A conversation is failing if it has a tool error, bad feedback or an issue.")
    if chosen and not picked:
        _show_conversations(db, Filters(cluster=chosen.cluster.id), chosen.cluster.name)


def _keep_up_to_date(db: Database) -> None:
    """Opening the page places new conversations, locally. Only a click asks Claude for names."""
    job = find_job(db, JOB)
    running = is_running(db, JOB)
    if settings.load(db).judge == "claude":
        cost = "Sends a few requests of each cluster to Claude, in one call per first-level cluster."
        if st.button("Name with Claude", icon=":material/auto_awesome:", disabled=running, help=cost):
            start_job(db, JOB, lambda progress: update_clusters(db, progress, "claude"))
    if st.button("Cluster afresh", icon=":material/refresh:", disabled=running):
        start_job(db, JOB, lambda progress: update_clusters(db, progress, "local", afresh=True))
    elif not running and not (job and job.error) and is_stale(db):
        start_job(db, JOB, lambda progress: update_clusters(db, progress, "local"))


def _show_trail(chosen: ClusterHealth, health: Mapping[int, ClusterHealth]) -> None:
    trail: list[object] = [link("All clusters", here_url(cluster=None, page=None)), muted("›")]
    if parent := health.get(chosen.cluster.parent or 0):
        trail += [link(parent.cluster.name, here_url(cluster=parent.cluster.id, page=None)), muted("›")]
    figures_text = f"{counted(chosen.size, 'conversation')}, {percent(chosen.failing / chosen.size)} failing"
    show_line(*trail, chosen.cluster.name, muted(figures_text))


def _show_view(
    db: Database,
    health: Mapping[int, ClusterHealth],
    issues: Mapping[int, Issue],
    chosen: ClusterHealth | None,
) -> list[int]:
    """Returns the conversations that are selected on the map."""
    view, colouring = choice_param("view", list(VIEWS)), choice_param("colour", list(figures.COLOURINGS))
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        st.segmented_control(
            "View",
            VIEWS,
            required=True,
            format_func=VIEWS.__getitem__,
            label_visibility="collapsed",
            **bound("view", view),
        )
        if view != "flow":
            st.segmented_control(
                "Colour by",
                figures.COLOURINGS,
                required=True,
                format_func=figures.COLOURINGS.__getitem__,
                label_visibility="collapsed",
                **bound("colour", colouring),
            )
    cluster = chosen.cluster.id if chosen else None
    with st.container(border=True):
        if view == "map":
            return _show_map(db, health, issues, cluster, colouring)
        if view == "treemap":
            _show_treemap(health, issues, cluster, colouring)
        else:
            _show_flow(db, cluster)
    return []


def _show_map(
    db: Database,
    health: Mapping[int, ClusterHealth],
    issues: Mapping[int, Issue],
    cluster: int | None,
    colouring: figures.Colouring,
) -> list[int]:
    points = cluster_figures.points(db, list(issues), cluster, MAP_POINTS)
    # The clusters may have been formed again since `health` was read.
    known = [point for point in points if point.cluster in health and point.subcluster in health]
    event = show_chart(
        figures.cluster_map(known, health, issues, colouring, bool(cluster)),
        key=f"cluster-map-{cluster}-{colouring}",
        alt="A map of conversations, on which like requests lie together",
        height=CHART_HEIGHT,
        toolbar=True,
        on_select="rerun",
    )
    sampled = f" The map shows a sample of {MAP_POINTS:,}." if len(points) == MAP_POINTS else ""
    st.caption(f"Each dot is a conversation. Click one, or draw round several.{sampled}")
    return [int(point["customdata"][0]) for point in event.selection.points]


def _show_treemap(
    health: Mapping[int, ClusterHealth],
    issues: Mapping[int, Issue],
    cluster: int | None,
    colouring: figures.Colouring,
) -> None:
    event = show_chart(
        figures.treemap(list(health.values()), issues, colouring),
        key=f"cluster-treemap-{cluster}",
        alt="Clusters and their subclusters, sized by their number of conversations",
        height=CHART_HEIGHT,
        on_select="rerun",
    )
    st.caption("Click a cluster to list its conversations.")
    for point in event.selection.points:
        if str(point.get("id")).isdecimal() and int(point["id"]) != cluster:
            go(page_url("clusters", view="treemap", colour=colouring, cluster=point["id"]))


def _show_flow(db: Database, cluster: int | None) -> None:
    moves = tool_flow(db, cluster)
    if all(move.target[1] == END for move in moves):
        st.caption("These conversations call no tools.")
        return
    alt = "The first tools that conversations call, in order, with failing conversations in red"
    show_chart(figures.flow_chart(moves), key="tool-flow", alt=alt, height=CHART_HEIGHT)
    st.caption(f"{alt}.")
    for move, usual in departures(moves)[:3]:
        place = "At the start" if move.source[1] == START else f"After {move.source[1]}"
        st.markdown(
            literal(
                f"{place}, {percent(move.rate)} of the {move.total:,} that go on to “{move.target[1]}” fail, "
                f"against {percent(usual.rate)} on the usual path, “{usual.target[1]}”."
            )
        )


def _show_conversations(db: Database, filters: Filters, title: str) -> None:
    total = trajectories.count(db, filters)
    st.subheader(literal(title), anchor=False)
    bar = st.container(horizontal=True, vertical_alignment="center")
    ticked = trace_table(
        db, filters, key="cluster-conversations", total=total, page_size=20, order="most errors"
    )
    with bar:
        st.caption(
            f"{len(ticked)} ticked" if ticked else f"All {counted(total, 'conversation')}", width="stretch"
        )
        if filters.cluster:
            show_link("Open in Traces", traces_url(filters))
        selection_actions(
            db,
            lambda: dict.fromkeys(ticked or trajectories.keys(db, filters), ()),
            "cluster",
            "cluster-actions",
        )
