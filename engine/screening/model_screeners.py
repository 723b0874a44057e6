"""Hosted screening. Answers are saved as they come, so a stopped run resumes where it was."""

import itertools
import random
import re
from collections.abc import Iterator, Mapping, Sequence

from pydantic import BaseModel

from engine.models.conversation_tools import conversation_tools
from engine.models.excerpt import excerpt, likeliest_turns
from engine.models.hosted import claude, systemone
from engine.models.hosted.instructions import with_overview
from engine.models.hosted.quoting import quote
from engine.screening.model_prompt import SCREENER
from engine.screening.skeleton import skeleton
from engine.text.display import shorten
from engine.text.personal_data import mask
from store import findings, readings, trajectories
from store.database import Database
from store.records.finding import Finding
from store.records.trajectory import Trajectory
from store.vocabulary import CATEGORY_MEANINGS, Category

GROUP = 20
RETRY_GROUP = 5  # so that one conversation that is always refused does not hold back many
REASON_CHARS = 300
STATE_TOKENS = 3_000
SUSPECT_FROM = 0.7  # above a half, since each conversation is asked many questions

Answers = Mapping[int, list[Finding] | None]  # by trajectory; None where it was not judged


class Suspect(BaseModel):
    id: int
    category: Category
    reason: str


class Screening(BaseModel):
    suspects: list[Suspect]
    clean: int


def screen_with_claude(gateway: claude.Claude, queue: Mapping[int, str], overview: str) -> None:
    db = gateway.db
    system = with_overview(SCREENER, overview)
    tried = readings.unanswered(db, gateway.judge)
    _ask_claude(gateway, system, queue, [key for key in queue if key not in tried], GROUP, "")
    again = sorted(readings.unanswered(db, gateway.judge) & queue.keys())
    random.Random(gateway.run).shuffle(again)
    # The run's number makes it a new request: the same one would be answered from the log.
    _ask_claude(gateway, system, queue, again, RETRY_GROUP, f" This is another try, in run {gateway.run}.")


def screen_with_systemone(gateway: systemone.SystemOne, queue: Mapping[int, str]) -> None:
    questions = {
        str(name): f"Is this true of the conversation? {text}" for name, text in CATEGORY_MEANINGS.items()
    }
    requests = (
        systemone.Request(
            excerpt(trajectory, STATE_TOKENS).text, questions, [trajectory.key], context=trajectory
        )
        for trajectory in _stream(gateway.db, list(queue))
    )
    for replies in gateway.ask_in_groups(requests):
        answers: dict[int, list[Finding] | None] = {}
        for request, reply in replies:
            answers[request.context.key] = reply.value and [
                _finding(gateway.judge, request.context, category, meaning)
                for category, meaning in CATEGORY_MEANINGS.items()
                if reply.value.yes[category] >= SUSPECT_FROM
            ]
            if reply.failure:
                gateway.progress.note(f"Some conversations were not judged. {reply.failure}")
        _save(gateway, systemone.systemone_model(), queue, answers)


def _ask_claude(
    gateway: claude.Claude, system: str, queue: Mapping[int, str], keys: Sequence[int], size: int, remark: str
) -> None:
    def requests() -> Iterator[claude.Request]:
        stream = _stream(gateway.db, keys)
        while group := {trajectory.key: trajectory for trajectory in itertools.islice(stream, size)}:
            skeletons = [
                quote("conversation", skeleton(trajectory), id=key) for key, trajectory in group.items()
            ]
            yield claude.Request(
                gateway.settings.screener_model,
                system,
                "\n".join([*skeletons, f"Screen these {len(group)} conversations.{remark}"]),
                Screening,
                list(group),
                conversation_tools(gateway.db, set(group)),
                max_rounds=4,
                effort="low",
            )

    for replies in gateway.ask_in_groups(requests()):
        answers: dict[int, list[Finding] | None] = {}
        for request, reply in replies:
            answers |= _checked(gateway, request.trajectories, reply)
        _save(gateway, gateway.settings.screener_model, queue, answers)


def _checked(gateway: claude.Claude, keys: Sequence[int], reply: claude.Reply[Screening]) -> Answers:
    """The others count as clean only if the reply accounts for every conversation that it was given."""
    if reply.value is None:
        gateway.progress.note(f"A screening reply was no use. {reply.failure}")
        return dict.fromkeys(keys)
    suspects = {suspect.id: suspect for suspect in reply.value.suspects if suspect.id in keys}
    if not (adds_up := len(suspects) + reply.value.clean == len(keys)):
        gateway.progress.note("A screening reply cited unknown ids or left conversations out.")
    answers: dict[int, list[Finding] | None] = {key: [] if adds_up else None for key in keys}
    for trajectory in trajectories.load(gateway.db, list(suspects)):
        suspect = suspects[trajectory.key]
        answers[trajectory.key] = [_finding(gateway.judge, trajectory, suspect.category, suspect.reason)]
    return answers


def _finding(judge: str, trajectory: Trajectory, category: Category, reason: str) -> Finding:
    words = set(re.findall(r"[\w-]+", reason))
    tool = next((step.call.name for step in trajectory.steps() if step.call.name in words), None)
    return Finding(
        trajectory=trajectory.key,
        turns=[trajectory.turns[position].key for position in likeliest_turns(trajectory, reason, 2)],
        category=category,
        detector=judge,
        signature=f"{judge}:{category}:{tool or ''}",
        reason=mask(shorten(reason, REASON_CHARS)),
        tool=tool,
    )


def _save(
    gateway: claude.Claude | systemone.SystemOne, model: str, queue: Mapping[int, str], answers: Answers
) -> None:
    judged = {key: found for key, found in answers.items() if found is not None}
    with gateway.db.transaction():
        findings.replace(gateway.db, gateway.judge, list(judged), itertools.chain(*judged.values()))
        readings.mark_read(
            gateway.db, gateway.judge, model, {key: queue[key] if key in judged else None for key in answers}
        )
    gateway.progress.done += len(judged)  # `advance` would stop here, and drop replies that are paid for


def _stream(db: Database, keys: Sequence[int]) -> Iterator[Trajectory]:
    return itertools.chain.from_iterable(trajectories.batches(db, keys))
