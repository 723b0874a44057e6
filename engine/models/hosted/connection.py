"""Checking a judge's key, address and models. It sends no trace text and costs nothing."""

import functools

from engine.models.hosted.claude import Claude
from engine.models.hosted.errors import HostedError, RequestError
from engine.models.hosted.systemone import SystemOne
from engine.runtime.jobs import Progress
from store.database import Database
from store.vocabulary import JudgeName

TIMEOUT_SECONDS = 10


def test_connection(db: Database, judge: JudgeName) -> str:
    """A line that says what works. Raises a TracesiftError that says what does not."""
    if judge == "local":
        return "The local judge runs on this machine, and needs no connection."
    try:
        return _claude(db) if judge == "claude" else _systemone(db)
    except RequestError as error:
        raise HostedError(str(error)) from None


def _claude(db: Database) -> str:
    claude = Claude(db, Progress(), "connection test")
    models = dict.fromkeys([claude.settings.screener_model, claude.settings.investigator_model])
    for model in models:
        retrieve = functools.partial(claude.client.models.retrieve, model, timeout=TIMEOUT_SECONDS)
        claude.retries.run(claude.translated_errors()(retrieve))
    return f"Claude accepts the key, and offers {' and '.join(models)}."


def _systemone(db: Database) -> str:
    systemone = SystemOne(db, Progress(), "connection test")
    listed = systemone.retries.run(systemone.translated_errors()(systemone.client.models.list))
    return f"System One accepts the key, and offers {', '.join(model.name for model in listed.models)}."
