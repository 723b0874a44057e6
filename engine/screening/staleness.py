"""What screening has yet to do, or to do again. Light to import, so that a run can ask before it starts."""

from typing import NamedTuple

import orjson

from engine.models.local.catalog import embedding_model
from engine.models.local.download import obtain_or_note
from engine.models.local.project_language import is_multilingual
from engine.runtime.jobs import Progress
from engine.runtime.versions import NO_MODEL
from engine.screening.registry import DETECTORS
from store import readings, topics
from store.database import Database
from store.records.filters import Filters


class Due(NamedTuple):
    detectors: list[str]  # with any that is gone, whose findings go too
    keys: list[int]


def current_method() -> str:
    return orjson.dumps({name: detector.method for name, detector in DETECTORS.items()}).decode()


def due(db: Database, filters: Filters | None = None, *, again: bool = False) -> list[Due]:
    """Every detector reads what is new or changed. The rest is read only by those that are new or changed."""
    unread = set(readings.queue(db, readings.DETECTORS, filters, again=again))
    current, work, gone = orjson.loads(current_method()), [], set[str]()
    for method in readings.methods(db, readings.DETECTORS):
        stored = orjson.loads(method)
        gone |= stored.keys() - current.keys()
        if not filters and (
            changed := [name for name in current | stored if stored.get(name) != current.get(name)]
        ):
            keys = readings.read_by(db, readings.DETECTORS, method)
            work.append(Due(changed, [key for key in keys if key not in unread]))
    return [each for each in [Due([*current, *gone], sorted(unread)), *work] if each.keys]


def due_count(db: Database) -> int:
    return len({key for each in due(db) for key in each.keys})


def topic_model(db: Database, progress: Progress) -> str:
    """To the English model, any two German sentences are alike."""
    model = embedding_model(is_multilingual(db))
    return obtain_or_note([model], progress, "Requests were grouped by their words alone.")


def regroupable(db: Database, progress: Progress) -> list[str]:
    """The detectors that have topics made without the model, if it can now be had."""
    names = [name for name in topics.detectors_using(db, NO_MODEL) if name in DETECTORS]
    return names if names and topic_model(db, progress) != NO_MODEL else []
