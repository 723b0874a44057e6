import gzip
import json
import re

import pytest

from engine.clusters.flow import departures, tool_flow
from engine.clusters.health import ranked_clusters
from engine.clusters.update import is_stale, update_clusters
from engine.runtime.jobs import Progress
from store import clusters, references, trajectories
from store.records.filters import Filters
from tests.support.builders import conversation, stored, user
from tests.support.claude_stand_in import prompt_of, refusal
from tests.support.helpdesk import TOPICS, town_hall
from tests.support.paths import SHARED, needs_shared


def top_level(db):
    ids = clusters.conversation_ids(db)
    return {c.id: (c.name, set(ids[c.id])) for c in clusters.list_clusters(db) if c.parent is None}


@pytest.fixture
def clustered(db):
    stored(db, *town_hall(["library", "parking", "rubbish"], 30))
    update_clusters(db, Progress())
    return top_level(db)


def test_clusters_are_the_topics_and_are_named_for_them(db, clustered):
    assert len(clustered) == 3
    for key, (name, ids) in clustered.items():
        (topic,) = {conversation_id.split("-")[0] for conversation_id in ids}
        assert topic in name.lower()
        assert trajectories.count(db, Filters(cluster=key)) == 30
    assert not is_stale(db)


def test_a_few_arrivals_join_and_move_nothing(db, clustered):
    before = clusters.members(db, trajectories.keys(db))
    stored(db, *town_hall(["library"], 3, "late"))
    update_clusters(db, Progress())
    assert clusters.members(db, list(before)) == before
    (library,) = (ids for name, ids in top_level(db).values() if "library" in name.lower())
    assert len(library) == 33


def test_clusters_keep_id_and_name_when_a_new_topic_arrives(db, clustered):
    stored(db, *town_hall(TOPICS, 25, "late"))
    update_clusters(db, Progress())
    after = top_level(db)
    for key, (name, ids) in clustered.items():
        assert after[key][0] == name
        assert ids < after[key][1]
    (new,) = after.keys() - clustered.keys()
    assert "swimming" in after[new][0].lower()


def test_the_worst_cluster_ranks_first_and_the_flow_shows_where_it_goes_wrong(db, clustered):
    worst = next(row for row in ranked_clusters(db) if row.cluster.parent is None)
    assert ("parking" in worst.cluster.name.lower(), worst.failing) == (True, 10)
    ((move, usual),) = departures(tool_flow(db, worst.cluster.id))
    assert (move.source[1], move.target[1], usual.target[1]) == ("identify", "call_office", "issue_permit")


def test_a_name_goes_with_a_deleted_conversation_and_is_made_again(db, clustered):
    references.remove_trajectories(db, [trajectories.key_of(db, "library-0")])
    assert not any("library" in cluster.name.lower() for cluster in top_clusters(db))
    update_clusters(db, Progress())
    assert any("library" in cluster.name.lower() for cluster in top_clusters(db))


def top_clusters(db):
    return [cluster for cluster in clusters.list_clusters(db) if cluster.parent is None]


@pytest.mark.parametrize(
    "texts", [["hi"], [""] * 12, ["the same thing"] * 40, ["退款申请", "退款进度", "修改地址"] * 9]
)
def test_odd_projects_are_clustered_whole(db, texts, monkeypatch):
    monkeypatch.setattr("engine.clusters.placing.is_multilingual", lambda db: False)  # spares a download
    stored(db, *(conversation(str(number), user(text)) for number, text in enumerate(texts)))
    update_clusters(db, Progress())
    assert sum(len(ids) for _, ids in top_level(db).values()) == len(texts)


def test_claude_names_clusters_once_and_a_refusal_keeps_the_terms(db, clustered, claude):
    def name(body):
        ids = re.findall(r'id="(\d+)"', prompt_of(body))
        named = {"names": [{"id": int(key), "name": f"Named {key}"} for key in [*ids, 999]]}
        return refusal() if "rubbish" in prompt_of(body) else named

    claude.script = name
    update_clusters(db, Progress())
    assert not claude.requests
    update_clusters(db, Progress(), "claude")
    for key, (name, _) in top_level(db).items():
        assert name == (clustered[key][0] if "rubbish" in clustered[key][0].lower() else f"Named {key}")
    update_clusters(db, Progress(), "claude")
    assert len(claude.requests) == 4


@needs_shared
def test_real_dialogues_fall_into_their_domains(tracesift):
    corpus = SHARED / "bench/corpora/star.jsonl.gz"
    tracesift("import", corpus)
    found = tracesift("clusters", "list")
    names = " ".join(cluster["name"].lower() for cluster in found if cluster["parent"] is None)
    assert all(domain in names for domain in ("bank", "doctor", "hotel", "ride", "weather", "apartment"))
    assert sum(len(c["traces"]) for c in found) == 2 * len(gzip.decompress(corpus.read_bytes()).splitlines())
    for question in map(json.loads, (SHARED / "bench/questions.jsonl").read_text().splitlines()):
        if question["id"] in ("star/fraud", "star/doctor"):
            wanted, groups = (
                set(question["positives"]),
                [set(c["traces"]) - set(question["unsure"]) for c in found],
            )
            assert max(2 * len(group & wanted) / (len(group) + len(wanted)) for group in groups) >= 0.8
