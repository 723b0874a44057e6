"""The hosted stages of a run, and what they are likely to cost."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from engine.fixes.repository import checkout, read_tools
from engine.investigation import model_investigator
from engine.models.hosted.claude import Claude
from engine.models.hosted.errors import SpendCapError
from engine.models.hosted.instructions import CATEGORY_LIST, with_overview
from engine.models.hosted.pricing import Estimate, estimate, tokens_in
from engine.models.hosted.systemone import SystemOne, systemone_model
from engine.overview.memory import brief_for_models
from engine.runtime.jobs import Progress
from engine.screening import model_screeners
from engine.screening.model_prompt import SCREENER
from store import readings, settings, trajectories
from store.database import Database
from store.records.filters import Filters
from store.records.finding import Proposal
from store.records.run import RunRecord
from store.vocabulary import JudgeName

SKELETON_TOKENS = 400
SCREENING_REPLY_TOKENS = 600
INVESTIGATION_TOKENS = 30_000, 2_000  # in and out, with a few tool calls


def estimate_run(db: Database, judge: JudgeName, filters: Filters | None, batch: bool = False) -> str:
    if judge == "local":
        return "The local judge is free, and sends nothing."
    chosen, keys = settings.load(db), list(readings.queue(db, judge, filters))
    text = f"Screening {len(keys):,} conversations takes {_screening(db, judge, keys, batch).against_cap(chosen)}"
    if judge == "claude":
        each = estimate(chosen.investigator_model, 1, *INVESTIGATION_TOKENS)
        text += f" Investigating each group of findings takes {each}, and so may writing its evaluator."
    return text


@contextmanager
def until_cap(progress: Progress) -> Iterator[None]:
    """Meeting the cap ends a hosted stage, not the run: what was learned still reaches the board."""
    try:
        yield
    except SpendCapError as error:
        progress.note(str(error))


def screen(
    db: Database, record: RunRecord, queue: Mapping[int, str], progress: Progress, batch: bool
) -> None:
    progress.begin("Screening with the judge", len(queue))
    try:
        with until_cap(progress):
            if record.judge == "claude":
                model_screeners.screen_with_claude(
                    Claude(db, progress, "screen", record.id, batch), queue, brief_for_models(db)
                )
            else:
                model_screeners.screen_with_systemone(SystemOne(db, progress, "screen", record.id), queue)
    finally:
        record.not_judged = len(readings.queue(db, record.judge, Filters(keys=list(queue))))
        record.judged = len(queue) - record.not_judged


def investigate(db: Database, record: RunRecord, proposals: Sequence[Proposal], progress: Progress) -> bool:
    """True if there are new rulings."""
    if not (waiting := model_investigator.due(db, proposals)):
        return False
    progress.begin("Investigating with Claude")
    try:
        with until_cap(progress):
            gateway = Claude(db, progress, "investigate", record.id)
            with checkout(db) as clone:
                tools = read_tools(clone) if clone else []
                model_investigator.investigate_with_claude(gateway, waiting, brief_for_models(db), tools)
    finally:
        record.not_investigated = len(model_investigator.due(db, waiting))
        record.investigated = len(waiting) - record.not_investigated
    return record.investigated > 0


def _screening(db: Database, judge: JudgeName, keys: list[int], batch: bool) -> Estimate:
    if judge == "claude":
        calls = math.ceil(len(keys) / model_screeners.GROUP)
        prefix = tokens_in(with_overview(SCREENER, brief_for_models(db)))
        tokens = calls * prefix + len(keys) * SKELETON_TOKENS
        return estimate(
            settings.load(db).screener_model, calls, tokens, calls * SCREENING_REPLY_TOKENS, batch
        )
    sizes = (row.chars // 3 for row in trajectories.summaries(db, Filters(keys=keys)))
    tokens = sum(min(size, model_screeners.STATE_TOKENS) + tokens_in(CATEGORY_LIST) for size in sizes)
    return estimate(systemone_model(), len(keys), tokens, 0)
