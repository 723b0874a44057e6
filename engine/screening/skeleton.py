"""A trajectory as the screener sees it: its shape, and a few words where failures usually show."""

from engine.text.display import shorten
from store.records.trajectory import Trajectory, Turn

MAX_CHARS = 1_700
QUOTED_FAILURES = 2
WHO = {"system": "system", "human": "user", "ai": "agent", "tool": "result"}


def skeleton(trajectory: Trajectory) -> str:
    turns = trajectory.turns
    said = {role: [at for at, t in enumerate(turns) if t.role == role and t.text] for role in ("human", "ai")}
    failed = [at for at, turn in enumerate(turns) if turn.failed]
    quoted = {*said["human"][:1], *said["human"][-1:], *said["ai"][-1:], *failed[:QUOTED_FAILURES]}
    # Where it is too long, quoted and failed turns stay, then the others from both ends inwards.
    order = sorted(
        range(len(turns)), key=lambda at: (at not in quoted, not turns[at].failed, min(at, len(turns) - at))
    )
    lines, room = {}, MAX_CHARS
    for at in order:
        line = _line(at, turns[at], at in quoted)
        if (room := room - len(line) - 1) < 0:
            break
        lines[at] = line
    notes = [f"({len(turns) - len(lines)} of {len(turns)} turns left out)"] if len(lines) < len(turns) else []
    notes += [shorten(f"feedback {f.key}={f.score} {f.comment}", 100) for f in trajectory.feedback[:2]]
    return "\n".join([*(lines[at] for at in sorted(lines)), *notes])


def _line(position: int, turn: Turn, quoted: bool) -> str:
    parts = [
        position,
        "sub-agent" if turn.agent else "",
        WHO[turn.role],
        len(turn.text) if turn.text or turn.role == "tool" else "",
        shorten(f"calls {','.join(call.name for call in turn.tool_calls)}", 80) if turn.tool_calls else "",
        f"{turn.latency_ms / 1000:.1f}s" if turn.latency_ms else "",
        "FAILED" if turn.failed else "",
        "CUT OFF" if turn.finish_reason in ("length", "max_tokens") else "",
        f'"{shorten(turn.text, 110)}"' if quoted else "",
    ]
    return " ".join(str(part) for part in parts if part != "")
