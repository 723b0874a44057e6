"""What the matches share, and how they differ from the rest."""

from collections.abc import Sequence

import streamlit as st
from markupsafe import Markup

from engine.search.differences import differences
from engine.search.ranking import Hit
from pages.widgets.badges import badge
from pages.widgets.links import here_url
from pages.widgets.text import muted, show_line
from store.database import Database


def show_shared_traits(db: Database, question: str, hits: Sequence[Hit], matches: list[Hit]) -> list[Hit]:
    """Returns the matches in the group that the URL names; all of them where it names none."""
    from engine.search.groups import group_matches

    groups = group_matches(db, question, matches)
    chosen = next((group for group in groups if group.name == st.query_params.get("group")), None)
    chip = Markup('<a class="ts-badge ts-{}" href="{}"><bdi>{}</bdi><b>· {:,}</b></a>')
    chips = [
        chip.format(
            "violet" if group is chosen else "gray",
            here_url(group=None if group is chosen else group.name, page=None, open=None),
            group.name,
            len(group.trajectories),
        )
        for group in groups
    ]
    contrasts = [badge(f"{one.what}: {one.matches} vs {one.rest}", "blue") for one in differences(db, hits)]
    with st.container(gap="xsmall"):
        for title, parts in (("Groups", chips), ("Against the rest", contrasts)):
            if parts:
                show_line(Markup("<small>{}</small>").format(muted(title)), *parts)
    members = set(chosen.trajectories) if chosen else None
    return matches if members is None else [hit for hit in matches if hit.trajectory in members]
