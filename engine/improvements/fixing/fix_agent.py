"""The fix agent: Claude edits a throwaway clone, and what it changed is the diff."""

from pydantic import BaseModel

from engine.hosted.claude import Claude, Request
from engine.hosted.pricing import Estimate, estimate
from engine.hosted.quoting import quote
from engine.improvements.fixing.clone import Clone
from engine.improvements.fixing.repository_tools import edit_tools, read_tools
from engine.improvements.prompts import FIX_AGENT
from engine.jobs import Progress
from engine.transcript import shorten
from store import settings
from store.database import Database
from store.errors import TracesiftError
from store.records.fix import Fix

MOST_ROUNDS = 30
REPLY_TOKENS = 12_000
TITLE_CHARS = 72
USUAL_CALLS, USUAL_PROMPT_TOKENS, USUAL_REPLY_TOKENS = 10, 15_000, 1_000


class FixReport(BaseModel):
    title: str
    reasoning: str


def estimate_fix(db: Database) -> Estimate:
    model = settings.load(db).investigator_model
    return estimate(model, USUAL_CALLS, USUAL_CALLS * USUAL_PROMPT_TOKENS, USUAL_CALLS * USUAL_REPLY_TOKENS)


def with_diff(db: Database, fix: Fix, clone: Clone, progress: Progress, run: int | None) -> Fix:
    """The fix, which holds a brief, with the agent's work added. Unfinished edits are never offered."""
    claude = Claude(db, progress, "fix", run)
    progress.note(f"The fix agent: {estimate_fix(db)}")
    progress.begin("Writing the fix")
    request = Request(
        claude.settings.investigator_model,
        FIX_AGENT,
        f"Fix the failure that this brief describes.\n\n{quote('brief', fix.brief)}",
        FixReport,
        fix.trajectories,
        [*read_tools(clone), *edit_tools(clone)],
        max_tokens=REPLY_TOKENS,
        max_rounds=MOST_ROUNDS,
    )
    reply = claude.ask(request)
    report: FixReport | None = reply.value
    if report is None:
        raise TracesiftError(str(reply.failure))
    if not (diff := clone.diff()):
        return fix.model_copy(
            update={"reasoning": report.reasoning, "note": "The fix agent changed nothing."}
        )
    title = shorten(report.title, TITLE_CHARS)
    return fix.model_copy(
        update={"kind": "diff", "diff": diff, "title": title, "reasoning": report.reasoning}
    )
