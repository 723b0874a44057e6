"""From a question to a score for each trajectory: which claims to look for, and how they combine."""

import math
from collections.abc import Iterator

import numpy as np

from engine.judges.interface import Outcome, Verdict
from engine.judges.local.claim_search import ClaimSearch, FetchTexts
from engine.judges.local.question import parts_of, understand
from engine.judges.local.scope import Scope
from engine.judges.local.statements import Kind
from engine.models.local.network import Floats

FIRST_ROUND = 24
ROUND = 60
WHOLE_SHOWN = 0.6
MATCH_AT = 0.5
UNSURE_AT = 0.35

_SPEAKERS = {
    Kind.USER: "what the user said",
    Kind.AGENT: "what the agent said",
    Kind.REPORT: "what the agent said after acting",
    Kind.TALK: "what the agent said",
    Kind.THOUGHT: "the agent's reasoning",
    Kind.SYSTEM: "the system prompt",
    Kind.RESULT: "a tool result",
}


class Answer:
    """Gets better with each round of reading."""

    def __init__(self, question: str, scope: Scope, fetch_texts: FetchTexts) -> None:
        self._scope = scope
        self._fetch_texts = fetch_texts
        self._searches = [ClaimSearch(understand(question), scope, fetch_texts)]

    def rounds(self, budget: int) -> Iterator[int]:
        """Read about `budget` statements, pausing after each round with the number that it was allowed."""
        whole = self._searches[0]
        whole.read(FIRST_ROUND)
        parts = parts_of(whole.claim)
        # One step or fact may show all of "it tried and failed". Otherwise, each part needs its own turn.
        is_structural = whole.claim.subject != "user" and not all(part.is_any_step for part in parts)
        if parts and not (is_structural and whole.shows_all(parts, WHOLE_SHOWN)):
            self._searches = [ClaimSearch(part, self._scope, self._fetch_texts) for part in parts]
            for search in self._searches:
                search.read(FIRST_ROUND // len(parts))
        yield FIRST_ROUND
        share = ROUND // len(self._searches)
        for _ in range(math.ceil((budget - FIRST_ROUND) / ROUND)):
            if not any([search.read(share, self._worth(search)) for search in self._searches]):  # noqa: C419
                return
            yield ROUND

    def scores(self, without: ClaimSearch | None = None) -> Floats:
        scores = np.ones(len(self._scope.keys), np.float32)
        for search in self._searches:
            if search is not without:
                shown = search.shown
                scores = np.minimum(scores, 1 - shown if search.claim.is_absent else shown)
        return scores

    def read_closely(self) -> int:
        """How many trajectories had their likeliest statement read, and not guessed at."""
        is_read = np.ones(len(self._scope.keys), bool)
        for search in self._searches:
            is_read &= search.shown_by_reading >= search.shown
        return int(is_read.sum())

    def verdicts(self, likely_or_among: set[int] | None = None) -> list[Verdict]:
        """Likeliest first: on every trajectory, or only on the likely ones and those with the keys given."""
        scores = self.scores()
        ranked = np.argsort(-scores, kind="stable")
        if likely_or_among is not None:
            ranked = ranked[
                ((scores >= UNSURE_AT) | np.isin(self._scope.keys, list(likely_or_among)))[ranked]
            ]
        verdicts = [
            Verdict(key, _outcome(score), score)
            for key, score in zip(self._scope.keys[ranked].tolist(), scores[ranked].tolist(), strict=True)
        ]
        likely = ranked[: np.count_nonzero(scores >= UNSURE_AT)]
        for search in sorted(self._searches, key=lambda search: search.claim.is_absent):
            occurrences = self._scope.where_best(search.scores)[likely].tolist()
            for verdict, occurrence in zip(verdicts, occurrences, strict=False):
                self._explain(verdict, search, occurrence)
        return verdicts

    def _worth(self, search: ClaimSearch) -> Floats | None:
        """One part matters only where the others hold."""
        return self.scores(without=search) + 0.02 if len(self._searches) > 1 else None

    def _explain(self, verdict: Verdict, search: ClaimSearch, occurrence: int) -> None:
        if occurrence < 0:
            return
        number = self._scope.occurring[occurrence]
        statement = self._scope.index.statement(number)
        if search.claim.is_absent:
            reason = f"Nothing shows that {search.claim.text}."
        elif statement.kind not in _SPEAKERS:
            reason = statement.text
        else:
            how = "Shown by" if search.is_read[number] else "Like other matches in"
            reason = f"{how} {_SPEAKERS[statement.kind]}."
        verdict.reason = f"{verdict.reason} {reason}".strip()
        if not (search.claim.is_absent and verdict.turns):  # an absence has only its nearest miss to show
            verdict.turns = list(dict.fromkeys(verdict.turns + self._scope.turns[occurrence].tolist()))


def _outcome(score: float) -> Outcome:
    return "match" if score >= MATCH_AT else "unsure" if score >= UNSURE_AT else "no"
