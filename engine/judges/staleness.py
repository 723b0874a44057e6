"""Whether a judge would read again what was read before."""

from engine.judges.local import method
from engine.models.local.project_language import is_multilingual
from engine.runtime.jobs import Progress
from engine.runtime.versions import NO_MODEL, supersedes
from store.database import Database
from store.vocabulary import JudgeName


def was_paid_for(read_by: str) -> bool:
    return not read_by.startswith(method.LOCAL)


def would_read_again(db: Database, judge: JudgeName, read_by: str, progress: Progress) -> bool:
    """`read_by` is a judge's identity. Nothing is paid for twice, nor only because the judge was changed."""
    if was_paid_for(read_by):
        return False
    if judge != "local":
        return NO_MODEL in read_by
    return supersedes(method.identity(method.obtain_models(is_multilingual(db), progress)), read_by)
