"""Topics of requests, whose identity lasts.

A topic is its stored members. New requests join the topic that they are closest to on average. Members of a
settled topic never move, so its id, and the issue made from it, mean the same thing week after week.
"""

import hashlib
import zlib
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engine.models.local.project_language import is_multilingual
from engine.runtime.jobs import Progress
from engine.runtime.versions import NO_MODEL
from engine.screening.detector import Detector
from engine.screening.staleness import topic_model
from engine.text.language import language_of
from engine.text.stems import stem, stems
from engine.text.stop_words import stop_words_in
from engine.text.words import content_words
from store import topics as stored_topics
from store.database import Database
from store.records.finding import Finding
from store.records.profile import AgentProfile
from store.topics import Member

SAME_TOPIC = 0.33  # mean likeness between two sets of requests
EVERYDAY_SHARE = 0.25  # a word in this many requests, such as "order" in a shop, tells no topic apart
EVERYDAY_COUNT = 40
SETTLED = 3  # members
CLUSTERED_AT_ONCE = 1_000
WORD_DIMENSIONS = 2_048

Vectors = NDArray[np.float32]


class Topics:
    """One detector's topics. `place` names the topic of findings; `changed` is then what to store."""

    def __init__(self, db: Database, detector: Detector, profile: AgentProfile, progress: Progress) -> None:
        self.detector = detector
        self.changed: list[Member] = []
        self._members = stored_topics.members(db, detector.name, SETTLED)
        self._db = db
        self._progress = progress
        least = max(EVERYDAY_SHARE * profile.sampled, EVERYDAY_COUNT)
        self._everyday = {word for word, count in profile.request_word_counts.items() if count >= least}

    def place(self, findings: Sequence[Finding], *, learn: bool) -> None:
        """Without `learn`, no topic is made or changed, and a request that fits none keeps an empty one."""
        known = {(member.trajectory, member.request): member for member in self._members}
        arrivals = [
            known.get((finding.trajectory, finding.details["request"]))
            or Member(finding.trajectory, finding.turns[0], finding.details["request"])
            for finding in findings
        ]
        self._place_all([member for member in arrivals if not member.topic], learn)
        for finding, member in zip(findings, arrivals, strict=True):
            finding.details["cause"] = {"topic": member.topic}
            finding.signature = self.detector.signature(finding.details["cause"])

    def regroup(self, members: list[Member]) -> None:
        """Place again those that were placed without a model. A group keeps its topic's id where that is free."""
        self._members = [member for member in self._members if member.model != NO_MODEL]
        self._place_all(members, learn=True)

    def _place_all(self, new: list[Member], learn: bool) -> None:
        for start in range(0, len(new), CLUSTERED_AT_ONCE):
            self._place(new[start : start + CLUSTERED_AT_ONCE], learn)

    def _place(self, new: list[Member], learn: bool) -> None:
        sizes = Counter(member.topic for member in self._members)
        settled = [member for member in self._members if sizes[member.topic] >= (SETTLED if learn else 2)]
        loose = [member for member in self._members if learn and sizes[member.topic] < SETTLED]
        loose = loose[-CLUSTERED_AT_ONCE:] + new
        vectors = self._vectors(settled + loose)
        names = np.array([member.topic for member in settled])
        topics = sorted(set(names.tolist()), key=lambda topic: (-sizes[topic], topic))
        centres = np.array([vectors[: len(settled)][names == topic].mean(axis=0) for topic in topics])
        taken = set(topics)
        for rows in _clusters(vectors[len(settled) :]) if learn else [[row] for row in range(len(loose))]:
            cluster = [loose[row] for row in rows]
            likeness = centres @ vectors[len(settled) :][rows].mean(axis=0) if topics else np.zeros(1)
            if likeness.max() >= SAME_TOPIC:
                topic = topics[int(likeness.argmax())]
            elif learn:
                kept = cluster[0].topic
                topic = kept if kept and kept not in taken else _topic_id(cluster[0], taken)
                taken.add(topic)
            else:
                topic = ""
            for member in cluster:
                if member.topic != topic:
                    member.topic = topic
                    self.changed.append(member)
        self._members += new if learn else []

    def _vectors(self, members: list[Member]) -> Vectors:
        """All by one model, since those of two cannot be compared."""
        model = topic_model(self._db, self._progress)
        if model == NO_MODEL:
            for member in members:
                member.model = member.model or NO_MODEL
            return _word_vectors([self._subject(member.request) for member in members])
        stale = [member for member in members if member.model != model]
        requests = sorted({member.request for member in stale})
        made = dict(zip(requests, self._embedded(requests), strict=True))
        for member in stale:
            member.vector, member.model = made[member.request].astype(np.float16).tobytes(), model
        self.changed += stale
        return np.array([np.frombuffer(member.vector, np.float16) for member in members], np.float32)

    def _embedded(self, requests: list[str]) -> Vectors:
        """The sentence model knows that a puppy is a pet; the word vectors keep the phrasing from counting."""
        from engine.models.local.embeddings import embed, quick_embed

        if not requests:
            return np.zeros((0, 0), np.float32)
        multilingual = is_multilingual(self._db)
        subjects = list(map(self._subject, requests))
        both = [embed(requests, multilingual), quick_embed(subjects, multilingual)]
        return np.hstack(both) * np.float32(0.5**0.5)

    def _subject(self, request: str) -> str:
        said = content_words(request, stop_words_in(language_of(request)))
        return " ".join([word for word in said if stem(word) not in self._everyday] or said)


def _topic_id(founder: Member, taken: set[str]) -> str:
    return hashlib.sha256(f"{founder.trajectory} {founder.request} {len(taken)}".encode()).hexdigest()[:8]


def _word_vectors(requests: list[str]) -> Vectors:
    vectors = np.zeros((len(requests), WORD_DIMENSIONS), np.float32)
    for vector, request in zip(vectors, requests, strict=True):
        columns = [zlib.crc32(word.encode()) % WORD_DIMENSIONS for word in stems(request)]
        vector[columns] = max(len(columns), 1) ** -0.5
    return vectors


def _clusters(vectors: Vectors) -> list[list[int]]:
    if len(vectors) < 2:
        return [[0]]
    from scipy.cluster.hierarchy import fcluster, linkage

    distances = np.clip(1 - vectors @ vectors.T, 0, 2)[np.triu_indices(len(vectors), 1)]
    clusters: dict[int, list[int]] = {}
    for row, label in enumerate(fcluster(linkage(distances, "average"), 1 - SAME_TOPIC, "distance")):
        clusters.setdefault(label, []).append(row)
    return list(clusters.values())
