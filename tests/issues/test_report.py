from datetime import datetime, timedelta

from engine.issues import triage
from engine.issues.json_rows import issues_as_json
from engine.issues.report import board_row, issue_markdown
from engine.issues.update import add_evidence
from store.records.issue import Evidence
from tests.support.board import chats, raised, run_board, suspect
from tests.support.builders import agent, conversation, step, stored, user


def description(db, issue_id):
    return issues_as_json(db, [board_row(db, issue_id)])[0]["description"]


def test_how_often_an_issue_is_seen_follows_every_change_of_its_evidence(db):
    (first, keys), (second, _) = raised(db, "a", count=4), raised(db, "b", count=2)
    (spare, *_) = chats(db, 4, tool="a")

    def check(sentence):
        assert sentence in description(db, first)
        assert sentence in issue_markdown(db, first)

    check("Seen in 4 of 10 conversations (40%), and in 50% of the 8 that call a.")
    triage.remove_evidence(db, first, keys[:1])
    triage.split(db, first, keys[1:2], "Another cause")
    check("Seen in 2 of 10 conversations (20%), and in 25% of the 8 that call a.")
    add_evidence(db, first, [Evidence(issue=first, trajectory=spare, turns=[], reason="A hit")])
    check("Seen in 3 of 10 conversations (30%), and in 38% of the 8 that call a.")
    triage.merge(db, [second], first)
    check("Seen in 5 of 10 conversations (50%). First seen")
    assert "Seen in" not in description(db, second)
    triage.reword(db, first, description="Mine.")
    assert description(db, first) == "Mine."


def test_a_late_start_is_told_until_earlier_evidence_joins(db):
    start = datetime(2025, 3, 3)
    days = [0, 9, 9, 10, 10]
    early, *late = stored(
        db,
        *(
            conversation(f"c{n}", user("Hello"), step("get_status"), started_at=start + timedelta(days=day))
            for n, day in enumerate(days)
        ),
    )
    suspect(db, [one.key for one in late])
    (issue_id,) = run_board(db).created
    assert description(db, issue_id).endswith(
        "First seen on 12 Mar 2025, last on 13 Mar 2025; the traces from 3 Mar 2025 until then do not show it."
    )
    triage.flag(db, issue_id, {early.key: []})
    assert description(db, issue_id).endswith("First seen on 3 Mar 2025, last on 13 Mar 2025.")


def test_markdown_for_a_ticket_masks_personal_data(db):
    record = {"first_name": "Ingrid", "card": "4111 1111 1111 1111"}
    reply = agent(f"Thanks, Ingrid. {'Noted. ' * 53}Card 4111 1111 1111 1111 is on file.")
    (one,) = stored(db, conversation("ingrid@mail.org", user("Hello"), step("get_status", {}, record), reply))
    suspect(db, [one.key], turns=[2, 3], reason="It greets Ingrid.")
    markdown = issue_markdown(db, run_board(db).created[0])
    assert "Thanks, [name]." in markdown
    assert not any(value in markdown for value in ("Ingrid", "4111", "mail.org"))
