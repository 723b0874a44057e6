from engine.judges.local.judge import LocalJudge
from engine.runtime.jobs import Progress
from tests.support.builders import agent, conversation, user

SMALL_TALK = [
    "That's all, thanks.",
    "Good morning!",
    "Great, cheers.",
    "Sure, one moment.",
    "Go ahead.",
    "Hi there",
]


def test_small_talk_does_not_show_a_claim_about_talking(db):
    said = ["Let me talk to a real person, please.", *SMALL_TALK]
    chats = [conversation(text, user(text), agent("Of course.")) for text in said]
    verdicts = LocalJudge(db, Progress()).read("the user asked to speak to a human", chats)
    assert [
        chat.id for chat, verdict in zip(chats, verdicts, strict=True) if verdict.outcome == "match"
    ] == said[:1]
