"""The log of calls to hosted models, which is also what a resumed job replays."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple, replace

from store import trajectories
from store.database import Database

WITHHELD = "Not kept: it quotes a conversation that is not in this project."


class ModelCall(Struct, gc=False):
    called_at: datetime
    run: int | None
    purpose: str
    model: str
    topic: str
    digest: str
    trajectories: list[int]
    instructions: str
    prompt: str  # in a tool loop, what this call added
    reply: str = ""
    response: str | None = None
    failure: str | None = None
    input_tokens: int = 0  # including the cached ones
    cached_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = 0.0
    awaited_batch: str | None = None


def add(db: Database, calls: Sequence[ModelCall]) -> None:
    """Text is kept only beside stored trajectories, as deleting those is what removes it again."""
    with db.transaction():
        stored = trajectories.ids(db, [key for call in calls for key in call.trajectories]).keys()
        kept = (call if stored >= set(call.trajectories) else _without_text(call) for call in calls)
        db.append("model_calls", map(astuple, kept))


def responses(db: Database, topic: str) -> dict[str, str]:
    """The latest response that did not fail, by digest of the request."""
    return dict(
        db.rows(
            "SELECT digest, response FROM model_calls "
            "WHERE topic = ? AND response IS NOT NULL AND failure IS NULL ORDER BY called_at",
            [topic],
        )
    )


def awaited(db: Database, purpose: str) -> list[ModelCall]:
    return _select(db, "purpose = ? AND awaited_batch IS NOT NULL", [purpose])


def finish_batch(db: Database, batch: str, calls: Sequence[ModelCall]) -> None:
    with db.transaction():
        db.execute("DELETE FROM model_calls WHERE awaited_batch = ?", [batch])
        add(db, calls)


def of_run(db: Database, run: int, limit: int | None = None, offset: int = 0) -> list[ModelCall]:
    return _select(db, "run = ?", [run], limit=limit, offset=offset)


def latest(db: Database, limit: int) -> list[ModelCall]:
    return _select(db, "true", [], order="called_at DESC", limit=limit)


def totals(db: Database, run: int | None = None) -> list[dict[str, Any]]:
    """Calls, failures, tokens and cost by purpose and model: of one run, or of the whole project."""
    return db.dicts(
        "SELECT purpose, model, count(*) AS calls, count(failure) AS failures, "
        "sum(input_tokens) AS input_tokens, sum(cached_tokens) AS cached_tokens, "
        "sum(output_tokens) AS output_tokens, sum(cost_usd) AS cost_usd "
        "FROM model_calls WHERE $1 IS NULL OR run = $1 GROUP BY ALL ORDER BY min(called_at)",
        [run],
    )


def _select(
    db: Database,
    condition: str,
    parameters: list[Any],
    order: str = "called_at",
    limit: int | None = None,
    offset: int = 0,
) -> list[ModelCall]:
    rows = db.rows(
        f"SELECT * FROM model_calls WHERE {condition} ORDER BY {order}, digest LIMIT ? OFFSET ?",
        [*parameters, limit, offset],
    )
    return [ModelCall(*row) for row in rows]


def _without_text(call: ModelCall) -> ModelCall:
    return replace(call, trajectories=[], instructions="", prompt=WITHHELD, reply="", response=None)
