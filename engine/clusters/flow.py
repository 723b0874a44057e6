"""The order in which conversations use tools, and where the failing ones leave the usual path."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from engine.clusters.health import standing_issues
from store import cluster_figures
from store.database import Database

STEPS = 5
TOOLS_PER_STEP = 7
START, END, OTHER = "Start", "No more tools", "Other tools"
FEWEST_FAILING = 3
CLEARLY_WORSE = 0.2

Node = tuple[int, str]  # a step's number, and its tool


@dataclass
class Move:
    source: Node
    target: Node
    total: int = 0
    failing: int = 0

    @property
    def rate(self) -> float:
        return self.failing / self.total


def tool_flow(db: Database, cluster: int | None) -> list[Move]:
    paths = cluster_figures.paths(db, list(standing_issues(db)), cluster, STEPS)
    use: dict[int, Counter[str]] = defaultdict(Counter)
    for tools, total, _ in paths:
        for step, tool in enumerate(tools, 1):
            use[step][tool] += total
    shown = {(step, tool) for step, tools in use.items() for tool, _ in tools.most_common(TOOLS_PER_STEP)}
    found: dict[tuple[Node, Node], Move] = {}
    for tools, total, failing in paths:
        nodes = [(0, START), *(node if node in shown else (node[0], OTHER) for node in enumerate(tools, 1))]
        nodes += [(len(nodes), END)] if len(tools) < STEPS else []
        for pair in pairwise(nodes):
            move = found.setdefault(pair, Move(*pair))
            move.total += total
            move.failing += failing
    return list(found.values())


def departures(all_moves: Sequence[Move]) -> list[tuple[Move, Move]]:
    """Moves that fail clearly more than the usual move from the same place, each with that usual move."""
    usual: dict[Node, Move] = {}
    for move in sorted(all_moves, key=lambda move: move.total - move.failing):
        usual[move.source] = move
    found = [
        (move, usual[move.source])
        for move in all_moves
        if move.failing >= FEWEST_FAILING and move.rate >= usual[move.source].rate + CLEARLY_WORSE
    ]
    return sorted(found, key=lambda pair: pair[0].total * (pair[1].rate - pair[0].rate))
