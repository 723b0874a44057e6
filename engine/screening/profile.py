"""The agent's profile."""

from store import profile as stored_profile
from store.database import Database
from store.records.profile import AgentProfile


def load_profile(db: Database) -> AgentProfile:
    return stored_profile.load(db) or AgentProfile()
