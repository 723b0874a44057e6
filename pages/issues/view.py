"""The board's filters and order, which live in the URL and carry over to the issue page."""

from collections.abc import Sequence

import streamlit as st
from markupsafe import Markup

from engine.issues.activity import standing
from engine.issues.listing import ORDERS, arrange
from engine.text.display import label
from pages.widgets.badges import STATUS_COLOURS, badge
from pages.widgets.controls import switch
from pages.widgets.url import bound, choice_param
from store.records.issue import BoardRow, Issue
from store.vocabulary import CATEGORIES, SEVERITIES, STATUSES

STATUS_VIEWS: dict[str, Sequence[str]] = {
    "active": ("open", "fixing"),
    **{status: (status,) for status in STATUSES},
    "all": STATUSES,
}
ORDER_NAMES = {
    "severity": "Most severe",
    "count": "Most frequent",
    "last-seen": "Last seen",
    "newest": "Newest",
}


def shown_statuses() -> Sequence[str]:
    return STATUS_VIEWS[choice_param("status", list(STATUS_VIEWS))]


def in_order(rows: Sequence[BoardRow]) -> list[BoardRow]:
    return arrange(rows, choice_param("sort", list(ORDERS)))


def in_view(rows: Sequence[BoardRow]) -> list[BoardRow]:
    return arrange(
        rows,
        choice_param("sort", list(ORDERS)),
        statuses=shown_statuses(),
        severities=_chosen("severity", SEVERITIES),
        categories=_chosen("category", CATEGORIES),
        tags=st.query_params.get_all("tag"),
        words=st.query_params.get("q", ""),
    )


def show_filters(rows: Sequence[BoardRow]) -> None:
    categories = sorted({*(row.issue.category for row in rows), *_chosen("category", CATEGORIES)})
    tags = sorted({*known_tags(rows), *st.query_params.get_all("tag")})
    with st.container(horizontal=True, vertical_alignment="center"):
        show_tabs("status", list(STATUS_VIEWS))
        words = bound("q", st.query_params.get("q", ""))
        st.text_input(
            "Find by name",
            placeholder="Find",
            icon=":material/search:",
            label_visibility="collapsed",
            **words,
        )
        for name, choices in (("severity", SEVERITIES[::-1]), ("category", categories), ("tag", tags)):
            st.multiselect(
                label(name),
                choices,
                format_func=str if name == "tag" else label,
                placeholder=label(name),
                label_visibility="collapsed",
                **bound(name, _chosen(name, choices)),
            )
        order = bound("sort", choice_param("sort", list(ORDERS)))
        st.selectbox(
            "Sort",
            list(ORDERS),
            format_func=ORDER_NAMES.__getitem__,
            label_visibility="collapsed",
            width=150,
            **order,
        )


def show_tabs(name: str, choices: Sequence[str]) -> str:
    """Returns the chosen one, which the URL holds under that name."""
    return switch(name, {choice: label(choice) for choice in choices})


def known_tags(rows: Sequence[BoardRow]) -> list[str]:
    return sorted({tag for row in rows for tag in row.issue.tags})


def standing_badge(issue: Issue) -> Markup:
    return badge(standing(issue), STATUS_COLOURS[issue.status])


def news_badges(row: BoardRow) -> Markup:
    active = row.issue.status != "closed"
    news = [
        badge("Back", "red", "replay") if row.returned else "",
        badge("Rising", "orange", "trending_up") if row.rising and active else "",
    ]
    return Markup(" ").join(filter(None, news))


def _chosen(name: str, choices: Sequence[str]) -> list[str]:
    return [value for value in dict.fromkeys(st.query_params.get_all(name)) if value in choices]
