"""Addresses of views. Each keeps the project, and following one does not reload the app.

Make an address with a `*_url` function; then `link` it in HTML, `show_link` it, or `go` there from a button.
"""

from collections.abc import Iterable
from typing import Any, Literal, NoReturn
from urllib.parse import parse_qs, urlencode, urlsplit

import streamlit as st
from markupsafe import Markup

from pages.frame.screens import streamlit_page
from pages.widgets.session import current_project
from pages.widgets.text import icon as icon_html
from pages.widgets.url import as_query, current_query
from store.records.filters import Filters


def page_url(path: str = "", **params: Any) -> str:
    """Such as page_url("search", q="refunds"). Home's path is empty."""
    return f"/{path}?{urlencode(as_query({'project': current_project(), **params}), doseq=True)}"


def here_url(**changes: Any) -> str:
    """This view with some parameters changed. None removes one."""
    return f"?{urlencode(as_query(current_query() | changes), doseq=True)}"


def trajectory_url(key: int, turns: Iterable[int] = (), *, position: int | None = None) -> str:
    """The viewer, with the turns of those KEYS highlighted, opened at the first of them or at `position`."""
    return page_url("traces", trace=key, mark=list(turns)[:50], turn=position)


def issue_url(issue_id: int) -> str:
    return page_url("issues", id=issue_id)


def traces_url(filters: Filters | None = None, **params: Any) -> str:
    """The trace list, such as traces_url(Filters(issue=3))."""
    values = filters.model_dump(exclude_defaults=True) if filters else {}
    values["metadata"] = [f"{name}={value}" for name, value in values.get("metadata", {}).items()]
    return page_url("traces", **values | params)


def link(label: object, url: str) -> Markup:
    """A link for `show_line`, a table cell or st.html. The label is escaped unless it is Markup."""
    return Markup('<a href="{}" dir="auto">{}</a>').format(url, label)


def show_link(
    label: str, url: str, *, icon: str = "", look: Literal["link", "button", "primary"] = "link"
) -> None:
    """A link by itself. `icon` is a Material Symbol's bare name, such as "arrow_back"."""
    anchor = Markup('<a class="ts-action ts-{}" href="{}">{}<span dir="auto">{}</span></a>')
    st.html(anchor.format(look, url, icon_html(icon) if icon else "", label), width="content")


def go(url: str) -> NoReturn:
    """Leave for an address made by `page_url` or its like. Call it in a page's body, not in a callback."""
    parts = urlsplit(url)
    st.switch_page(streamlit_page(parts.path.strip("/")), query_params=parse_qs(parts.query))
