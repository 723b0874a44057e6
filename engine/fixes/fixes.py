"""Proposing a fix for an issue, and applying its diff to a new branch."""

from contextlib import ExitStack

from engine.fixes import repository
from engine.fixes.branches import create_branch
from engine.fixes.fix_brief import write_brief
from engine.issues.triage import NEEDS_FIX
from engine.judges.choice import chosen_judge
from engine.models.hosted.keys import has_key
from engine.runtime.jobs import CancelledError, Progress
from engine.text.personal_data import mask
from store import fixes, issues, settings, trajectories
from store.clock import now
from store.database import Database
from store.errors import NotFoundError, TracesiftError
from store.records.fix import Fix
from store.vocabulary import JudgeName


def on_tagged(
    db: Database, issue_id: int, tag: str, progress: Progress, judge: JudgeName | None = None
) -> Fix | None:
    """Hand the issue to the fix agent if that is what the tag asks for. A diff that is there already stays."""
    if tag.strip() != NEEDS_FIX:
        return None
    known = fixes.find(db, issue_id)
    fix = known if known and known.kind == "diff" else propose_fix(db, issue_id, progress, judge)
    progress.note(f"A fix {fix.kind} is ready for issue {issue_id}.")
    return fix


def agent_obstacle(db: Database, judge: JudgeName | None = None) -> str:
    """Why the fix agent cannot work, or nothing if it can. A key alone is no consent to use it."""
    if chosen_judge(db, judge) != "claude":
        return "For a diff instead of a brief, choose Claude as the judge."
    if not has_key("claude"):
        return "For a diff instead of a brief, set ANTHROPIC_API_KEY."
    return (
        ""
        if settings.load(db).repository
        else "For a diff instead of a brief, connect the agent's repository."
    )


def propose_fix(
    db: Database, issue_id: int, progress: Progress, judge: JudgeName | None = None, run: int | None = None
) -> Fix:
    """A diff from the fix agent where it can work; otherwise a brief, with a note that says why."""
    issue = issues.get(db, issues.survivors(db).get(issue_id, issue_id))
    note, clone = agent_obstacle(db, judge), None
    progress.begin("Reading the repository")
    with ExitStack() as stack:
        try:
            clone = stack.enter_context(repository.checkout(db))
        except TracesiftError as error:
            progress.note(note := str(error))
        brief, quoted = write_brief(db, issue, clone)
        commit = clone.commit if clone else ""
        fix = Fix(
            issue=issue.id,
            kind="brief",
            trajectories=quoted,
            brief=brief,
            note=note,
            commit=commit,
            created_at=now(),
        )
        if clone and not note:
            from engine.fixes.fix_agent import with_diff

            try:
                fix = with_diff(db, fix, clone, progress, run)
            except CancelledError:
                raise
            except TracesiftError as error:
                fix.note = f"The fix agent did not finish. {error}"
                progress.note(fix.note)
    with db.transaction():
        if len(trajectories.ids(db, quoted)) < len(quoted):
            raise TracesiftError(
                "A conversation that the fix quotes was deleted meanwhile. Propose it again."
            )
        known = fixes.find(db, issue.id)
        if fix.kind == "brief" and known and known.kind == "diff":  # a diff that was paid for is not lost
            fix = known.model_copy(
                update={"brief": brief, "trajectories": sorted({*known.trajectories, *quoted})}
            )
        fixes.save(db, fix)
    return fix


def get_fix(db: Database, issue_id: int) -> Fix:
    """A merged issue that has none of its own has its survivor's, as `propose_fix` makes it."""
    survivor = issues.survivors(db)[issues.get(db, issue_id).id]
    if not (fix := fixes.find(db, issue_id) or fixes.find(db, survivor)):
        raise NotFoundError(f"Issue {issue_id} has no fix yet. Tag it {NEEDS_FIX} to get one.")
    return fix


def default_branch(issue_id: int) -> str:
    return f"tracesift/issue-{issue_id}"


def apply_fix(db: Database, issue_id: int, branch: str | None = None) -> Fix:
    """Commit the diff to a new branch: in a local repository itself, or pushed to a remote one."""
    fix = get_fix(db, issue_id)
    if fix.kind != "diff":
        raise TracesiftError(f"The fix of issue {issue_id} is a brief, with no diff to apply. {fix.note}")
    if not (connected := repository.connected(db)):
        raise TracesiftError("No repository is connected.")
    message = mask(f"{fix.title or f'Fix issue {fix.issue}'}\n\n{fix.reasoning}\n")
    name = (branch or default_branch(fix.issue)).strip()
    fix.branch, fix.applied_at = create_branch(connected, name, fix.diff, message, fix.created_at), now()
    with db.transaction():
        if (stored := fixes.find(db, fix.issue)) and stored.diff == fix.diff:
            fixes.save(db, fix)
    return fix
