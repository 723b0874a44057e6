"""The local judge."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial

from msgspec.structs import replace

from engine.judges.interface import Verdict
from engine.judges.local import method
from engine.judges.local.answering import Answer
from engine.judges.local.claim_search import Place
from engine.judges.local.index import Index
from engine.judges.local.index_rows import make_rows
from engine.judges.local.indexing import choose_lexicon, current_index
from engine.judges.local.scope import Scope
from engine.models.local.project_language import is_multilingual, needs_multilingual
from engine.runtime.jobs import Progress
from engine.text.language import is_foreign
from store import search_index
from store.database import Database
from store.records.trajectory import Trajectory
from store.vocabulary import JudgeName

SHORT_LIST = 144  # statements read closely at each depth
READS_EACH = 16  # the most that are read for one trajectory, where there are few


class LocalJudge:
    """Reads `depth` short lists closely, and guesses from them at the rest."""

    name: JudgeName = "local"

    def __init__(self, db: Database, progress: Progress, depth: int = 1) -> None:
        self._db = db
        self._progress = progress
        self._depth = depth
        self.read_closely = 0

    @cached_property
    def _models(self) -> str:
        return method.obtain_models(is_multilingual(self._db), self._progress)

    @property
    def identity(self) -> str:
        """Ask after reading: it says so if any reading had no model."""
        return method.identity(self._models, self._depth)

    def read(self, question: str, trajectories: Sequence[Trajectory]) -> list[Verdict]:
        if not trajectories:
            return []
        dialogues = (
            " ".join(turn.text[:300] for turn in trajectory.turns[:12] if turn.role in ("human", "ai"))
            for trajectory in trajectories
        )
        lexicon = choose_lexicon(is_multilingual(self._db) or needs_multilingual(dialogues), self._progress)
        if not lexicon.has_models:
            self._models = lexicon.models
        places = range(len(trajectories))  # unstored trajectories have no keys to tell them apart
        placed = [replace(trajectory, key=place) for place, trajectory in enumerate(trajectories)]
        index = Index(lexicon).with_rows([make_rows(lexicon, placed)])
        answer = Answer(question, Scope(index, places), partial(_turn_texts, trajectories))
        for _ in answer.rounds(self._depth * min(SHORT_LIST, READS_EACH * len(places))):
            self._progress.check()
        verdicts = sorted(answer.verdicts(), key=lambda verdict: verdict.trajectory)
        for verdict, trajectory in zip(verdicts, trajectories, strict=True):
            verdict.trajectory = trajectory.key
        return verdicts

    def scan(self, question: str, keys: Sequence[int]) -> Iterator[list[Verdict]]:
        """The likely ones after each round of reading, and then a verdict on every key."""
        if not keys:
            return
        index = current_index(self._db, self._progress)
        self._models = index.lexicon.models
        if is_foreign(question) and not index.lexicon.multilingual:
            self._progress.note("These conversations are in English, and are searched best in English.")
        answer = Answer(question, Scope(index, keys), partial(search_index.turn_texts, self._db))
        shown: set[int] = set()
        for _ in answer.rounds(self._depth * SHORT_LIST):
            self.read_closely = answer.read_closely()
            verdicts = answer.verdicts(likely_or_among=shown)
            shown = {verdict.trajectory for verdict in verdicts if verdict.outcome != "no"}
            yield verdicts
            self._progress.check()
        yield answer.verdicts()


def _turn_texts(trajectories: Sequence[Trajectory], places: Sequence[Place]) -> dict[Place, tuple[str, str]]:
    return {
        (place, key): (turn.text, turn.thinking)
        for place, key in places
        for turn in trajectories[place].turns
        if turn.key == key
    }
