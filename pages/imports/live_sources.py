"""The Import page's live sources: OTLP, LangSmith, and a watch that runs in the app."""

import os
from collections import deque
from datetime import datetime, time
from pathlib import Path
from urllib.parse import quote, urlsplit

import streamlit as st

from engine.live.access import TOKEN_VARIABLE
from engine.live.langsmith_api import Credentials
from engine.live.receiver import PROJECT_HEADER
from engine.runtime.jobs import Progress, start_job
from pages.widgets.jobs import is_running, show_job
from pages.widgets.text import literal, show_text
from pages.widgets.url import bound, choice_param
from store import pulls, settings
from store.database import Database
from store.errors import TracesiftError
from store.pulls import WatchPlan

TABS = {"otlp": "OpenTelemetry", "langsmith": "LangSmith", "watch": "Watch"}
PULL_JOB = "pull"
WATCH_JOB = "watch"
INTERVALS = {60.0: "Minute", 300.0: "5 minutes", 900.0: "15 minutes", 3600.0: "Hour", 86400.0: "Day"}
ROUNDS_SHOWN = 5


def live_sources(db: Database) -> None:
    names = {label: name for name, label in TABS.items()}
    shown = TABS[choice_param("live", list(TABS))]
    otlp, langsmith, watch = st.tabs(
        list(names), **bound("live", shown, lambda label: {"live": names[label]})
    )
    with otlp:
        _otlp(db)
    with langsmith:
        project, credentials = _langsmith(db)
    with watch:
        _watch(db, project, credentials)


def _otlp(db: Database) -> None:
    address = urlsplit(st.context.url or "")
    headers = f"{PROJECT_HEADER}={quote(db.name)}"
    if os.environ.get(TOKEN_VARIABLE):
        headers += f",Authorization=Bearer%20${TOKEN_VARIABLE}"
    show_text("While the app runs, it takes traces and logs over OTLP. Start your agent with:", quiet=True)
    st.code(
        f"export OTEL_EXPORTER_OTLP_ENDPOINT={address.scheme}://{address.netloc}\n"
        "export OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf\n"
        f'export OTEL_EXPORTER_OTLP_HEADERS="{headers}"',
        language="bash",
    )


def _langsmith(db: Database) -> tuple[str, Credentials]:
    show_text("Fetches a project's runs and feedback. A later pull fetches only what is new.", quiet=True)
    left, middle, right, last = st.columns([3, 3, 3, 2])
    project = left.text_input(
        "LangSmith project", pulls.watch_plan(db).langsmith_project, key="pull-name"
    ).strip()
    key = _secret_input(middle, "API key", "LANGSMITH_API_KEY")
    endpoint = right.text_input(
        "Address", placeholder="For another region, or self-hosted", key="pull-address"
    )
    day = last.date_input(
        "From (UTC)", None, max_value="today", help="Empty: all that was not pulled before."
    )
    credentials, since = Credentials(key, endpoint.strip()), datetime.combine(day, time()) if day else None
    if st.button("Pull now", icon=":material/download:", disabled=is_running(db, PULL_JOB)):
        from engine.live.pull import pull_langsmith

        if project:
            start_job(
                db, PULL_JOB, lambda progress: pull_langsmith(db, project, credentials, progress, since)
            )
        else:
            st.error("Name the LangSmith project to pull.")
    job = show_job(db, PULL_JOB)
    if job and job.result:
        st.success(literal(job.result))
    return project, credentials


def _watch(db: Database, langsmith_project: str, credentials: Credentials) -> None:
    show_text(
        "Imports what is new, runs the analysis, and posts new or reopened issues to a webhook, for as long as "
        "the app runs. With no source, it analyses what arrives over OpenTelemetry.",
        quiet=True,
    )
    show_job(db, WATCH_JOB, while_running=_show_rounds)
    if is_running(db, WATCH_JOB):
        return
    last, chosen = pulls.watch_plan(db), settings.load(db)
    wide, narrow = st.columns([2, 1])
    folder = wide.text_input(
        "Full path of a folder on this machine", next(iter(last.folders), ""), placeholder="Optional"
    ).strip()
    every = narrow.selectbox(
        "Every",
        INTERVALS,
        list(INTERVALS).index(
            last.every_seconds if last.every_seconds in INTERVALS else WatchPlan().every_seconds
        ),
        INTERVALS.__getitem__,
    )
    url = wide.text_input("Webhook", chosen.webhook_url, placeholder="Optional", key="watch-webhook").strip()
    secret = _secret_input(narrow, "Signing secret", "TRACESIFT_WEBHOOK_SECRET")
    pull = bool(langsmith_project) and st.checkbox(
        f"Also pull “{literal(langsmith_project)}” from LangSmith", True
    )
    batch = chosen.judge == "claude" and st.checkbox(
        "Screen in Message Batches: half price, slower", last.batch
    )
    if chosen.judge != "local":
        st.warning(
            f"Each round sends new traces to the hosted judge, and may cost up to \\${chosen.spend_cap_usd:g}."
        )
    if st.button("Start watching", icon=":material/visibility:"):
        path = Path(os.path.expanduser(folder)).resolve()  # noqa: PTH111 - keeps an unknown ~name
        plan = WatchPlan(
            folders=[str(path)] if folder else [],
            langsmith_project=langsmith_project if pull else "",
            every_seconds=every,
            batch=batch,
        )
        try:
            settings.update(db, webhook_url=url)
        except TracesiftError as error:
            st.error(literal(error))
            return
        start_job(db, WATCH_JOB, lambda progress: _keep_watch(db, plan, credentials, secret, progress))
        st.rerun()


def _keep_watch(
    db: Database, plan: WatchPlan, credentials: Credentials, secret: str, progress: Progress
) -> None:
    from engine.live.watch import Watch

    recent: deque[str] = deque(maxlen=ROUNDS_SHOWN)
    for finished in Watch(db, plan, None, credentials, secret).rounds(progress):
        recent.appendleft(str(finished))
        progress.partial = "\n".join(recent)


def _show_rounds(progress: Progress) -> None:
    if isinstance(progress.partial, str):
        show_text(progress.partial)


def _secret_input(place: "st.delta_generator.DeltaGenerator", label: str, variable: str) -> str:
    return place.text_input(
        label,
        type="password",
        autocomplete="off",
        placeholder=f"From {variable}" if os.environ.get(variable) else "",
        help=f"Never saved. Set {variable} to spare typing it.",
        key=variable,
    ).strip()
