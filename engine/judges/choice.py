"""Which judge reads: the one that was named, else the project's. A key in the environment chooses nothing."""

from engine.judges.interface import Judge
from engine.runtime.jobs import Progress
from store import settings
from store.database import Database
from store.vocabulary import JudgeName


def chosen_judge(db: Database, name: JudgeName | None) -> JudgeName:
    return name or settings.load(db).judge


def make_judge(
    db: Database, name: JudgeName | None, progress: Progress, purpose: str = "search", run: int | None = None
) -> Judge:
    """`purpose` and `run` label a hosted judge's calls in the log."""
    name = chosen_judge(db, name)
    if name == "local":
        from engine.judges.local.judge import LocalJudge

        return LocalJudge(db, progress)
    from engine.judges.claude import ClaudeJudge
    from engine.judges.systemone import SystemOneJudge

    return (ClaudeJudge if name == "claude" else SystemOneJudge)(db, progress, purpose, run)
