"""Settings: the judge and its limits, the agent's repository, and the project's data."""

import streamlit as st

from engine.models.hosted.keys import KEY_VARIABLES, SERVICE_NAMES, has_key, hold_key
from pages.frame.errors import errors_shown
from pages.settings.repository import repository_form
from pages.settings.safekeeping import backup_and_deletion
from pages.widgets.badges import badge
from pages.widgets.session import current_db
from pages.widgets.text import literal, muted, page_header, show_line, show_text
from pages.widgets.url import bound, choice_param
from store import settings
from store.database import Database
from store.settings import Settings
from store.vocabulary import JUDGE_NAMES, JudgeName

TABS = ("judge", "repository", "data")
FORM_WIDTH = 760
JUDGE_MEANINGS: dict[JudgeName, str] = {
    "local": "Detectors and small models on this machine. No key, no cost, and no trace text leaves.",
    "claude": "Reads deeper, and writes evaluators and fixes. Trace text is sent to Anthropic.",
    "systemone": "A fast decision model for screening and search. Trace text is sent to its API.",
}


def show() -> None:
    db = current_db()
    page_header("Settings", f"For the project {db.name}")
    tab = choice_param("tab", TABS)
    st.segmented_control(
        "Section",
        TABS,
        required=True,
        format_func=str.capitalize,
        label_visibility="collapsed",
        **bound("tab", tab),
    )
    if tab == "data":
        show_text(f"The project is one file: {db.path}", quiet=True)
        backup_and_deletion(db)
        return
    with st.container(width=FORM_WIDTH):
        (_show_judge if tab == "judge" else _show_repository)(db, settings.load(db))


def _show_judge(db: Database, saved: Settings) -> None:
    with st.container(border=True):
        judge = st.radio(
            "What reads the conversations",
            JUDGE_NAMES,
            JUDGE_NAMES.index(saved.judge),
            lambda name: SERVICE_NAMES.get(name, "Local"),
            captions=list(JUDGE_MEANINGS.values()),
        )
        chosen = {"judge": judge} | ({} if judge == "local" else _hosted_fields(saved, judge))
        unsaved = any(getattr(saved, name) != value for name, value in chosen.items())
        row = st.container(horizontal=True, vertical_alignment="center")
        with errors_shown():
            if row.button("Save", type="primary"):
                settings.update(db, **chosen)
                unsaved = False
                st.toast("Settings saved.", icon=":material/check:")
        if unsaved:
            row.html(muted("Not saved yet"))
    if judge != "local":
        with st.container(border=True):
            _show_connection(db, judge, unsaved=unsaved)


def _hosted_fields(saved: Settings, judge: JudgeName) -> dict[str, object]:
    chosen: dict[str, object] = {}

    def text(label: str, name: str, placeholder: str = "") -> None:
        chosen[name] = st.text_input(
            label, getattr(saved, name), help=_meaning(name), placeholder=placeholder
        ).strip()

    def number(label: str, name: str, least: float, step: float) -> None:
        chosen[name] = st.number_input(label, least, None, getattr(saved, name), step, help=_meaning(name))

    if judge == "claude":
        with st.grid(2):
            text("Screening model", "screener_model")
            text("Investigating model", "investigator_model")
    with st.grid(3):
        number("Spend cap (USD)", "spend_cap_usd", 0.0, 1.0)
        number("Token cap", "token_cap", 0, 100_000)
        number("Requests at once", "concurrency", 1, 1)
    text("API address", f"{judge}_base_url", "The service's own")
    return chosen


def _meaning(name: str) -> str | None:
    return Settings.model_fields[name].description


def _show_connection(db: Database, judge: JudgeName, *, unsaved: bool) -> None:
    def take_key() -> None:
        hold_key(judge, st.session_state["api-key"])
        st.session_state["api-key"] = ""

    show_line(
        f"{SERVICE_NAMES[judge]} API key",
        badge("Set", "green", "check") if has_key(judge) else badge("Missing", "orange"),
    )
    st.text_input(
        "API key",
        type="password",
        autocomplete="off",
        placeholder="Paste a key and press Enter",
        label_visibility="collapsed",
        key="api-key",
        on_change=take_key,
    )
    show_text(
        f"A key is never saved or shown: it is kept in memory until the app stops. Set {KEY_VARIABLES[judge]} "
        "to have one every time.",
        quiet=True,
    )
    if st.button(
        "Test connection", icon=":material/cable:", disabled=unsaved, help="Save first." if unsaved else None
    ):
        from engine.models.hosted.connection import test_connection

        with errors_shown(), st.spinner("Connecting"):
            st.success(literal(test_connection(db, judge)))


def _show_repository(db: Database, saved: Settings) -> None:
    with st.container(border=True):
        show_line(
            "The agent's git repository",
            badge("Connected", "green", "check") if saved.repository else badge("Not connected"),
        )
        show_text(
            "With it, Claude can trace an issue to the code and propose a fix. It reads a throwaway clone.",
            quiet=True,
        )
        repository_form(db)
