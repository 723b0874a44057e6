"""Triage by key and click. A control is HTML that names a verb; the browser sends it here to be done."""

import json
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import orjson
import streamlit as st
from markupsafe import Markup

from engine.issues import triage
from engine.issues.triage import NEEDS_FIX, Outcome
from engine.runtime.jobs import start_job
from engine.text.display import label
from pages.widgets.links import link, page_url
from pages.widgets.table import clear_selection
from pages.widgets.text import icon as icon_html
from store import issues
from store.database import Database
from store.errors import TracesiftError
from store.records.issue import BoardRow
from store.vocabulary import SEVERITIES, STATUSES

NOTICE_SECONDS = 12
SHOWN_LESSONS = 2

_FOLDER = Path(__file__).parent
_STYLE = f"<style>{(_FOLDER / 'board.css').read_text(encoding='utf-8')}</style>"
_component = st.components.v2.component(
    "triage", js=(_FOLDER / "controls.js").read_text(encoding="utf-8"), isolate_styles=False
)


@dataclass
class Desk:
    """What one browser tab remembers of its triage."""

    done: int = 0  # the serial number of the last command
    drawn: int = 0  # that of the last one that the page's rows reflect
    working: threading.Lock = field(default_factory=threading.Lock)
    undoable: list[list[int]] = field(default_factory=list)
    notice: Outcome | None = None
    failed: bool = False
    noticed_at: float = 0.0  # when the notice was first drawn
    asked: dict[str, Any] | None = None  # a command that needs a dialog

    def attempt(self, work: Callable[[], Outcome]) -> bool:
        """Do it, and put the result in the notice."""
        try:
            self.notice, self.failed = work(), False
        except TracesiftError as error:
            self.notice, self.failed = Outcome(str(error), [], []), True
        self.noticed_at = 0.0
        if self.notice.actions:
            self.undoable.append(self.notice.actions)
        return not self.failed

    def undo(self, db: Database, action_ids: Sequence[int]) -> Outcome:
        """Those actions, or else this tab's last. What was done in other tabs is undone from the log."""
        if not (ids := action_ids or (self.undoable.pop() if self.undoable else [])):
            raise TracesiftError("Nothing to undo from this tab. Earlier actions are under Activity.")
        self.undoable = [left for batch in self.undoable if (left := [i for i in batch if i not in ids])]
        return triage.undo(db, ids)


def desk(db: Database) -> Desk:
    found: Desk = st.session_state.setdefault(f"desk-{db.name}", Desk())
    return found


def current_rows(db: Database) -> list[BoardRow]:
    """The whole board. Streamlit starts a redraw while the last one's command may still be running."""
    own = desk(db)
    with own.working:
        own.drawn = own.done
        return issues.board_rows(db, include_closed=True)


def apply_style() -> None:
    st.html(_STYLE)


def listen(
    db: Database, *, issue: int | None = None, listed: Sequence[int] = (), closing_hides: bool = False
) -> dict[str, Any] | None:
    """Make the controls work, on that issue or on the board's rows. Returns a command that needs a dialog.

    Call it before drawing anything: in one place on every view, the browser keeps it and its listeners.
    """
    own, key = desk(db), f"triage-{db.name}"

    def receive() -> None:
        for command in st.session_state[key].get("commands") or []:
            with own.working:
                if command["serial"] > own.done:
                    own.done = command["serial"]
                    _obey(db, own, command)

    with st.container(key="triage-controls"):
        data = {"done": own.drawn, "issue": issue, "listed": list(listed), "closing_hides": closing_hides}
        _component(key=key, data=orjson.dumps(data), on_commands_change=receive)
        st.html(_notice(own))
    asked, own.asked = own.asked, None
    return asked


def button(
    text: str,
    verb: str,
    value: object = "",
    *,
    icon: str = "",
    key: str = "",
    hint: str = "",
    ids: Sequence[int] | None = None,
    scope: str = "",
    plain: bool = False,
) -> Markup:
    """It acts on `ids`, or on what is ticked in the container named `scope`, or else on the issues in hand."""
    return Markup(
        '<button type="button" class="ts-control{}" data-verb="{}" value="{}" data-key="{}" title="{}" '
        'data-ids="{}" data-scope="{}">{}</button>'
    ).format(
        " ts-plain" * plain,
        verb,
        value,
        key,
        hint,
        "" if ids is None else json.dumps(list(ids)),
        scope,
        _face(text, icon, key),
    )


def key_link(text: str, url: str, *, icon: str, key: str) -> Markup:
    return Markup('<a class="ts-control" href="{}" data-key="{}">{}</a>').format(
        url, key, _face(text, icon, key)
    )


def menu(verb: str, choices: Sequence[str]) -> Markup:
    options = Markup().join(Markup('<option value="{}">{}</option>').format(c, label(c)) for c in choices)
    return Markup(
        '<span class="ts-menu"><select class="ts-control" data-verb="{0}" aria-label="Set {0}">'
        "<option selected hidden>Set {0}</option>{1}</select>{2}</span>"
    ).format(verb, options, icon_html("expand_more"))


def _tag_box(known: Sequence[str]) -> Markup:
    options = Markup().join(
        Markup('<option value="{}"></option>').format(t) for t in dict.fromkeys([*known, NEEDS_FIX])
    )
    return Markup(
        '<label class="ts-control">{}<input data-verb="tag" data-key="t" placeholder="Tag" aria-label="Add a tag" '
        'list="known-tags" maxlength="{}"><kbd>T</kbd></label><datalist id="known-tags">{}</datalist>'
    ).format(icon_html("sell"), triage.LONGEST_TAG, options)


def closing_buttons() -> list[Markup]:
    return [
        button(
            "Done",
            "close",
            "done",
            icon="check_circle",
            key="d",
            hint="Close it. It reopens if it happens again.",
        ),
        button(
            "Not important",
            "close",
            "not-important",
            icon="do_not_disturb_on",
            key="n",
            hint="Close it for good, and rank its like lower.",
        ),
        button(
            "Incorrect",
            "close",
            "incorrect",
            icon="cancel",
            key="i",
            hint="Close it, and suppress the pattern.",
        ),
    ]


def editing_controls(known_tags: Sequence[str]) -> list[Markup]:
    return [
        RULE,
        _tag_box(known_tags),
        button("Merge", "ask-merge", icon="merge", key="m"),
        menu("status", STATUSES[:-1]),
        menu("severity", SEVERITIES[::-1]),
    ]


def undo_button() -> Markup:
    return button("Undo", "undo", icon="undo", key="u", ids=[])


RULE = Markup('<span class="ts-rule"></span>')
SPACER = Markup('<span class="ts-spacer"></span>')


def show_toolbar(*parts: str) -> None:
    st.html(Markup('<div class="ts-toolbar">{}</div>').format(Markup().join(part for part in parts if part)))


def _face(text: str, icon: str, key: str) -> Markup:
    cap = Markup('<kbd aria-hidden="true">{}</kbd>').format("Esc" if key == "escape" else key.upper())
    return Markup("{}{}{}").format(icon_html(icon) if icon else "", text, cap if key else "")


def _obey(db: Database, own: Desk, command: dict[str, Any]) -> None:
    verb, value, ids = command["verb"], command["value"], command["ids"]
    if verb.startswith("ask"):
        own.asked = command
        return
    verbs: dict[str, Callable[[], Outcome]] = {
        "close": lambda: triage.close(db, ids, value),
        "status": lambda: triage.set_status(db, ids, value),
        "severity": lambda: triage.set_severity(db, ids, value),
        "category": lambda: triage.set_category(db, ids, value),
        "tag": lambda: _tag(db, ids, value),
        "untag": lambda: triage.untag(db, ids, value),
        "merge": lambda: triage.merge(db, ids, int(value)),
        "remove": lambda: triage.remove_evidence(db, command["issue"], ids),
        "restore": lambda: triage.restore_evidence(db, command["issue"], ids),
        "undo": lambda: own.undo(db, ids),
    }
    own.attempt(verbs[verb])
    if command["ticked"]:
        clear_selection("board")


def _tag(db: Database, issue_ids: Sequence[int], tag: str) -> Outcome:
    outcome = triage.tag(db, issue_ids, tag)
    if outcome.actions and tag.strip() == NEEDS_FIX:
        from engine.fixes.fixes import on_tagged

        for issue_id in issue_ids:
            start_job(db, f"fix for #{issue_id}", partial(on_tagged, db, issue_id, NEEDS_FIX))
    return outcome


def _notice(own: Desk) -> Markup:
    own.noticed_at = own.noticed_at or time.monotonic()
    if not own.notice or time.monotonic() - own.noticed_at > NOTICE_SECONDS:
        return Markup("<span></span>")
    overview = link("Agent Overview", page_url("overview", tab="preferences"))
    lessons = [Markup("<p>The {} learned: {}</p>").format(overview, rule) for rule in own.notice.lessons]
    if len(lessons) > SHOWN_LESSONS:
        lessons[1:] = [Markup("<p>And {} more like it.</p>").format(len(lessons) - 1)]
    if own.notice.actions and not lessons:
        lessons = [Markup("<p>This adds no preference to the Agent Overview.</p>")]
    return Markup('<div class="ts-notice{}" role="status" data-at="{}"><div>{}{}</div>{}</div>').format(
        " ts-failed" * own.failed,
        own.noticed_at,
        own.notice.message,
        Markup().join(lessons),
        button("Undo", "undo", key="u", ids=[]) if own.notice.actions else "",
    )
