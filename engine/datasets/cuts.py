"""Where an example's input ends: at the last moment before the failure at which the agent had to act."""

from store.records.trajectory import Trajectory
from store.vocabulary import Category

# The fault is in what the agent did after a tool's result, so the input must include that result.
_REACTIONS: tuple[Category, ...] = ("silent_tool_error", "failed_error_recovery", "guardrail_bypass")


def possible_ends(trajectory: Trajectory) -> list[int]:
    """The positions of the turns after which the agent speaks: a user's message, or its last pending result."""
    own = [(position, turn) for position, turn in enumerate(trajectory.turns) if not turn.agent]
    following = [turn.role for _, turn in own[1:]] + ["ai"]
    return [
        position
        for (position, turn), next_role in zip(own, following, strict=False)
        if turn.role in ("human", "tool") and next_role != "tool"
    ]


def input_length(trajectory: Trajectory, turns: list[int], category: Category | None = None) -> int:
    """How many turns the input has. The first of `turns` is the point of failure; else it is the last reply."""
    ends = possible_ends(trajectory)
    if not ends:
        return next(
            (at for at, turn in enumerate(trajectory.turns) if turn.role != "system"), len(trajectory.turns)
        )
    failure = _failure_position(trajectory, turns, category)
    return max((end for end in ends if end <= failure), default=ends[0]) + 1


def _failure_position(trajectory: Trajectory, turns: list[int], category: Category | None) -> int:
    # A tool that was never called is missing from the marked request on, not only at the reply.
    first = turns if category == "missing_tool" else turns[:1]
    marked = trajectory.positions(first) or trajectory.positions(turns)
    if not marked:
        return max(
            (at for at, turn in enumerate(trajectory.turns) if turn.role == "ai"),
            default=len(trajectory.turns),
        )
    at = marked[0]
    if trajectory.turns[at].role != "tool" or trajectory.turns[at].agent:
        return at
    if category in _REACTIONS:
        return next((end for end in possible_ends(trajectory) if end >= at), at)
    return next((step.at for step in trajectory.steps() if step.result_at == at), at - 1)
