"""A list in the app's look: cells hold text, badges or links; a row can open a view and be ticked."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from math import ceil
from pathlib import Path
from typing import Literal, NamedTuple

import orjson
import streamlit as st
from markupsafe import Markup

from pages.widgets.links import here_url
from pages.widgets.text import icon, muted
from pages.widgets.url import int_param

_component = st.components.v2.component(
    "table",
    html='<div class="ts-table"></div>',
    js=Path(__file__).with_suffix(".js").read_text(encoding="utf-8"),
    isolate_styles=False,
)


class Column(NamedTuple):
    """The `main` column takes the spare width, is cut short with an ellipsis, and holds the row's link."""

    title: str
    kind: Literal["main", "text", "number"] = "text"


class Row(NamedTuple):
    """Cells are escaped unless they are Markup. `id` is what a tick returns; `current` highlights the row."""

    cells: Sequence[object]
    url: str = ""
    id: int = 0
    current: bool = False


def show_table(
    columns: Sequence[Column], rows: Sequence[Row], *, key: str, selectable: bool = False
) -> list[int]:
    """Returns the ids of the ticked rows. Shift-click ticks a range; `clear_selection(key)` unticks all."""
    state_key = f"table-{key}-{st.session_state.get(f'table-round-{key}', 0)}"
    ticked = st.session_state.get(state_key, {}).get("selected") or []
    head = Markup().join(Markup('<th class="ts-{}-cell">{}</th>').format(c.kind, c.title) for c in columns)
    html = Markup("<table><thead><tr>{}{}</tr></thead><tbody>{}</tbody></table>").format(
        _tick("th", "Select all", "") if selectable else "",
        head,
        Markup().join(_row(columns, row, selectable) for row in rows),
    )
    data = orjson.dumps(
        {"html": str(html), "selected": ticked}
    )  # anything but bytes makes Streamlit load pandas
    _component(key=state_key, data=data, on_selected_change=lambda: None)
    return [row.id for row in rows if str(row.id) in ticked]


def clear_selection(key: str) -> None:
    st.session_state[f"table-round-{key}"] = st.session_state.get(f"table-round-{key}", 0) + 1


def page_offset(total: int, size: int, name: str = "page") -> int:
    """Where the page that the URL names starts. Draw the rows from there, then `show_pager`."""
    return (min(int_param(name) or 1, ceil(total / size) or 1) - 1) * size


def show_pager(total: int, size: int, name: str = "page") -> None:
    offset = page_offset(total, size, name)
    caption = f"{offset + 1:,}–{min(offset + size, total):,} of {total:,}"
    show_page_links(caption, offset // size + 1, ceil(total / size), lambda page: here_url(**{name: page}))


def show_page_links(caption: str, current: int, pages: int, url: Callable[[int], str]) -> None:
    """Links to the first, last and nearby pages, counted from 1. Nothing where there is only one."""
    if pages < 2:
        return
    anchor = Markup('<a href="{}" aria-label="{}" aria-current="{}">{}</a>')
    shown = sorted({1, pages, *range(max(1, current - 2), min(pages, current + 2) + 1)})
    links = []
    for before, page in pairwise([0, *shown]):
        if page - before > 1:
            links.append(muted("…"))
        links.append(
            anchor.format(url(page), f"Page {page}", "page" if page == current else "false", f"{page:,}")
        )
    if current > 1:
        links.insert(0, anchor.format(url(current - 1), "Previous page", "false", icon("chevron_left")))
    if current < pages:
        links.append(anchor.format(url(current + 1), "Next page", "false", icon("chevron_right")))
    st.html(
        Markup('<nav class="ts-pager" aria-label="Pagination">{}{}</nav>').format(
            muted(caption), Markup().join(links)
        )
    )


def _row(columns: Sequence[Column], row: Row, selectable: bool) -> Markup:
    cells = [_tick("td", "Select row", row.id)] if selectable else []
    for column, cell in zip(columns, row.cells, strict=True):
        content = Markup("<bdi>{}</bdi>").format("" if cell is None else cell)
        if column.kind == "main" and row.url:
            content = Markup('<a class="ts-row-link" href="{}">{}</a>').format(row.url, content)
        cells.append(Markup('<td class="ts-{}-cell">{}</td>').format(column.kind, content))
    return Markup('<tr aria-current="{}">{}</tr>').format(str(row.current).lower(), Markup().join(cells))


def _tick(tag: str, label: str, value: object) -> Markup:
    cell = Markup(
        '<{0} class="ts-tick-cell"><label><input type="checkbox" aria-label="{1}" value="{2}"></label></{0}>'
    )
    return cell.format(tag, label, value)
