"""What people do to issues. Each action is logged, can be undone, and updates the Agent Overview."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from engine.issues.activity import describe
from engine.overview.preferences import list_preferences
from engine.overview.refresh import refresh_from_board
from engine.text.display import conversations
from store import actions, evidence, issues, trajectories
from store.database import Database
from store.errors import NotFoundError, TracesiftError
from store.evidence import Sighting, Slot
from store.records.action import Action, ActionKind
from store.records.issue import Cause, Issue
from store.vocabulary import CATEGORIES, CLOSE_REASONS, SEVERITIES, Category, CloseReason, Severity, Status

NEEDS_FIX = "needs_fix"  # the tag that asks for a fix

LONGEST_NAME = 300
LONGEST_QUESTION = 2_000
LONGEST_TAG = 50
LONGEST_TEXT = 20_000

Selection = Mapping[int, Sequence[int]]  # trajectory keys, each with the keys of the turns that show it


@dataclass
class Outcome:
    message: str
    actions: list[int]  # pass them to `undo`; empty where nothing had to change
    lessons: list[str]  # the preferences that it added to the Agent Overview


def close(db: Database, issue_ids: Sequence[int], reason: CloseReason) -> Outcome:
    _check_choice("reason", reason, CLOSE_REASONS)
    with db.transaction():
        changing = [issue for issue in _unmerged(db, issue_ids) if issue.close_reason != reason]
        return _act(db, changing, "close", reason)


def set_status(db: Database, issue_ids: Sequence[int], status: Status) -> Outcome:
    _check_choice("status", status, ("open", "fixing", "watching"))
    with db.transaction():
        return _act(db, [i for i in _unmerged(db, issue_ids) if i.status != status], "status", status)


def reopen(db: Database, issue_ids: Sequence[int]) -> Outcome:
    return set_status(db, issue_ids, "open")


def set_severity(db: Database, issue_ids: Sequence[int], severity: Severity) -> Outcome:
    _check_choice("severity", severity, SEVERITIES)
    return _set_field(db, issue_ids, "severity", severity)


def set_category(db: Database, issue_ids: Sequence[int], category: Category) -> Outcome:
    _check_choice("category", category, CATEGORIES)
    return _set_field(db, issue_ids, "category", category)


def reword(
    db: Database, issue_id: int, *, name: str | None = None, description: str | None = None
) -> Outcome:
    """Change the name, the description or both."""
    log = []
    if name is not None:
        log.append(Action(kind="name", issue=issue_id, value=_one_line("name", name, LONGEST_NAME)))
    if description is not None:
        log.append(
            Action(kind="description", issue=issue_id, value=_text("description", description, LONGEST_TEXT))
        )
    with db.transaction():
        issues.get(db, issue_id)
        actions.record(db, log)
        return _conclude(db, log)


def tag(db: Database, issue_ids: Sequence[int], name: str) -> Outcome:
    name = _one_line("tag", name, LONGEST_TAG)
    with db.transaction():
        return _act(db, [i for i in issues.get_many(db, issue_ids) if name not in i.tags], "tag", name)


def untag(db: Database, issue_ids: Sequence[int], name: str) -> Outcome:
    name = _one_line("tag", name, LONGEST_TAG)
    with db.transaction():
        return _act(db, [i for i in issues.get_many(db, issue_ids) if name in i.tags], "untag", name)


def comment(db: Database, issue_id: int, text: str) -> Outcome:
    with db.transaction():
        return _act(db, [issues.get(db, issue_id)], "comment", _text("comment", text, LONGEST_TEXT))


def merge(db: Database, issue_ids: Sequence[int], into: int) -> Outcome:
    """The survivor takes their evidence, now and in every later run."""
    with db.transaction():
        survivor = _survivor(db, into)
        if list(issue_ids) == [into]:
            raise TracesiftError(f"Issue {into} cannot be merged into itself.")
        if survivor.id != into and survivor.id in issue_ids:
            raise TracesiftError(f"Issue {into} is already merged into issue {survivor.id}.")
        survivors = issues.survivors(db)
        merging = _unmerged(db, [i for i in issue_ids if survivors.get(i) != survivor.id])
        if survivor.status == "closed" and not survivor.close_reason and merging:
            raise TracesiftError(
                f"Issue {survivor.id} has no evidence left. Reopen it, or merge the other way."
            )
        log = [Action(kind="merge", issue=issue.id, target=survivor.id) for issue in merging]
        actions.record(db, log)
        issues.follow_merges(db)
        return _conclude(db, log)


def create_issue(
    db: Database,
    name: str,
    category: Category,
    severity: Severity,
    selection: Selection,
    question: str | None = None,
) -> Issue:
    """`question` is what a judge can be asked to find more of it."""
    name = _one_line("name", name, LONGEST_NAME)
    question = question and _text("question", question, LONGEST_QUESTION)
    _check_choice("category", category, CATEGORIES)
    _check_choice("severity", severity, SEVERITIES)
    with db.transaction():
        causes = [Cause(signature=f"question:{question}", question=question)] if question else []
        action = Action(kind="create", issue=issues.add(db, category, severity, causes), value=name)
        actions.record(db, [action])
        _add_by_hand(db, action, selection)
        _conclude(db, [action])
        return issues.get(db, action.issue)


def flag(db: Database, issue_id: int, selection: Selection) -> Outcome:
    """Add conversations to an issue by hand. This also brings back one that was removed from it."""
    if not selection:
        raise TracesiftError("Choose at least one conversation.")
    with db.transaction():
        action = Action(kind="flag", issue=_survivor(db, issue_id).id, count=len(selection))
        actions.record(db, [action])
        _add_by_hand(db, action, selection)
        return _conclude(db, [action])


def remove_evidence(db: Database, issue_id: int, keys: Sequence[int]) -> Outcome:
    """Say that these conversations do not show the issue. They become its counter-examples."""
    with db.transaction():
        return rule_out(db, issue_id, {key: [] for key in _evidence_among(db, issue_id, keys)})


def rule_out(db: Database, issue_id: int, suspects: Selection) -> Outcome:
    """Make them counter-examples, whether they are evidence or only an evaluator's hits."""
    with db.transaction():
        _unmerged(db, [issue_id])
        filed = set(evidence.trajectories_of(db, issue_id))
        ruled_out = set(evidence.trajectories_of(db, issue_id, removed=True))
        if not (keys := [key for key in suspects if key not in ruled_out]):
            return _conclude(db, [])
        action = Action(kind="remove_evidence", issue=issue_id, count=len(keys))
        actions.record(db, [action])
        unfiled = _sightings(issue_id, {key: suspects[key] for key in keys if key not in filed})
        evidence.put(db, "evaluator", unfiled, {}, action.id)
        evidence.remove(db, action.id, issue_id, keys, moved=False)
        return _conclude(db, [action])


def restore_evidence(db: Database, issue_id: int, keys: Sequence[int]) -> Outcome:
    """Put back removed conversations, with the turns that they had."""
    removed = evidence.of_issue(db, issue_id, removed=True, trajectories=keys)
    return flag(db, issue_id, {entry.trajectory: entry.turns for entry in removed})


def split(db: Database, issue_id: int, keys: Sequence[int], name: str) -> Outcome:
    """Move some of an issue's evidence to a new issue of that name."""
    name = _one_line("name", name, LONGEST_NAME)
    with db.transaction():
        keys, issue = _evidence_among(db, issue_id, keys), issues.get(db, issue_id)
        part = issues.add(db, issue.category, issue.severity, [])
        action = Action(kind="split", issue=issue_id, value=name, target=part, count=len(keys))
        actions.record(db, [action])
        moving: dict[Slot, Sighting] = {
            (part, entry.trajectory, None): Sighting(entry.turns, entry.turns[:1], entry.reason)
            for entry in evidence.of_issue(db, issue_id, trajectories=keys)
        }
        evidence.put(db, "person", moving, {}, action.id)
        evidence.remove(db, action.id, issue_id, keys, moved=True)
        return _conclude(db, [action])


def undo(db: Database, action_ids: Sequence[int] = ()) -> Outcome:
    """Take back those actions, however old, or else the last click or command. Later ones still stand."""
    with db.transaction():
        undoing = [actions.get(db, i) for i in dict.fromkeys(action_ids)] or actions.last_batch(db)
        if not undoing:
            raise TracesiftError("There is nothing to undo.")
        for action in undoing:
            _check_undoable(db, action)
        ids = [action.id for action in undoing]
        actions.mark_undone(db, ids)
        evidence.take_back(db, ids)
        for made in filter(None, map(_issue_made, undoing)):
            issues.withdraw(db, made)
        issues.follow_merges(db)
        message = f"Undid: {_summary(undoing)}"
        refresh_from_board(db, _note(undoing, "Undo of "))
    return Outcome(message, [], [])


def switch_preference(db: Database, preference_id: int, *, on: bool) -> None:
    with db.transaction():
        if preference_id not in {preference.id for preference in list_preferences(db)}:
            raise NotFoundError(f"There is no preference {preference_id}.")
        actions.switch_preference(db, preference_id, on=on)
        refresh_from_board(db, f"Preference {preference_id} switched {'on' if on else 'off'}")


def _set_field(db: Database, issue_ids: Sequence[int], field: ActionKind, value: str) -> Outcome:
    """Confirming a run's value is an action too: from then on, no run changes it."""
    with db.transaction():
        found = issues.get_many(db, issue_ids)
        changing = [i for i in found if getattr(i, field) != value or field not in i.set_by_person]
        return _act(db, changing, field, value)


def _act(db: Database, changing: Iterable[Issue], kind: ActionKind, value: str) -> Outcome:
    log = [Action(kind=kind, issue=issue.id, value=value) for issue in changing]
    actions.record(db, log)
    return _conclude(db, log)


def _conclude(db: Database, log: Sequence[Action]) -> Outcome:
    if not log:
        return Outcome("Nothing had to change.", [], [])
    refresh_from_board(db, _note(log))
    ids = [action.id for action in log]
    return Outcome(_summary(log), ids, [p.rule() for p in list_preferences(db) if p.id in ids])


def _summary(log: Sequence[Action]) -> str:
    if len({(action.batch, action.kind) for action in log}) > 1:
        return "; ".join(map(describe, log)) + "."
    return describe(log[0], ", ".join(f"#{action.issue}" for action in log)) + "."


def _note(log: Sequence[Action], prefix: str = "") -> str:
    return prefix + _summary(log).removesuffix(".")


def _add_by_hand(db: Database, action: Action, selection: Selection) -> None:
    if gone := len(selection) - len(trajectories.ids(db, list(selection))):
        raise NotFoundError(f"{conversations(gone)} of those chosen can no longer be found in this project.")
    evidence.put(db, "person", _sightings(action.issue, selection), {}, action.id)


def _sightings(issue_id: int, selection: Selection) -> dict[Slot, Sighting]:
    return {
        (issue_id, key, None): Sighting(list(turns), list(turns[:1]), "") for key, turns in selection.items()
    }


def _evidence_among(db: Database, issue_id: int, keys: Sequence[int]) -> list[int]:
    _unmerged(db, [issue_id])
    if not keys:
        raise TracesiftError("Choose at least one conversation.")
    if others := sorted(set(keys) - set(evidence.trajectories_of(db, issue_id))):
        name = trajectories.ids(db, others[:1]).get(others[0], "that was chosen")
        raise TracesiftError(f"The conversation {name} is not evidence of issue {issue_id}.")
    return list(dict.fromkeys(keys))


def _survivor(db: Database, issue_id: int) -> Issue:
    return issues.get(db, issues.survivors(db).get(issue_id, issue_id))


def _unmerged(db: Database, issue_ids: Sequence[int]) -> list[Issue]:
    found = issues.get_many(db, issue_ids)
    for issue in found:
        if issue.merged_into:
            raise TracesiftError(
                f"Issue {issue.id} was merged into issue {issue.merged_into}. Act on that one, or undo the merge."
            )
    return found


def _issue_made(action: Action) -> int | None:
    return action.issue if action.kind == "create" else action.target if action.kind == "split" else None


def _check_undoable(db: Database, action: Action) -> None:
    if not action.by_person:
        raise TracesiftError(f"Action {action.id} was a run's. Change the issue's status instead.")
    if action.undone:
        raise TracesiftError(f"Action {action.id} is already undone.")
    if made := _issue_made(action):
        later = [other for other in actions.log(db, made) if other.by_person and other.id > action.id]
        if later:
            raise TracesiftError(f"That would delete issue {made}. First undo: {describe(later[-1])}.")


def _check_choice(what: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise TracesiftError(f"{value!r} is not a {what} to set here. Choose from: {', '.join(choices)}.")


def _one_line(what: str, text: str, limit: int) -> str:
    return _text(what, " ".join(text.split()), limit)


def _text(what: str, text: str, limit: int) -> str:
    if not text.strip():
        raise TracesiftError(f"The {what} cannot be empty.")
    if len(text) > limit:
        raise TracesiftError(
            f"The {what} is too long: {len(text):,} characters, where {limit:,} is the most."
        )
    return text.strip().encode(errors="replace").decode()
