"""Giving clusters their names: from their distinctive terms, or by Claude."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from pydantic import BaseModel

from engine.clusters.placing import sample_of
from engine.clusters.terms import distinctive_terms, names_from
from engine.models.hosted import claude
from engine.models.hosted.pricing import estimate, tokens_in
from engine.models.hosted.quoting import DATA_NOTICE, quote
from engine.runtime.jobs import Progress
from engine.text.display import shorten
from store import clusters, trajectories
from store.database import Database
from store.records.cluster import Cluster, Request

EXAMPLES = 6
NAME_CHARS = 60
INSTRUCTIONS = (
    "You are given a cluster of users' requests to an AI agent, and its subclusters. Name each by what its users "
    "ask for, in two to five words, in the users' language. The names must tell the subclusters apart, and must "
    f"hold no personal data. {DATA_NOTICE}"
)


class ClusterName(BaseModel):
    id: int
    name: str


class ClusterNames(BaseModel):
    names: list[ClusterName]


def name_clusters(db: Database, progress: Progress, by_claude: bool) -> None:
    """A cluster that has a name keeps it, except that Claude replaces names made of terms."""
    progress.begin("Naming clusters")
    members = clusters.members(db, sample_of(trajectories.keys(db)))
    requests = clusters.requests(db, list(members))
    inside: dict[int, list[Request]] = defaultdict(list)
    terms: dict[int, list[str]] = {}
    for level in ("cluster", "subcluster"):
        labels = [getattr(members[request.trajectory], level) for request in requests]
        terms |= distinctive_terms(requests, labels)
        for label, request in zip(labels, requests, strict=True):
            inside[label].append(request)
    _name_by_terms(db, terms, inside)
    if by_claude:
        _name_by_claude(db, inside, progress)


def _name_by_terms(db: Database, terms: Mapping[int, list[str]], inside: Mapping[int, list[Request]]) -> None:
    unnamed, everything = set(clusters.unnamed(db)), clusters.list_clusters(db)
    named = []
    for parent in {cluster.parent for cluster in everything}:
        siblings = [cluster for cluster in everything if cluster.parent == parent]
        taken = [cluster.name for cluster in siblings if cluster.id not in unnamed]
        wanted = {cluster.id: terms.get(cluster.id, []) for cluster in siblings if cluster.id in unnamed}
        named += [
            Cluster(id=key, name=name, terms=wanted[key]) for key, name in names_from(wanted, taken).items()
        ]
    clusters.save_names(db, named, {c.id: [request.trajectory for request in inside[c.id]] for c in named})


def _name_by_claude(db: Database, inside: Mapping[int, list[Request]], progress: Progress) -> None:
    everything = clusters.list_clusters(db)
    families = [
        [top, *(c for c in everything if c.parent == top.id)] for top in everything if top.parent is None
    ]
    gateway = claude.Claude(db, progress, "name clusters")
    model = gateway.settings.screener_model
    requests = [
        claude.Request(
            model,
            INSTRUCTIONS,
            _prompt(family, inside),
            ClusterNames,
            [request.trajectory for request in inside[family[0].id]],
            effort="low",
            context=family,
        )
        for family in families
        if not all(cluster.named_by_claude for cluster in family)
    ]
    if requests:
        tokens = sum(tokens_in(request.system + request.prompt) for request in requests)
        cost = estimate(model, len(requests), tokens, 200 * len(requests))
        progress.note(f"Naming takes {cost.against_cap(gateway.settings)}")
    for request, reply in gateway.ask_many(requests):
        if reply.value is None:
            progress.note(f"Some clusters keep names made of their terms. {reply.failure}")
            continue
        names = {entry.id: shorten(entry.name, NAME_CHARS) for entry in reply.value.names}
        named = [
            cluster.model_copy(update={"name": names[cluster.id], "named_by_claude": True})
            for cluster in request.context
            if names.get(cluster.id) and not cluster.named_by_claude
        ]
        clusters.save_names(db, named, {cluster.id: list(request.trajectories) for cluster in named})


def _prompt(family: Sequence[Cluster], inside: Mapping[int, list[Request]]) -> str:
    def described(cluster: Cluster) -> str:
        examples = [
            shorten(" / ".join(request.messages[:3]), 240) for request in inside[cluster.id][:EXAMPLES]
        ]
        level = "subcluster" if cluster.parent else "cluster"
        return quote("group", "\n".join(examples), id=cluster.id, level=level, terms=", ".join(cluster.terms))

    return "\n".join(map(described, family))
