"""The fix agent: Claude edits a throwaway clone, and what it changed is the diff."""

from pydantic import BaseModel

from engine.fixes.clone import Clone
from engine.fixes.repository_tools import edit_tools, read_tools
from engine.models.hosted.claude import Claude, Request
from engine.models.hosted.pricing import Estimate, estimate
from engine.models.hosted.quoting import DATA_NOTICE, quote
from engine.runtime.jobs import Progress
from engine.text.display import shorten
from store import settings
from store.database import Database
from store.errors import TracesiftError
from store.records.fix import Fix

MOST_ROUNDS = 30
REPLY_TOKENS = 12_000
TITLE_CHARS = 72
USUAL_CALLS, USUAL_PROMPT_TOKENS, USUAL_REPLY_TOKENS = 10, 15_000, 1_000

FIX_AGENT = f"""\
You fix one recurring failure of an AI agent, in a throwaway clone of its repository. The brief gives the cause, \
evidence from its traces, what a right answer must do, and places to start from.

Read the code first. Then make the smallest change that removes the cause: usually in a prompt, a tool's \
description or schema, or its handling of errors. Keep the repository's style. Do not special-case the quoted \
conversations, and copy nothing from them. You cannot run anything, so do not claim to have tested the change.

When you are done, give a `title` for the commit, and in `reasoning` tell the person who will review the diff \
what was wrong, what you changed and what to check. If nothing in the repository can fix it, change nothing and \
say why.

{DATA_NOTICE}"""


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
