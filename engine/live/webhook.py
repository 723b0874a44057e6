"""Post new and reopened issues, signed, in order, and at least once."""

import hmac
import os
import time
from dataclasses import dataclass, field
from typing import Any

import httpx2
import orjson

from engine.text.personal_data import mask
from store import actions, issues, pulls, settings
from store.database import Database
from store.errors import TracesiftError
from store.records.action import Action
from store.records.issue import BoardRow

SECRET_VARIABLE = "TRACESIFT_WEBHOOK_SECRET"
EVENTS = {"raise": "issue.created", "return": "issue.reopened"}
TIMEOUT_SECONDS = 10


@dataclass(frozen=True)
class Webhook:
    url: str = field(repr=False)  # many hold a token
    secret: str = field(repr=False)

    def post(self, event: dict[str, Any]) -> None:
        body, timestamp = orjson.dumps(event), str(int(time.time()))
        signature = hmac.digest(self.secret.encode(), f"{timestamp}.".encode() + body, "sha256")
        headers = {
            "Content-Type": "application/json",
            "X-Tracesift-Timestamp": timestamp,
            "X-Tracesift-Signature": f"sha256={signature.hex()}",
        }
        try:  # The reply's body is left unread, and a redirect is not followed.
            with httpx2.stream(
                "POST", self.url, content=body, headers=headers, timeout=TIMEOUT_SECONDS
            ) as reply:
                if not reply.is_success:
                    raise TracesiftError(f"The webhook answered {reply.status_code}.")
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise TracesiftError(f"Cannot reach the webhook ({type(error).__name__}).") from error


def project_webhook(db: Database, secret: str = "") -> Webhook | None:
    """None where the project has no webhook. The secret is the environment's, unless one is given."""
    if not (url := settings.load(db).webhook_url):
        return None
    if not url.startswith(("https://", "http://")):
        raise TracesiftError("The webhook's URL must start with https:// or http://.")
    if not (secret := secret or os.environ.get(SECRET_VARIABLE, "")):
        raise TracesiftError(
            f"A webhook is set, but no secret to sign with. Give one, or set {SECRET_VARIABLE}."
        )
    return Webhook(url, secret)


def start_collecting(db: Database, webhook: Webhook | None) -> None:
    """What was on the board before the webhook's first round is no news."""
    if webhook and pulls.last_announced(db) is None:
        pulls.set_last_announced(db, max((action.id for action in actions.log(db)), default=0))
    elif not webhook and pulls.last_announced(db) is not None:
        pulls.set_last_announced(db, None)


def unsent_events(db: Database) -> list[tuple[int, dict[str, Any]]]:
    """With each, its action's id. An issue that has been closed meanwhile is left out."""
    last = pulls.last_announced(db) or 0
    news = [action for action in actions.log(db) if action.id > last and action.kind in EVENTS]
    board = {row.issue.id: row for row in issues.board_rows(db)} if news else {}
    return [(action.id, _event(db, action, board[action.issue])) for action in news if action.issue in board]


def _event(db: Database, action: Action, row: BoardRow) -> dict[str, Any]:
    issue = row.issue
    return {
        "id": f"{db.name}:{action.id}",
        "event": EVENTS[action.kind],
        "time": f"{action.made_at.isoformat()}Z",
        "project": db.name,
        "issue": {
            **issue.model_dump(include={"id", "category", "severity", "status", "tags"}),
            "name": mask(issue.name),
            "conversations": row.count,
        },
    }
