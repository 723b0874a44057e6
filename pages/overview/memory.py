"""What triage has taught, and what the last run held back because of it."""

import streamlit as st
from markupsafe import Markup

from engine.issues.triage import switch_preference
from engine.overview.document import Overview
from engine.overview.preferences import Preference, list_preferences
from pages.issues.activity import entry
from pages.widgets.empty import empty_state
from pages.widgets.links import issue_url, link, page_url, show_link, trajectory_url
from pages.widgets.numbers import counted
from pages.widgets.table import page_offset, show_pager
from pages.widgets.text import muted, show_line
from pages.widgets.url import bound, choice_param
from store import suppressions, trajectories
from store.database import Database

PAGE_ROWS = 25


def show_preferences(db: Database, _: Overview) -> None:
    preferences = list_preferences(db)[::-1]
    if not preferences:
        advice = (
            "Closing, merging, tagging, changing a severity and removing evidence each teach the next run."
        )
        with empty_state("No preferences yet", advice, icon="tune"):
            show_link("Go to the board", page_url("issues"), look="button")
        return
    st.caption(
        "Each applies from the next run. If you switch off a dismissal or a merge, that run reopens the issue."
    )
    held = suppressions.counts(db)
    for preference in preferences[page_offset(len(preferences), PAGE_ROWS) :][:PAGE_ROWS]:
        _show_preference(db, preference, held.get(preference.id, 0))
    show_pager(len(preferences), PAGE_ROWS)


def show_suppressed(db: Database, _: Overview) -> None:
    held = suppressions.counts(db)
    if not held:
        advice = "Findings that an “Expected” line or a preference holds back are listed here after each run."
        empty_state("The last run suppressed nothing", advice, icon="visibility_off")
        return
    rules = {preference.id: preference.rule() for preference in list_preferences(db)}
    causes = {
        f"Expected: {cause}"
        if isinstance(cause, str)
        else rules.get(cause, f"Preference {cause}, since withdrawn"): cause
        for cause in sorted(held, key=lambda cause: (-held[cause], str(cause)))
    }
    shown = choice_param("cause", list(causes))
    st.selectbox("Suppressed by", list(causes), **bound("cause", shown))
    cause = causes[shown]
    st.caption(f"Findings in {counted(held[cause], 'conversation')}.")
    found = suppressions.of_cause(db, cause, PAGE_ROWS, page_offset(held[cause], PAGE_ROWS))
    ids = trajectories.ids(db, [one.trajectory for one in found])
    st.html(
        Markup("<div>{}</div>").format(
            Markup().join(
                entry(one.reason, link(ids.get(one.trajectory), trajectory_url(one.trajectory, one.turns)))
                for one in found
            )
        )
    )
    show_pager(held[cause], PAGE_ROWS)


def _show_preference(db: Database, preference: Preference, held: int) -> None:
    key = f"preference-{preference.id}"
    st.session_state[key] = preference.on
    with st.container(horizontal=True, vertical_alignment="center", border=True, wrap=False):
        st.toggle(
            f"Preference {preference.id}",
            key=key,
            label_visibility="collapsed",
            on_change=lambda: switch_preference(db, preference.id, on=st.session_state[key]),
        )
        with st.container(gap=None):
            show_line(preference.rule() if preference.on else muted(preference.rule()))
            show_line(
                muted(link(f"Because {preference.cause}", issue_url(preference.issue.id))),
                muted(f"The last run suppressed findings in {counted(held, 'conversation')}.")
                if held
                else "",
            )
