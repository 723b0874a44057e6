"""The learned profile of the project's agent, and the counts that it is learned from."""

from collections.abc import Sequence
from typing import NamedTuple

from store.database import Database, among
from store.records.profile import AgentProfile


class ToolUse(NamedTuple):
    calls: int
    failures: int
    conversations: int


def load(db: Database) -> AgentProfile | None:
    stored = db.value("SELECT profile FROM agent_profile")
    return AgentProfile.model_validate_json(stored) if stored else None


def save(db: Database, profile: AgentProfile, learned_from: Sequence[int]) -> None:
    """Keeps nothing if one of those trajectories was deleted meanwhile, as the profile may quote it."""
    with db.transaction():
        db.execute("DELETE FROM agent_profile")
        present = db.value(f"SELECT count(*) FROM trajectories WHERE {among('key', learned_from)}")
        if learned_from and present == len(learned_from):
            db.append("agent_profile", [(list(learned_from), profile.model_dump_json())])


def sample(db: Database, size: int, per_tool: int) -> list[int]:
    """An even sample of the project, the same every time, that also holds some use of each tool."""
    return db.column(
        "(SELECT key FROM trajectories ORDER BY hash(id), key LIMIT ?) UNION "
        "(SELECT key FROM (SELECT key, id, unnest(tools) AS tool FROM trajectories) "
        " QUALIFY row_number() OVER (PARTITION BY tool ORDER BY hash(id), key) <= ? "
        " ORDER BY hash(id), key LIMIT ?) ORDER BY key",
        [size, per_tool, 2 * size],
    )


def tool_use(db: Database) -> dict[str, ToolUse]:
    """The most used tool comes first."""
    rows = db.rows(
        "SELECT tool_name, count(*), count(*) FILTER (failed), count(DISTINCT trajectory) FROM turns "
        "WHERE role = 'tool' AND tool_name IS NOT NULL GROUP BY tool_name ORDER BY 2 DESC, 1"
    )
    return {name: ToolUse(*counts) for name, *counts in rows}
