"""A project's settings. API keys and tokens are never among them: those come from the environment."""

from typing import Any

import orjson
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from store.database import Database
from store.errors import TracesiftError
from store.vocabulary import JudgeName


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    judge: JudgeName = Field("local", description="What reads trajectories. Only local keeps them here.")
    screener_model: str = Field("claude-haiku-5-5", description="The Claude model that screens and searches.")
    investigator_model: str = Field(
        "claude-sonnet-5-6",
        description="The Claude model that investigates, and writes evaluators and fixes.",
    )
    claude_base_url: str = Field("", description="Where Claude requests go, if not to Anthropic's API.")
    systemone_base_url: str = Field("", description="Where System One requests go, if not to its own API.")
    spend_cap_usd: float = Field(5.0, ge=0, description="The most that one run, search or fix may cost.")
    token_cap: int = Field(
        5_000_000, ge=0, le=10**12, description="The same cap, for a model with no known price."
    )
    concurrency: int = Field(48, ge=1, le=256, description="Hosted requests in flight at once.")
    repository: str = Field("", description="The agent's git repository: a path or URL.")
    repository_branch: str = Field("", description="The branch to read, if not the default one.")
    repository_folder: str = Field("", description="The subfolder that holds the agent, if not the root.")
    webhook_url: str = Field("", description="Where `tracesift watch` posts new and reopened issues.")


def load(db: Database) -> Settings:
    return Settings(**{name: orjson.loads(value) for name, value in db.rows("SELECT * FROM settings")})


def update(db: Database, **changes: Any) -> Settings:
    with db.transaction():
        try:
            settings = Settings(**load(db).model_dump() | changes)
        except ValidationError as error:
            problem = error.errors()[0]
            raise TracesiftError(f"Setting {problem['loc'][0]}: {problem['msg']}.") from error
        rows = [(name, orjson.dumps(getattr(settings, name)).decode()) for name in changes]
        db.append("settings", rows, upsert=True)
    return settings
