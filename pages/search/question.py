"""The question, the judge and the filters, all kept in the URL."""

import streamlit as st

from engine.models.hosted.keys import SERVICE_NAMES
from engine.search.search import MAX_QUESTION_CHARS, new_search
from pages.widgets.filters import filter_bar
from pages.widgets.url import bound, choice_param, int_param, set_params
from store import settings
from store.database import Database
from store.records.search import Search
from store.vocabulary import JUDGE_NAMES, JudgeName

JUDGE_LABELS = {"local": "Local judge", **SERVICE_NAMES}
FRESH_VIEW = dict.fromkeys(["depth", "show", "group", "open", "page"])


def ask(db: Database) -> tuple[JudgeName, Search | None]:
    """The judge that is chosen, and the search, if there is a question."""
    question = st.query_params.get("q", "").strip()
    judge = choice_param("judge", [settings.load(db).judge, *JUDGE_NAMES])
    quick = st.query_params.get("quick") == "true"
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.form("question", border=False), st.container(horizontal=True, vertical_alignment="center"):
            box = f"question-{question}"  # a new key, so that the box follows the URL
            st.text_input(
                "Describe a behaviour",
                question[:MAX_QUESTION_CHARS],
                key=box,
                placeholder="Describe a behaviour, such as: the agent promised a call back",
                icon=":material/manage_search:",
                label_visibility="collapsed",
            )
            st.form_submit_button(
                "Search", type="primary", on_click=lambda: set_params(q=st.session_state[box], **FRESH_VIEW)
            )
        st.selectbox(
            "Judge",
            JUDGE_NAMES,
            format_func=JUDGE_LABELS.__getitem__,
            label_visibility="collapsed",
            width=150,
            **bound("judge", judge, lambda chosen: {"judge": chosen, **FRESH_VIEW}),
        )
        if judge != "local":
            st.toggle(
                "Quick",
                help="Read the likeliest conversations, and stop when few matches can be left.",
                **bound("quick", quick, lambda on: {"quick": on or None}),
            )
    filters = filter_bar(db)
    return judge, new_search(
        db, question, judge, filters, quick, int_param("depth") or 1
    ) if question else None
