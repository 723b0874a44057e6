"""What the local judge's stored results rest on. Light to import, so that a run can ask what is stale."""

from engine.judges.local.paraphrases import PARAPHRASES
from engine.models.local.catalog import judge_models
from engine.models.local.download import obtain_or_note
from engine.runtime import versions
from engine.runtime.jobs import Progress
from engine.screening.registry import DETECTORS
from engine.text.markdown import digest

LOCAL = "local judge"  # how each of its identities begins


def obtain_models(multilingual: bool, progress: Progress) -> str:
    return obtain_or_note(
        judge_models(multilingual), progress, "Searching by words alone, which misses other wordings."
    )


def index_method(models: str) -> str:
    facts = [detector.method for detector in DETECTORS.values() if detector.search]
    return f"{versions.SEARCH_INDEX}.{versions.TEXT} {digest(repr([facts, PARAPHRASES]))} {models}"


def identity(models: str, depth: int = 1) -> str:
    return f"{LOCAL} {versions.LOCAL_JUDGE} depth {depth} index {index_method(models)}"
