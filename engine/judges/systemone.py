"""System One as a judge: one request gives the probability and picks the turn that shows it."""

from engine.judges.hosted import FIRST_PASS_TOKENS, HostedJudge, Reading
from engine.judges.interface import Outcome, Verdict
from engine.judges.prompts import SYSTEMONE_QUESTION, SYSTEMONE_TURN
from engine.models.hosted.exchange import digest_of
from engine.models.hosted.systemone import Answers, Choice, Request, SystemOne, systemone_model, systemone_url
from engine.runtime.jobs import Progress
from store.database import Database
from store.vocabulary import JudgeName

MATCH_FROM = 0.6
UNSURE_FROM = 0.4
MOST_OPTIONS = 200
CITED_FROM = 0.15


class SystemOneJudge(HostedJudge):
    name: JudgeName = "systemone"
    overhead_tokens = 200
    reply_tokens = 2

    def __init__(
        self, db: Database, progress: Progress, purpose: str = "search", run: int | None = None
    ) -> None:
        super().__init__(db, progress, purpose, run)
        self.model = systemone_model()
        method = digest_of(systemone_url(self.settings), SYSTEMONE_QUESTION, FIRST_PASS_TOKENS)
        self.identity = f"{self.model}/{method[:8]}"

    def new_gateway(self) -> SystemOne:
        return SystemOne(self.db, self.progress, self.purpose, self.run)

    def request(self, reading: Reading) -> Request:
        options = [str(position) for position in reading.excerpt.shown]
        turn = Choice(SYSTEMONE_TURN + reading.question, options)
        return Request(
            reading.excerpt.text or "(no turns)",
            {"match": SYSTEMONE_QUESTION + reading.question},
            reading.quoted,
            {"turn": turn} if 1 < len(options) <= MOST_OPTIONS else {},
            context=reading,
        )

    def interpret(self, reading: Reading, value: Answers) -> Verdict:
        score = value.yes["match"]
        outcome: Outcome = "match" if score >= MATCH_FROM else "unsure" if score >= UNSURE_FROM else "no"
        turns = sorted(value.choices.get("turn", {}).items(), key=lambda option: -option[1])
        cited = [int(option) for option, share in turns if share >= CITED_FROM and option.isdecimal()]
        return reading.verdict(outcome, score, cited)
