"""Running a search with any judge: filters, the verdict cache, streaming and saving."""

from collections.abc import Iterable

from engine.judges.choice import chosen_judge, make_judge
from engine.judges.hosted import HostedJudge
from engine.judges.interface import Judge, Verdict
from engine.models.hosted.exchange import digest_of
from engine.runtime.jobs import Progress
from engine.search.quick import read_quickly
from engine.search.ranking import match_count
from engine.search.results import Results
from store import searches, trajectories, verdicts
from store.database import Database
from store.errors import TracesiftError
from store.records.filters import Filters
from store.records.search import Search
from store.verdicts import Ending
from store.vocabulary import JudgeName

MAX_QUESTION_CHARS = 1_000


def clean_question(text: str) -> str:
    """The form under which a question's verdicts and marks are kept."""
    question = " ".join(text.encode(errors="replace").decode().split())
    if not any(character.isalnum() for character in question):
        raise TracesiftError("Describe the behaviour to search for, in a few words.")
    if len(question) > MAX_QUESTION_CHARS:
        raise TracesiftError(
            f"A question can have {MAX_QUESTION_CHARS:,} characters. This has {len(question):,}."
        )
    return question


def new_search(
    db: Database,
    question: str,
    judge: JudgeName | None = None,
    filters: Filters | None = None,
    quick: bool = False,
    depth: int = 1,
) -> Search:
    """`quick` means nothing to the local judge, nor `depth` to a hosted one."""
    judge = chosen_judge(db, judge)
    return Search(
        question=clean_question(question),
        judge=judge,
        filters=filters or Filters(),
        quick=quick and judge != "local",
        depth=depth if judge == "local" else 1,
    )


def run_search(db: Database, search: Search, progress: Progress) -> Results:
    """`progress.partial` holds the results from the start, and keeps them if the search is stopped."""
    results = progress.partial = _candidates(db, search)
    try:
        if search.judge == "local":
            _search_locally(db, results, progress)
        else:
            _search_hosted(db, results, progress)
    finally:
        if results.verdicts:
            searches.save(db, search, match_count(db, results), len(results.candidates))
    return results


def preview(db: Database, search: Search) -> tuple[Results, str]:
    """Before a hosted search: the verdicts already paid for, and an estimate for the rest, if any is left."""
    results, judge = _candidates(db, search), _hosted_judge(db, search, Progress())
    _recall(db, results, judge)
    return results, _estimate(results, judge, results.pending) if results.pending else ""


def connect(db: Database, search: Search) -> None:
    """Load a hosted judge's SDK ahead of the search. It sends nothing, and fails without the key or extra."""
    _hosted_judge(db, search, Progress()).connect()


def _candidates(db: Database, search: Search) -> Results:
    revision = trajectories.latest_revision(db)
    return Results(search, trajectories.keys(db, search.filters, "newest"), revision)


def _hosted_judge(db: Database, search: Search, progress: Progress) -> HostedJudge:
    judge = make_judge(db, search.judge, progress)
    assert isinstance(judge, HostedJudge)
    return judge


def _search_locally(db: Database, results: Results, progress: Progress) -> None:
    """The local judge's verdicts depend on each other, so they are reused only for the very same candidates."""
    from engine.judges.local.judge import LocalJudge

    question, judge = results.search.question, LocalJudge(db, progress, results.search.depth)
    read_as = verdicts.digests(db, results.candidates)
    if ending := verdicts.ending(db, question, judge.identity, _state(read_as)):
        _recall(db, results, judge)
        results.read_closely = results.reused = ending.read_closely or 0
        return
    results.read_closely = 0
    progress.begin("Reading on this machine")
    for found in judge.scan(question, results.candidates):
        results.add(found)
        results.read_closely = judge.read_closely
    if not progress.notes:  # a note means that something was amiss, such as a missing model
        with db.transaction():
            verdicts.clear(db, question, judge.identity)
            _remember(db, question, judge, results.verdicts.values(), read_as)
            verdicts.add_ending(db, question, judge.identity, _state(read_as), Ending(judge.read_closely))


def _search_hosted(db: Database, results: Results, progress: Progress) -> None:
    question, judge = results.search.question, _hosted_judge(db, results.search, progress)
    _recall(db, results, judge)
    results.reused = len(results.candidates) - len(results.pending)
    if results.missed is not None:  # a quick search has ended here before: only its failures are left
        wanted = [key for key in results.pending if key in results.verdicts]
    else:
        wanted = results.pending
    if not wanted:
        return
    judge.connect()
    progress.note(_estimate(results, judge, wanted))
    read_as = verdicts.digests(db, wanted)
    learning = results.search.quick and results.missed is None
    for found in read_quickly(db, judge, results) if learning else judge.scan(question, wanted):
        results.add(found)
        _remember(db, question, judge, found, read_as)
    if learning and results.missed is not None:
        verdicts.add_ending(
            db, question, judge.identity, _unread_state(db, results), Ending(missed=results.missed)
        )


def _remember(
    db: Database, question: str, judge: Judge, found: Iterable[Verdict], read_as: dict[int, str]
) -> None:
    rows = [(v.trajectory, v.outcome, v.score, v.turns, v.reason) for v in found]
    verdicts.add(db, question, judge.identity, rows, read_as)


def _recall(db: Database, results: Results, judge: Judge) -> None:
    question = results.search.question
    results.add(Verdict(*row) for row in verdicts.load(db, question, judge.identity, results.candidates))
    if results.search.quick and (
        ending := verdicts.ending(db, question, judge.identity, _unread_state(db, results))
    ):
        results.missed = ending.missed


def _state(digests: dict[int, str]) -> str:
    return digest_of(sorted(digests.items()))


def _unread_state(db: Database, results: Results) -> str:
    return _state(verdicts.digests(db, [key for key in results.candidates if key not in results.verdicts]))


def _estimate(results: Results, judge: HostedJudge, keys: list[int]) -> str:
    lead = (
        "Estimate, if it has to read everything"
        if results.search.quick and results.missed is None
        else "Estimate"
    )
    return f"{lead}: {judge.estimate(keys).against_cap(judge.settings)}"
