"""Claude as a judge: it answers with a verdict, the turns that show it, and one sentence."""

from typing import Literal

from pydantic import BaseModel, Field

from engine.judges.hosted import FIRST_PASS_TOKENS, HostedJudge, Reading
from engine.judges.interface import Outcome, Verdict
from engine.judges.prompts import CLAUDE_INSTRUCTIONS
from engine.models.hosted.claude import Claude, Request, claude_url
from engine.models.hosted.exchange import digest_of
from engine.models.hosted.quoting import quote
from engine.runtime.jobs import Progress
from engine.text.display import shorten
from store.database import Database
from store.vocabulary import JudgeName

MAX_TOKENS = 2_048  # thinking counts too
REASON_CHARS = 300
SCORE_RANGES: dict[Outcome, tuple[float, float]] = {
    "match": (0.6, 1.0),
    "unsure": (0.4, 0.59),
    "no": (0.0, 0.39),
}


class SearchVerdict(BaseModel):
    reason: str = Field(
        description="One short sentence for the analyst: what in the conversation decides it."
    )
    turns: list[int] = Field(
        description="Numbers of up to five turns that show it, best first. Empty for no."
    )
    verdict: Literal["no", "unsure", "match"]
    probability: float = Field(description="From 0 to 1: how likely it is that the description is true.")


class ClaudeJudge(HostedJudge):
    name: JudgeName = "claude"
    overhead_tokens = 500
    reply_tokens = 150

    def __init__(
        self, db: Database, progress: Progress, purpose: str = "search", run: int | None = None
    ) -> None:
        super().__init__(db, progress, purpose, run)
        self.model = self.settings.screener_model
        method = digest_of(claude_url(self.settings), CLAUDE_INSTRUCTIONS, FIRST_PASS_TOKENS)
        self.identity = f"{self.model}/{method[:8]}"

    def new_gateway(self) -> Claude:
        return Claude(self.db, self.progress, self.purpose, self.run)

    def request(self, reading: Reading) -> Request:
        return Request(
            self.model,
            CLAUDE_INSTRUCTIONS + reading.question,
            quote("conversation", reading.excerpt.text),
            SearchVerdict,
            reading.quoted,
            max_tokens=MAX_TOKENS,
            effort="low",
            context=reading,
        )

    def interpret(self, reading: Reading, value: SearchVerdict) -> Verdict:
        low, high = SCORE_RANGES[value.verdict]  # so that the order never contradicts the verdicts
        score = max(low, min(value.probability, high))
        return reading.verdict(value.verdict, score, value.turns, shorten(value.reason, REASON_CHARS))
