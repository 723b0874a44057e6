"""Running detectors over trajectories. Screening and rules both come through here."""

from collections.abc import Iterable, Sequence

from engine.screening.conversation import Conversation
from engine.screening.detector import Detector, Suspicion
from engine.screening.similarity import attach_similar
from engine.text.personal_data import mask
from store.records.finding import Finding
from store.records.profile import AgentProfile
from store.records.trajectory import Trajectory

MAX_TURNS_CITED = 24


def detect(
    detectors: Sequence[Detector], trajectories: Sequence[Trajectory], profile: AgentProfile
) -> list[list[Finding]]:
    """For each trajectory, one finding per cause. Those that need a topic do not have it yet."""
    conversations = [Conversation(trajectory, profile) for trajectory in trajectories]
    if any(detector.compares_requests for detector in detectors):
        attach_similar(conversations, profile.precedents)
    return [
        one_per_cause(
            _finding(detector, conversation.trajectory, suspicion)
            for detector in detectors
            for suspicion in detector.find(conversation)
        )
        for conversation in conversations
    ]


def one_per_cause(findings: Iterable[Finding]) -> list[Finding]:
    """Of one trajectory. The first finding of a cause takes the turns of its repeats."""
    merged: dict[tuple[str, str], Finding] = {}
    for finding in findings:
        unplaced = finding.details["request"] if finding.details["cause"].get("topic") == "" else ""
        first = merged.setdefault((finding.signature, unplaced), finding)
        first.turns = list(dict.fromkeys(first.turns + finding.turns))[:MAX_TURNS_CITED]
    return list(merged.values())


def _finding(detector: Detector, trajectory: Trajectory, suspicion: Suspicion) -> Finding:
    facts = {name: mask(fact) if isinstance(fact, str) else fact for name, fact in suspicion.facts.items()}
    return Finding(
        trajectory=trajectory.key,
        turns=[turn.key for turn in suspicion.turns if turn],
        category=suspicion.category,
        detector=detector.name,
        signature=detector.signature(suspicion.cause),
        reason=mask(suspicion.reason),
        tool=suspicion.cause.get("tool") or suspicion.facts.get("tool"),
        details={"cause": suspicion.cause, **facts},
    )
