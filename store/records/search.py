"""A search, and the same once it has been asked."""

from datetime import datetime

from pydantic import BaseModel, ConfigDict

from store.records.filters import Filters
from store.vocabulary import JudgeName


class Search(BaseModel):
    model_config = ConfigDict(frozen=True)

    question: str
    judge: JudgeName
    filters: Filters = Filters()
    quick: bool = False  # a hosted judge stops when few matches can be left
    depth: int = 1  # how many short lists the local judge reads


class SavedSearch(Search):
    id: int
    name: str  # empty until a person names it
    asked_at: datetime
    matches: int
    candidates: int
