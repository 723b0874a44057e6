"""The few optional questions whose answers start the Agent Overview."""

from collections.abc import Mapping
from dataclasses import dataclass

from engine.overview.document import add_items
from engine.overview.outline import Section
from store.database import Database
from store.errors import TracesiftError


@dataclass(frozen=True)
class Question:
    key: Section  # where the answer goes
    text: str
    example: str


QUESTIONS = (
    Question("purpose", "What does your agent do?", "Answers customers' questions about their orders."),
    Question(
        "context", "Who uses it, and what matters most?", "Shoppers. A wrong refund is the worst outcome."
    ),
    Question("watch", "What should every run watch for? One a line.", "The user asks to speak to a person"),
    Question(
        "expected", "What looks wrong but is normal? One a line.", "Repeated status checks are normal polling"
    ),
)


def save_answers(db: Database, answers: Mapping[str, str]) -> None:
    """`answers` is by each question's key. They join the Overview as a person's words; blank ones are skipped."""
    if unknown := answers.keys() - {question.key for question in QUESTIONS}:
        raise TracesiftError(f"There is no onboarding question {min(unknown)!r}.")
    with db.transaction():
        for question in QUESTIONS:
            if answers.get(question.key, "").strip():
                add_items(db, question.key, [answers[question.key]])
