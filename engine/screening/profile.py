"""The agent's profile: learned from a bounded sample, and again only when the project has outgrown it."""

from engine.runtime.jobs import Progress
from engine.screening.detectors import cut_off
from engine.screening.learning import ENOUGH_FOR_ORDER, METHOD, Learner
from store import profile as stored_profile
from store import trajectories
from store.database import Database
from store.records.profile import AgentProfile
from store.records.trajectory import Trajectory

SAMPLE = 1_500
SAMPLE_PER_TOOL = 30
GROWTH = 0.2
TINY = 100  # conversations: learning these again costs nothing


def load_profile(db: Database) -> AgentProfile:
    """The stored profile. Where there is none that holds, it is learned now and not stored."""
    return _stored(db) or _learn(db, Progress())[0]


def refresh_profile(db: Database, progress: Progress) -> AgentProfile:
    profile = _stored(db)
    if profile is None or _is_outgrown(db, profile):
        profile, sample = _learn(db, progress)
        stored_profile.save(db, profile, sample)
    return profile


def profile_of_one(trajectory: Trajectory) -> AgentProfile:
    """All that one trajectory shows of the agent's habits: whether it ends its sentences."""
    prose = [turn.text for turn in trajectory.turns if turn.role == "ai" and cut_off.is_prose(turn.text)]
    closed = sum(not cut_off.ends_open(text) for text in prose)
    return AgentProfile(punctuates=closed >= max(2, len(prose) - 1))


def _stored(db: Database) -> AgentProfile | None:
    profile = stored_profile.load(db)
    return profile if profile and profile.method == METHOD else None


def _is_outgrown(db: Database, profile: AgentProfile) -> bool:
    count = trajectories.count(db)
    if count <= TINY or abs(count - profile.conversations) >= GROWTH * profile.conversations:
        return True
    # A tool that was new or rare then, and is in real use now.
    return any(
        tool.calls >= ENOUGH_FOR_ORDER and tool.calls_when_learned < min(tool.calls / 2, SAMPLE_PER_TOOL)
        for tool in profile.tools.values()
    )


def _learn(db: Database, progress: Progress) -> tuple[AgentProfile, list[int]]:
    sample = stored_profile.sample(db, SAMPLE, SAMPLE_PER_TOOL)
    progress.begin("Learning what is normal for this agent", len(sample))
    learner = Learner()
    for batch in trajectories.batches(db, sample):
        for trajectory in batch:
            learner.read(trajectory)
        progress.advance(len(batch))
    profile = learner.profile(trajectories.count(db))
    stored_profile.count_tool_use(db, profile)
    for tool in profile.tools.values():
        tool.calls_when_learned = tool.calls
    return profile, sample
