"""One issue: what it is, how often it happens, its evidence, and what to do about it."""

from collections.abc import Sequence

import streamlit as st
from markupsafe import Markup

from engine.issues import triage
from engine.issues.frequency import share_of_callers
from engine.overview.preferences import list_preferences
from pages.issues import controls, dialogs, view
from pages.issues.activity import show_activity
from pages.issues.evidence import show_comparison, show_evidence
from pages.widgets.badges import badge, category_badge, severity_badge
from pages.widgets.charts import ACCENT, show_chart
from pages.widgets.links import here_url, issue_url, link, page_url
from pages.widgets.numbers import ago, counted, moment, percent
from pages.widgets.session import current_project
from pages.widgets.text import muted, page_header, show_line, show_text
from store import issue_figures
from store.database import Database
from store.records.issue import BoardRow, Issue
from store.vocabulary import CATEGORIES, CATEGORY_MEANINGS

TABS = ("evidence", "compare", "evaluator", "examples", "fix", "activity")
OWN_PARAMETERS = ("page", "log", "removed", "compare", "cases", "examples")  # they go with the issue


def show_issue(db: Database, row: BoardRow, rows: Sequence[BoardRow]) -> None:
    issue = row.issue
    asked = controls.listen(db, issue=issue.id)
    _show_navigation(row, rows)
    page_header(issue.name)
    show_line(
        muted(f"#{issue.id}"),
        view.standing_badge(issue),
        severity_badge(issue.severity),
        category_badge(issue.category),
        view.news_badges(row),
        *(_removable_tag(tag) for tag in issue.tags),
    )
    if issue.merged_into:
        show_line("Its evidence is now in", link(f"issue #{issue.merged_into}", issue_url(issue.merged_into)))
        show_activity(db, issue.id)
        return
    _show_toolbar(issue, rows)
    about, figures = st.columns([3, 2], gap="large")
    with about:
        _show_description(issue)
    with figures:
        _show_trend(db, row)
        _show_facts(db, row, rows)
    tab = view.show_tabs("tab", TABS)
    with st.container(key=f"issue-{tab}"):
        _show_tab(db, row, tab)
    dialogs.answer(db, asked, rows)


def _show_navigation(row: BoardRow, rows: Sequence[BoardRow]) -> None:
    """Next and previous follow the board's view, even once this issue has been closed out of it."""

    def url(issue_id: int | None) -> str:
        tab = st.query_params.get("tab") if issue_id else None
        return here_url(id=issue_id, tab=tab, project=current_project(), **dict.fromkeys(OWN_PARAMETERS))

    shown = {other.issue.id for other in view.in_view(rows)} | {row.issue.id}
    order = [other.issue.id for other in view.in_order(rows) if other.issue.id in shown]
    at = order.index(row.issue.id)
    controls.show_toolbar(
        controls.key_link("Issues", url(None), icon="arrow_back", key="escape"),
        controls.SPACER,
        muted(f"{at + 1} of {len(order)}\N{NO-BREAK SPACE}"),
        controls.key_link("Previous", url(order[at - 1]), icon="keyboard_arrow_up", key="k") if at else "",
        controls.key_link("Next", url(order[at + 1]), icon="keyboard_arrow_down", key="j")
        if order[at + 1 :]
        else "",
    )


def _removable_tag(tag: str) -> Markup:
    cross = Markup(
        '<button class="ts-untag" data-verb="untag" value="{0}" aria-label="Remove the tag {0}">×</button>'
    )
    return badge(Markup("{}{}").format(tag, cross.format(tag)), icon="sell")


def _show_toolbar(issue: Issue, rows: Sequence[BoardRow]) -> None:
    reopen = controls.button("Reopen", "status", "open", icon="replay", key="o")
    controls.show_toolbar(
        *([reopen] if issue.status == "closed" else controls.closing_buttons()),
        *controls.editing_controls(view.known_tags(rows)),
        controls.menu("category", CATEGORIES),
        controls.SPACER,
        controls.button("Edit", "ask-edit", icon="edit", key="e"),
        controls.button("Markdown", "ask-markdown", icon="content_copy", hint="Copy as Markdown"),
        Markup("<span hidden>{}</span>").format(controls.undo_button()),
    )


def _show_description(issue: Issue) -> None:
    show_text(issue.description or CATEGORY_MEANINGS[issue.category], quiet=not issue.description)
    if issue.proposed_actions:
        steps = Markup().join(
            Markup('<li dir="auto">{}</li>').format(step) for step in issue.proposed_actions
        )
        st.html(
            Markup('<h2 class="ts-label">Proposed actions</h2><ul class="ts-steps">{}</ul>').format(steps)
        )


def _show_trend(db: Database, row: BoardRow) -> None:
    if not row.trend or not (timeline := issue_figures.timeline(db)):
        return
    bars = {
        "type": "bar",
        "x": timeline.starts,
        "y": row.trend,
        "customdata": [
            percent(hits / total if total else None)
            for hits, total in zip(row.trend, timeline.conversations, strict=False)
        ],
        "hovertemplate": "%{x}<br>%{y} conversations (%{customdata})<extra></extra>",
        "marker": {"color": ACCENT},
    }
    layout = {
        "yaxis": {"tickformat": ",d", "nticks": min(4, max(row.trend) + 1)},
        "xaxis": {"nticks": 5},
        "dragmode": False,
    }
    title = f"Conversations per {timeline.unit}"
    st.html(Markup('<h2 class="ts-label">{}</h2>').format(title))
    show_chart({"data": [bars], "layout": layout}, key="issue-trend", alt=title, height=120)


def _show_facts(db: Database, row: BoardRow, rows: Sequence[BoardRow]) -> None:
    issue = row.issue
    seen = [f"{counted(row.count, 'conversation')}, {percent(row.share)} of all"]
    facts: dict[str, object] = {"Seen in": " and ".join([*seen, *share_of_callers(db, [row]).values()])}
    for name, time in (("First seen", row.first_seen), ("Last seen", row.last_seen)):
        facts[name] = (
            Markup("{} {}").format(moment(time), muted(f"· {ago(time)}"))
            if time
            else muted("The traces have no times" if row.count else "Never")
        )
    facts["Tools"] = ", ".join(dict.fromkeys(cause.tool for cause in issue.causes if cause.tool))
    merged = [other.issue.id for other in rows if other.issue.merged_into == issue.id]
    facts["Includes"] = Markup(", ").join(link(f"#{other}", issue_url(other)) for other in merged)
    if issue.learned_from:
        causes = [p.cause for p in list_preferences(db) if p.id in issue.learned_from]
        facts["Adjusted as"] = Markup("; ").join(
            link(cause, page_url("overview", tab="preferences")) for cause in causes
        )
    pairs = (Markup("<dt>{}</dt><dd>{}</dd>").format(name, value) for name, value in facts.items() if value)
    st.html(Markup('<dl class="ts-facts">{}</dl>').format(Markup().join(pairs)))


def _show_tab(db: Database, row: BoardRow, tab: str) -> None:
    if tab == "evidence":
        show_evidence(db, row)
    elif tab == "compare":
        show_comparison(db, row)
    elif tab == "activity":
        _show_comment_box(db, row.issue)
        show_activity(db, row.issue.id)
    else:
        from pages.evaluators.panel import evaluator_panel
        from pages.issues.examples_panel import examples_panel
        from pages.issues.fix_panel import fix_panel

        {"evaluator": evaluator_panel, "examples": examples_panel, "fix": fix_panel}[tab](db, row.issue)


def _show_comment_box(db: Database, issue: Issue) -> None:
    key = f"comment-{issue.id}"

    def post() -> None:
        if controls.desk(db).attempt(lambda: triage.comment(db, issue.id, st.session_state[key])):
            st.session_state[key] = ""

    with st.form(f"{key}-form", border=False):
        st.text_area("Comment", key=key, placeholder="Leave a note", label_visibility="collapsed", height=80)
        st.form_submit_button("Comment", on_click=post)
