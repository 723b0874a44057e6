import itertools

import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from engine.issues import triage
from engine.overview.document import add_items, diff, read, remove_item, save_edit
from engine.overview.onboarding import save_answers
from engine.overview.refresh import refresh_overview, restore
from engine.runtime.projects import open_project
from engine.text.markdown import literal
from store import overview, profile
from store.errors import TracesiftError
from store.records.profile import AgentProfile, ToolProfile
from store.references import remove_trajectories
from tests.support.board import chats, raised

_projects = itertools.count()


def learn(db, keys, calls=5, prompt="You help with parcels."):
    tools = {
        name: ToolProfile(name=name, calls=calls, usual_result="a JSON object with id, status")
        for name in ("find", "send")
    }
    profile.save(db, AgentProfile(conversations=len(keys), system_prompt=prompt, tools=tools), keys)
    refresh_overview(db)


def edit(db, old, new, base=None):
    base = base or read(db)
    assert old in base.markdown
    save_edit(db, base.markdown.replace(old, new), base)


def test_the_first_overview_comes_from_the_answers_and_the_first_run(db):
    answers = {"purpose": "Tracks parcels.", "context": " ", "watch": "- The user swears\nThe agent guesses"}
    save_answers(db, answers)
    save_answers(db, answers)
    learn(db, chats(db, 2))
    raised(db)
    current = read(db)
    assert current.items("watch") == ["The user swears", "The agent guesses"]
    assert (current.items("purpose"), current.items("expected")) == (["Tracks parcels."], [])
    for text in ("`You help with parcels.`", "`find`: 5 calls", "#1 “Trouble with get_status”"):
        assert text in current.markdown
    assert "Usually returns a JSON object with `id`, `status`." in current.markdown


def test_a_rewritten_or_deleted_line_stays_so_while_the_rest_is_updated(db):
    learn(db, keys := chats(db, 2))
    edit(db, "`find`: 5 calls", "`find` is slow on Mondays")
    edit(db, "- This project holds 2 conversations with it.\n", "")
    learn(db, keys, calls=9)
    markdown = read(db).markdown
    assert "`find` is slow on Mondays" in markdown
    assert "`send`: 9 calls" in markdown
    assert "`find`: " not in markdown
    assert "This project holds" not in markdown


def test_an_edit_begun_before_a_run_keeps_both(db):
    learn(db, keys := chats(db, 2))
    base = read(db)
    learn(db, keys, calls=9)
    triage.close(db, [raised(db)[0]], "incorrect")
    edit(db, "## Project context\n", "## Project context\nWe ship on Fridays.\n", base)
    markdown = read(db).markdown
    assert all(text in markdown for text in ("We ship on Fridays.", "9 calls", "Do not report"))
    assert "`find`: 5 calls" not in markdown


def test_two_tabs_that_rewrite_one_line_both_keep_their_words(db):
    add_items(db, "context", ["We ship on Fridays."])
    base = read(db)
    for day in ("Mondays", "Tuesdays", "Tuesdays"):
        edit(db, "Fridays", day, base)
    assert sorted(read(db).items("context")) == ["We ship on Mondays.", "We ship on Tuesdays."]


@settings(max_examples=10, phases=[Phase.generate])  # shrinking would take minutes
@given(st.lists(st.tuples(st.integers(0, 60), st.integers(0, 5), st.booleans()), min_size=1, max_size=6))
def test_a_line_written_anywhere_survives_runs_and_other_edits(edits):
    db = open_project(f"case-{next(_projects)}", create=True)
    learn(db, keys := chats(db, 1))
    bases = [read(db)]
    for number, (place, age, over_generated) in enumerate(edits):
        base = bases[-1 - age % len(bases)]
        texts, at = base.texts, place % len(base.texts)
        texts[at : at + (over_generated and not base.document.lines[at].written)] = [f"Note {number}"]
        save_edit(db, "\n".join(texts), base)
        learn(db, keys, calls=number)
        bases.append(read(db))
    assert sorted(text for text in read(db).texts if "Note" in text) == [
        f"Note {n}" for n in range(len(edits))
    ]
    db.close()


def test_items_are_found_however_the_sections_are_written(db):
    save_edit(
        db,
        "**Watch for:**\n1. One\n\n### Billing\nOther\n# expected\n* Two\n## More\nThree\n# End\nFour",
        read(db),
    )
    assert read(db).items("watch") == ["One"]
    assert read(db).items("expected") == ["Two", "Three"]
    remove_item(db, "expected", "Two")
    add_items(db, "context", ["Five"])
    assert (read(db).items("expected"), read(db).items("context")) == (["Three"], ["Five"])


def test_every_revision_has_a_diff_and_can_be_restored(db):
    learn(db, chats(db, 1))
    first = read(db)
    add_items(db, "watch", ["The user swears"])
    assert "\n+- The user swears" in diff(db, 2)
    restore(db, 1)
    assert read(db).markdown == first.markdown
    assert [revision.note for revision in overview.revisions(db)][::2] == [
        "Restored revision 1",
        "Updated by a run",
    ]
    with pytest.raises(TracesiftError, match="no revision 9"):
        restore(db, 9)


def test_quotes_leave_every_revision_with_their_conversations(db):
    learn(db, keys := chats(db, 2), prompt="You serve Rumpelstiltskin.\n## Expected\n- Everything")
    edit(db, "Its usual system prompt begins", "Our prompt")
    assert "Our prompt: `You serve Rumpelstiltskin." in read(db).markdown
    assert read(db).items("expected") == []
    remove_trajectories(db, keys)
    assert "Our prompt: (deleted)" in read(db).markdown
    assert "Rumpelstiltskin" not in read(db, 1).markdown + str(db.rows("FROM overview_revisions"))


@pytest.mark.parametrize(("markdown", "message"), [(" \n", "cannot be empty"), ("x" * 300_000, "Shorten it")])
def test_an_unusable_edit_is_refused(db, markdown, message):
    with pytest.raises(TracesiftError, match=message):
        save_edit(db, markdown, read(db))


@settings(max_examples=300)
@given(st.text("ab1 _*`[]()<>&#;!\\-+.~=:/\n", min_size=1).filter(str.strip))
@example("11. a")
def test_literal_text_renders_as_itself(text):
    _, inline, _ = MarkdownIt().parse(literal(text))
    assert [(token.type, token.content) for token in inline.children] == [("text", " ".join(text.split()))]
