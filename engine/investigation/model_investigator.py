"""Claude reads each group of findings, and confirms, splits or rejects it."""

from collections.abc import Sequence

from pydantic import BaseModel

from engine.investigation.model_prompt import INVESTIGATOR
from engine.investigation.rulings import own_signature, part_signature
from engine.models.conversation_tools import conversation_tools
from engine.models.excerpt import excerpt
from engine.models.hosted.claude import Claude, Request, Tool
from engine.models.hosted.instructions import with_overview
from engine.models.hosted.quoting import quote
from engine.text.display import shorten
from engine.text.personal_data import mask
from store import issues, rulings, trajectories
from store.database import Database
from store.records.finding import Finding, Proposal
from store.records.run import Conclusion, Ruling
from store.vocabulary import SEVERITIES

LISTED = 60
QUOTED = 5
QUOTED_TOKENS = 8_000
GROWTH = 2


class Cause(Conclusion):
    conversations: list[int]


class Investigation(BaseModel):
    causes: list[Cause]
    dismissed: list[int]


def due(db: Database, proposals: Sequence[Proposal]) -> list[Proposal]:
    """Groups that were never investigated, or have doubled since. The gravest first, in case the cap is met."""
    known = rulings.by_signature(db)
    waiting = [
        proposal
        for proposal in proposals
        if not proposal.one_off
        and (
            proposal.signature not in known
            or len(_members(proposal)) >= GROWTH * known[proposal.signature].size
        )
    ]
    return sorted(waiting, key=lambda proposal: -SEVERITIES.index(proposal.severity))


def investigate_with_claude(
    gateway: Claude, proposals: Sequence[Proposal], overview: str, repository_tools: Sequence[Tool]
) -> None:
    """Each ruling is saved as it comes. A group without one keeps the detectors' wording, and is asked again."""
    db = gateway.db
    board = "\n".join(
        f"#{issue.id} {issue.name} ({issue.status} {issue.close_reason or ''})"
        for issue in issues.list_issues(db, include_closed=True)
    )
    system = f"{with_overview(INVESTIGATOR, overview)}\n{quote('board', board)}"
    requests = (_request(gateway, system, proposal, repository_tools) for proposal in proposals)
    for request, reply in gateway.ask_many(requests):
        if reply.value is None:
            gateway.progress.note(f"A group was not investigated. {reply.failure}")
        elif not _save(db, request, reply.value):
            gateway.progress.note("A group was not investigated. The reply cited none of its conversations.")


def _members(proposal: Proposal) -> dict[int, Finding]:
    return {finding.trajectory: finding for finding in proposal.findings}


def _spread(keys: Sequence[int], count: int) -> list[int]:
    return [keys[index * len(keys) // count] for index in range(count)] if len(keys) > count else list(keys)


def _request(gateway: Claude, system: str, proposal: Proposal, repository_tools: Sequence[Tool]) -> Request:
    members = _members(proposal)
    listed = _spread(sorted(members), LISTED)
    suspicion = [proposal.name, proposal.description, *(f"{key}: {members[key].reason}" for key in listed)]
    parts = [quote("suspicion", "\n".join(suspicion), category=proposal.category, conversations=len(members))]
    for trajectory in trajectories.load(gateway.db, _spread(listed, QUOTED)):
        suspect = members[trajectory.key].turns
        text = excerpt(trajectory, QUOTED_TOKENS, keep=suspect).text
        parts.append(
            quote("conversation", text, id=trajectory.key, suspect_turns=trajectory.positions(suspect))
        )
    return Request(
        gateway.settings.investigator_model,
        system,
        "\n".join(parts),
        Investigation,
        listed,
        [*conversation_tools(gateway.db, set(listed)), *repository_tools],
        max_tokens=8_000,
        context=proposal,
    )


def _save(db: Database, request: Request, reply: Investigation) -> bool:
    proposal: Proposal = request.context
    listed = request.trajectories
    cited = [(cause, [key for key in cause.conversations if key in listed]) for cause in reply.causes]
    causes = sorted(((cause, keys) for cause, keys in cited if keys), key=lambda pair: -len(pair[1]))
    if reply.causes and not causes:
        return False
    size, found_as = len(_members(proposal)), own_signature(proposal.signature)
    with db.transaction():
        made = {proposal.signature: Ruling(size=size, conclusion=None, model=request.model)}
        placed: dict[int, str | None] = {key: None for key in reply.dismissed if key in listed and causes}
        was_split = any(own == found_as and part for (_, own), part in rulings.placements(db).items())
        split = was_split or len(causes) > 1
        for index, (cause, keys) in enumerate(causes):
            # The largest part keeps the signature, and with it any issue that is on the board already.
            signature = part_signature(found_as, db.new_keys("part")[0]) if index else proposal.signature
            made[signature] = Ruling(size=size, conclusion=_tidy(cause), model=request.model, split=split)
            placed |= dict.fromkeys(keys if split else (), signature)
        rulings.save(db, made, listed)
        rulings.place(db, {(key, found_as): part for key, part in placed.items()})
    return True


def _tidy(cause: Cause) -> Conclusion:
    return Conclusion(
        name=mask(shorten(cause.name, 120)),
        description=mask(cause.description[:4_000]),
        category=cause.category,
        severity=cause.severity,
        proposed_actions=[mask(shorten(action, 500)) for action in cause.proposed_actions[:6]],
        question=mask(shorten(cause.question, 300)),
    )
