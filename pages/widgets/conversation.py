"""A conversation to read, or a few of its turns quoted in place. Either costs the same at any length."""

from collections.abc import Callable, Mapping, Sequence
from math import ceil

import streamlit as st
from markupsafe import Markup

from pages.widgets.links import trajectory_url
from pages.widgets.numbers import counted
from pages.widgets.turns import turn_html
from store import turn_pages
from store.database import Database

PAGE_TURNS = 40
TURN_CHARS = 5_000
EXCERPT_TURN_CHARS = 700
DEEPEST_NESTING = 4


def show_conversation(db: Database, trajectory: int, turns: Sequence[int] = (), *, key: str = "") -> None:
    """The trajectory with that key, a page of turns at a time.

    The turns with the KEYS in `turns` are highlighted, and the page with the first of them opens first.
    Give `key` where one page shows the same trajectory twice.
    """
    highlighted = turn_pages.positions_of(db, {trajectory: turns})[trajectory] if turns else []
    pages = ceil(turn_pages.length(db, trajectory) / PAGE_TURNS)
    page = highlighted[0] // PAGE_TURNS + 1 if highlighted else 1
    body = st.container()
    if pages > 1:
        page = st.pagination(pages, default=page, key=f"conversation-{key}-{trajectory}")
    body.html(
        page_html(
            db, trajectory, page - 1, highlighted, lambda at: trajectory_url(trajectory, turns, position=at)
        )
    )


def page_html(
    db: Database,
    trajectory: int,
    page: int,
    highlighted: Sequence[int],
    url: Callable[[int], str],
    *,
    focus: int | None = None,
    find: str = "",
) -> Markup:
    """One page of turns, counted from 0. `highlighted`, `focus` and `url`'s argument are positions."""
    placed = turn_pages.at(db, {trajectory: range(page * PAGE_TURNS, (page + 1) * PAGE_TURNS)})
    enclosing = turn_pages.enclosing_calls(db, trajectory) if any(p.turn.agent for p in placed) else {}
    return _conversation(
        [
            turn_html(
                one,
                url=url(one.position),
                limit=TURN_CHARS,
                highlight=one.position in highlighted,
                focus=one.position == focus,
                find=find,
                depth=_depth(one.turn.parent_call_id, enclosing) if one.turn.agent else 0,
            )
            for one in placed
        ]
    )


def show_excerpt(
    db: Database, trajectory: int, turns: Sequence[int], *, before: int = 1, after: int = 0, most: int = 3
) -> None:
    """The first `most` of the turns with those KEYS, highlighted, with their neighbours.

    With no turns, the start of the conversation. For a list, `excerpts` reads them all at once.
    """
    st.html(excerpts(db, {trajectory: turns}, before=before, after=after, most=most)[trajectory])


def excerpts(
    db: Database, selection: Mapping[int, Sequence[int]], *, before: int = 1, after: int = 0, most: int = 3
) -> dict[int, Markup]:
    """What `show_excerpt` draws, for each of {trajectory key: turn keys}, as HTML for st.html."""
    highlighted = turn_pages.positions_of(db, selection)
    wanted = {
        key: [near for at in places[:most] for near in range(at - before, at + after + 1)]
        or list(range(most))
        for key, places in highlighted.items()
    }
    quoted: dict[int, list[Markup]] = {key: [] for key in selection}
    last: dict[int, int] = {}
    for one in turn_pages.at(db, wanted):
        key = one.trajectory
        if skipped := one.position - last.get(key, one.position - 1) - 1:
            quoted[key].append(_gap(counted(skipped, "turn")))
        last[key] = one.position
        quoted[key].append(
            turn_html(
                one,
                url=trajectory_url(key, selection[key], position=one.position),
                limit=EXCERPT_TURN_CHARS,
                highlight=one.position in highlighted[key],
                depth=1 if one.turn.agent else 0,
            )
        )
    for key, places in highlighted.items():
        if left_out := len(set(places) - set(wanted[key])):
            quoted[key].append(_gap(counted(left_out, "more highlighted turn")))
    return {key: _conversation(turns) for key, turns in quoted.items()}


def _conversation(turns: Sequence[Markup]) -> Markup:
    return Markup('<div class="ts-conversation">{}</div>').format(Markup().join(turns) or _gap("No turns"))


def _gap(text: str) -> Markup:
    return Markup('<div class="ts-gap">{}</div>').format(text)


def _depth(call: str | None, enclosing: Mapping[str, str]) -> int:
    depth = 1
    while call and call in enclosing and depth < DEEPEST_NESTING:
        call, depth = enclosing[call], depth + 1
    return depth
