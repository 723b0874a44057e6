"""One turn that is too long for the conversation view, a part at a time."""

from math import ceil

import streamlit as st
from markupsafe import Markup

from engine.text.transcript import speaker
from pages.widgets.links import here_url, show_link
from pages.widgets.numbers import counted
from pages.widgets.table import show_page_links
from pages.widgets.text import marked, muted, show_line
from pages.widgets.turns import arguments_text, formatted
from pages.widgets.url import int_param
from store import turn_pages
from store.database import Database

PART_CHARS = 50_000


def show_whole_turn(db: Database, trajectory: int, position: int) -> None:
    turn = turn_pages.whole(db, trajectory, position)
    if turn is None:
        return
    calls = [f"{call.name} {formatted(arguments_text(call.args))}" for call in turn.tool_calls]
    text = "\n\n".join(filter(None, [turn.thinking, formatted(turn.text), *calls]))
    find = st.query_params.get("find", "")
    parts = ceil(len(text) / PART_CHARS) or 1
    first_match = max(text.lower().find(find.lower()), 0) if find else 0
    part = min(int_param("part") or first_match // PART_CHARS + 1, parts)
    with st.container(horizontal=True, vertical_alignment="center"):
        show_link(
            "Back to the conversation", here_url(whole=None, part=None), icon="arrow_back", look="button"
        )
        show_line(f"#{position} {speaker(turn)[:120]}", muted(counted(len(text), "character")))
        st.download_button("Download", lambda: text, f"turn-{position}.txt", icon=":material/download:")
    show_page_links(f"Part {part:,} of {parts:,}", part, parts, lambda chosen: here_url(part=chosen))
    shown = marked(text[(part - 1) * PART_CHARS : part * PART_CHARS], find)
    st.container(border=True).html(Markup('<div class="ts-code ts-text">{}</div>').format(shown))
