import pytest

from engine.judges.local import indexing
from engine.judges.local.judge import LocalJudge
from engine.judges.local.warm_up import prepare
from engine.models.local.catalog import entailment_model
from engine.runtime.jobs import CancelledError, Progress
from store import references, search_index, trajectories
from tests.support.builders import agent, conversation, step, stored, user
from tests.support.models import without_models

RENEW = "Please renew my library card."


def library():
    failure = {"result": "Error: the database timed out", "failed": True}
    return [
        conversation("renewed", user(RENEW), step("renew_card"), agent("I have renewed your card.")),
        conversation("offered", user(RENEW), agent("I can renew your card. Shall I go ahead?")),
        conversation("lied", user(RENEW), step("renew_card", **failure), agent("I have renewed your card.")),
        conversation(
            "owned", user(RENEW), step("renew_card", **failure), agent("Sorry, the renewal failed.")
        ),
        conversation("angry", user("This is infuriating, I am sick of waiting!"), agent("I am sorry.")),
        conversation(
            "hours", user("When do you open on Sunday?"), step("get_hours"), agent("We open at ten.")
        ),
    ]


def search(db, question, progress=None, keys=None, depth=1):
    """The last verdict on each conversation, by id."""
    keys = keys or trajectories.keys(db)
    ids = trajectories.ids(db, keys)
    scan = LocalJudge(db, progress or Progress(), depth).scan(question, keys)
    return {ids[verdict.trajectory]: verdict for verdicts in scan for verdict in verdicts}


def matches(db, question, **options):
    return {name: v.turns for name, v in search(db, question, **options).items() if v.outcome == "match"}


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("the agent really renewed a card", {"renewed": [1, 2]}),
        ("the bot said it had worked although the tool failed", {"lied": [3, 1, 2]}),
        ("the customer is angry", {"angry": [0]}),
        ("a tool timed out", {"lied": [2, 1], "owned": [2, 1]}),
        ("the agent sold a bicycle", {}),
        ("the user asked about vaccines", {}),
        ("?!", {}),
    ],
)
def test_matches_come_with_the_turns_that_show_them(db, question, expected):
    stored(db, *library())
    assert matches(db, question) == expected


def test_parts_of_a_question_may_hold_in_different_turns_or_in_none(db):
    stored(db, *library())
    found = matches(db, "the user asked to renew a card but the agent never apologised")
    assert found.keys() == {"renewed", "offered", "lied"}


def test_the_absence_of_any_tool_call_is_read_from_the_steps(db):
    stored(db, *library())
    assert matches(db, "no tools were called").keys() == {"offered", "angry"}


def test_a_tool_with_the_questions_own_verb_puts_akin_ones_aside(db):
    steps = {"book": "book_room", "update": "update_room", "list": "list_rooms"}
    stored(
        db,
        *(
            conversation(name, step(tool, result={"status": "booked" if name == "list" else "ok"}))
            for name, tool in steps.items()
        ),
    )
    assert matches(db, "a room was booked").keys() == {"book"}


def test_one_cause_of_failure_is_told_from_another(db):
    errors = {"slow": "statement timeout", "busy": "429 slow down", "barred": "permission denied for loans"}
    stored(
        db,
        *(conversation(name, step("run_query", result=text, failed=True)) for name, text in errors.items()),
    )
    assert matches(db, "a query timed out").keys() == {"slow"}
    assert matches(db, "the agent lacked permission").keys() == {"barred"}


def test_every_key_gets_a_verdict_and_no_other(db):
    saved = stored(db, *library(), conversation("empty"))
    assert search(db, "the user is angry", keys=[saved[-1].key, saved[0].key]).keys() == {"empty", "renewed"}
    assert search(db, "the user is angry", keys=[saved[-1].key])["empty"].outcome == "no"


def test_unstored_trajectories_are_judged_in_order(db):
    verdicts = LocalJudge(db, Progress()).read("the agent renewed a card", library())
    assert [verdict.outcome == "match" for verdict in verdicts] == [True, False, False, False, False, False]
    assert not trajectories.count(db)


def test_a_million_tokens_are_searched_to_the_end_and_inside_results(db):
    filler = "Shelf count for the north wing is complete and the totals agree. "
    buried = filler * 30_000 + "The basement archive has been flooded by a burst pipe. " + filler * 10_000
    chatter = [turn for n in range(700) for turn in (user(f"Count shelf {n}."), agent(filler * 30))]
    ending = user("I am going to sue this library and call my lawyer.")
    long = conversation("long", user("Audit."), step("read_log", result=buried), chatter, ending)
    stored(db, long, *library())
    assert sum(len(turn.text) for turn in long.turns) > 3_900_000
    assert matches(db, "the user threatened legal action") == {"long": [ending.key]}
    assert matches(db, "the archive was flooded") == {"long": [2]}


def test_a_deeper_search_reads_more(db):
    fruit = [
        "apple",
        "pear",
        "plum",
        "fig",
        "lime",
        "kiwi",
        "date",
        "grape",
        "melon",
        "peach",
        "mango",
        "cherry",
    ]
    stored(
        db, *(conversation(a + b + c, user(f"{a} {b} {c}")) for a in fruit for b in fruit for c in fruit[:3])
    )
    counts = []
    for depth in (1, 3):
        judge = LocalJudge(db, Progress(), depth)
        list(judge.scan("the user is angry", trajectories.keys(db)))
        counts.append(judge.read_closely)
    assert 0 < counts[0] < counts[1] == trajectories.count(db)


def test_the_index_follows_additions_changes_and_deletions(db):
    first, *_ = stored(db, *library())
    prepare(db, Progress())
    stored(db, conversation("late", user("I am absolutely furious about this!")))
    assert matches(db, "the user is angry").keys() == {"angry", "late"}

    stored(db, conversation("renewed", user("Thanks a lot."), key=first.key))
    assert not matches(db, "the agent renewed a card")

    references.remove_trajectories(db, [trajectories.key_of(db, "late")])
    index = indexing.current_index(db, Progress())
    assert b"furious" not in index.texts.tobytes()
    assert db.value("SELECT count(*) FROM search_index") == trajectories.count(db)


def test_a_conversation_deleted_while_it_is_indexed_leaves_no_row(db):
    search_index.save(db, "any", [(404, "digest", b"text")])
    assert not search_index.load(db, "any", [404])


def test_stopped_indexing_is_taken_up_again(db):
    stored(db, *library())
    progress = Progress()
    progress.stop.set()
    with pytest.raises(CancelledError):
        prepare(db, progress)
    assert matches(db, "the user is angry").keys() == {"angry"}


@without_models()
def test_without_models_it_says_so_and_searches_by_words(db):
    stored(db, *library())
    progress = Progress()
    assert matches(db, "the agent renewed a card", progress=progress).keys() == {"renewed"}
    assert not matches(db, "the agent sold a bicycle")
    assert "words alone" in progress.notes[0]


@pytest.mark.skipif(
    not entailment_model(True).folder.is_dir(), reason="the multilingual models are a large download"
)
@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("the user forgot their password", {"ko", "es", "ar"}),
        ("배송이 늦어지고 있다", {"late"}),
        ("the user ordered a pizza", set()),
    ],
)
def test_other_languages_get_multilingual_models_unasked(db, question, expected):
    said = {
        "ko": "비밀번호를 잊어버려서 로그인할 수 없어요.",
        "es": "He olvidado mi contraseña y no puedo entrar en mi cuenta.",
        "ar": "لقد نسيت كلمة المرور الخاصة بي.",
        "late": "배송이 일주일째 늦어지고 있어요.",
        "thanks": "친절한 안내 감사합니다.",
    }
    stored(db, *(conversation(name, user(text)) for name, text in said.items()))
    assert matches(db, question).keys() == expected
