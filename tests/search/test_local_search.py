"""What the search does around the local judge. The judge's own quality is tested with it."""

from engine.judges.interface import Verdict
from engine.judges.local.judge import LocalJudge
from engine.runtime.jobs import Progress
from engine.search.search import new_search, run_search
from tests.support.builders import stored
from tests.support.searching import QUESTION, shop


def scripted(monkeypatch, note=None):
    scans = []

    def scan(judge, question, keys):
        scans.append(keys)
        judge.read_closely = 3
        if note:
            judge._progress.note(note)
        yield [Verdict(key, "no", 0.1) for key in keys]

    monkeypatch.setattr(LocalJudge, "scan", scan)
    return scans


def search(db, depth=1):
    return run_search(db, new_search(db, QUESTION, depth=depth), Progress())


def test_a_short_list_is_said_to_be_one_and_is_reused_until_something_changes(db, monkeypatch):
    stored(db, *shop(10))
    scans = scripted(monkeypatch)
    first, again = search(db), search(db)
    assert "short list of 3" in first.shortfall == again.shortfall
    assert again.verdicts == first.verdicts and len(scans) == 1
    search(db, depth=2)
    stored(db, *shop(1, first=10))
    assert len(search(db).verdicts) == 11 and len(scans) == 3


def test_verdicts_given_without_a_model_are_not_kept(db, monkeypatch):
    stored(db, *shop(4))
    scans = scripted(monkeypatch, note="The model cannot be downloaded.")
    search(db), search(db)
    assert len(scans) == 2
