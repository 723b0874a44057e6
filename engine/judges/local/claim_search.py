"""Looking for one claim: read the likeliest statements, learn from them what to read next, and repeat."""

import math
from collections.abc import Callable, Sequence
from itertools import compress

import numpy as np
from msgspec.structs import replace
from scipy.special import expit

from engine.judges.local.close_reading import Reader
from engine.judges.local.index import Numbers
from engine.judges.local.lexicon import ModelLexicon
from engine.judges.local.question import Claim
from engine.judges.local.relevance import admissibility, closeness, has_form_of
from engine.judges.local.scope import Scope, highest
from engine.judges.local.score_estimates import estimate_unread, vectors_of
from engine.judges.local.statements import STEPS, Kind, Statement
from engine.judges.local.trajectory_statements import stretch_at
from engine.models.local.embeddings import unit
from engine.models.local.network import Floats

Place = tuple[int, int]  # a trajectory's key and a turn's
FetchTexts = Callable[[Sequence[Place]], dict[Place, tuple[str, str]]]  # to the turn's text and thinking

GUESS_CEILING = 0.9
SETTLED = 0.7  # a trajectory that scores this much gains little from another statement
POOL = 6  # candidates weighed for each one that is read
TOO_ALIKE = 0.85
USUAL_TOKENS, PASSAGE_TOKENS, FRAME_TOKENS = 18, 60, 20
BULK_SHARE = 0.12
MOST_LIFT = 2.0
RESERVED = {(Kind.DONE, Kind.LOOKED, Kind.EMPTY, Kind.FAILED): 0.2, (Kind.FACT,): 0.12}
CAN_MATCH = 0.55
PLAIN_LOG_ODDS, OUTSHINING = 2.5, 0.9
DEED_SHOWN = 0.5
MERE_TALK = OTHER_DEED = 0.45
WHOLE_CANDIDATES = 2


class ClaimSearch:
    def __init__(self, claim: Claim, scope: Scope, fetch_texts: FetchTexts) -> None:
        self.claim = claim
        self._scope = scope
        self._index = index = scope.index
        self._fetch_texts = fetch_texts
        self._readers = [Reader(side, index.lexicon) for side in claim.alternatives]
        self._closeness = closeness(index, claim)
        self.is_read = np.zeros(len(index), bool)
        self._readings = np.zeros(len(index), np.float32)
        self._log_odds = (8 * self._closeness - 8).astype(np.float32)
        self._is_other_deed = np.zeros(len(index), bool)
        if claim.deed:
            is_own = (index.kinds == Kind.DONE) & has_form_of(index, claim.deed)
            self._is_other_deed = np.isin(index.kinds, (Kind.DONE, Kind.LOOKED)) & ~is_own
        self._rescore()

    def _rescore(self) -> None:
        weights, groups, read = admissibility(self.claim), self._index.groups, np.flatnonzero(self.is_read)
        is_act, of_read = self._index.kinds >= Kind.DONE, weights.take(groups[read])
        # Beside a step or fact that plainly is what was asked for, those that are only akin to it are not.
        best = self._log_odds[read[is_act[read] & (of_read > CAN_MATCH)]].max(initial=PLAIN_LOG_ODDS)
        chances = GUESS_CEILING * expit(self._log_odds - is_act * (OUTSHINING * (best - PLAIN_LOG_ODDS)))
        chances[read] /= GUESS_CEILING
        showing = read[chances[read] * of_read > DEED_SHOWN]
        if self._has_own_tool(showing):
            chances[self._is_other_deed] *= OTHER_DEED
        if self._is_about_deed(showing):
            weights[:, : Kind.DONE] *= MERE_TALK
        self.scores: Floats = chances * weights.take(
            groups
        )  # for every statement, the chance that it shows the claim
        if self.claim.is_any_step:
            self.scores = np.isin(self._index.kinds, STEPS).astype(np.float32)
        self.shown = self._scope.best(self.scores)  # the same for every trajectory
        self.shown_by_reading = self._scope.best(self.scores * self.is_read)

    def shows_all(self, parts: Sequence[Claim], at_least: float) -> bool:
        """Whether one step or fact shows the whole claim, and not just its most striking part."""
        read = np.flatnonzero(self.is_read & (self.scores > at_least))
        read = read[np.isin(self._index.kinds[read], (Kind.FACT, Kind.FAILED, Kind.EMPTY))]
        statements = self._statements(highest(read, self.scores, WHOLE_CANDIDATES).tolist())
        for part in parts:
            if statements and not part.is_absent:
                shown = Reader(part, self._index.lexicon).log_odds(statements) > 0
                statements = list(compress(statements, shown))
        return bool(statements)

    def read(self, count: int, worth: Floats | None = None) -> bool:
        """Read up to `count` more. `worth` is how much each trajectory matters. False when none is left."""
        chosen = self._choose(math.ceil(count / len(self._readers)), worth)
        if not len(chosen):
            return False
        statements = self._statements(chosen.tolist())
        self._readings[chosen] = np.max([reader.log_odds(statements) for reader in self._readers], axis=0)
        self.is_read[chosen] = True
        lexicon, read = self._index.lexicon, np.flatnonzero(self.is_read)
        readings = self._readings[read]
        if isinstance(lexicon, ModelLexicon):
            self._log_odds = estimate_unread(
                self._index, lexicon, self._closeness, read, readings, self._scope.present
            )
            # The models miss more than they invent, so a statement's likes can lift it but not sink it.
            readings = np.maximum(readings, np.minimum(self._log_odds[read], readings + MOST_LIFT))
        self._log_odds[read] = readings
        self._rescore()
        return True

    def _is_about_deed(self, showing: Numbers) -> bool:
        """Where the agent has a tool for the thing, talk of it does not show that it happened."""
        if self.claim.subject == "user" or self.claim.is_topic or self.claim.is_about_saying:
            return False
        kinds = self._index.kinds[showing[~self._index.is_detail[showing]]]
        return bool(np.isin(kinds, (Kind.DONE, Kind.FAILED, Kind.FACT)).any())

    def _has_own_tool(self, showing: Numbers) -> bool:
        """Where a tool has the question's own verb, updating a thing is not booking it."""
        brief = showing[(self._index.kinds[showing] == Kind.DONE) & ~self._index.is_detail[showing]]
        return not self._is_other_deed[brief].all()

    def _choose(self, count: int, worth: Floats | None) -> Numbers:
        scope, scores = self._scope, self.scores
        open_ = np.where(self.shown_by_reading < SETTLED, 1, 0.02) * (1 if worth is None else worth)
        reach = np.bincount(scope.occurring, open_[scope.places], len(scores))
        gains = scores * np.minimum(reach, 1 + 0.3 * np.log(np.maximum(reach, 1)))
        unread = self._scope.present[~self.is_read[self._scope.present]]
        ranked = self._contenders(unread, gains, POOL * count)
        for is_bulk in (self._index.is_stretch, self._index.is_detail):  # these would crowd out the rest
            is_late = is_bulk[ranked] & (np.cumsum(is_bulk[ranked]) > np.ceil(BULK_SHARE * count))
            ranked = np.concatenate([ranked[~is_late], ranked[is_late]])
        chosen: list[int] = []
        if not self.is_read.any():  # tools and facts are few and decisive, however they are worded
            for kinds, share in RESERVED.items():
                chosen += self._varied(ranked[np.isin(self._index.kinds[ranked], kinds)], int(share * count))
        numbers = np.array(list(dict.fromkeys(chosen + self._varied(ranked, count)))[:count], np.int64)
        sizes = self._index.table["token_count"][numbers]
        costs = (np.minimum(sizes, PASSAGE_TOKENS) + FRAME_TOKENS) / (USUAL_TOKENS + FRAME_TOKENS)
        return numbers[: np.searchsorted(np.cumsum(costs), count) + 1]  # a long one takes the time of two

    def _contenders(self, numbers: Numbers, gains: Floats, count: int) -> Numbers:
        """The best `count` of each sort that is chosen from, ranked together."""
        index = self._index
        is_bulk, kinds = index.is_stretch[numbers] | index.is_detail[numbers], index.kinds[numbers]
        sorts = [~is_bulk, index.is_stretch[numbers], index.is_detail[numbers]]
        sorts += [np.isin(kinds, reserved) & ~is_bulk for reserved in RESERVED if not self.is_read.any()]
        contenders = np.unique(np.concatenate([highest(numbers[sort], gains, count) for sort in sorts]))
        return highest(contenders, gains, len(contenders))

    def _varied(self, ranked: Numbers, count: int) -> list[int]:
        """The first `count`, putting off near copies: they will share the verdict of the one that is read."""
        pool, lexicon = ranked[: POOL * count], self._index.lexicon
        if len(pool) > count and isinstance(lexicon, ModelLexicon):
            vectors, groups = unit(vectors_of(self._index, lexicon, pool)), self._index.groups[pool]
            is_copy = np.tril((vectors @ vectors.T > TOO_ALIKE) & (groups[:, None] == groups), -1).any(axis=1)
            pool = pool[np.argsort(np.arange(len(pool)) + is_copy * 3 * count, kind="stable")]
        chosen: list[int] = pool[:count].tolist()
        return chosen

    def _statements(self, numbers: list[int]) -> list[Statement]:
        """With the text that the index only points at."""
        statements = {number: self._index.statement(number) for number in numbers}
        if stretches := [number for number in numbers if self._index.is_stretch[number]]:
            places = self._scope.locate(stretches)
            texts = self._fetch_texts(list(places.values()))
            for number, place in places.items():
                statement = statements[number]
                whole = texts.get(place, ("", ""))[statement.kind is Kind.THOUGHT]
                statements[number] = replace(statement, text=stretch_at(whole, statement.start or 0))
        return list(statements.values())
