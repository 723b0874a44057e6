"""Search by the hosted judges, against stand-ins that take 200 ms to answer."""

from pathlib import Path
from typing import Any

from benchmarks.speed.browser import running_app
from benchmarks.speed.loads import Load
from benchmarks.speed.workspace import Figures, workspace
from tests.support.claude_stand_in import ClaudeStandIn
from tests.support.systemone_stand_in import SystemOneStandIn

DELAY_SECONDS = 0.2
SIGN = "timed out"


def _claude(body: dict[str, Any]) -> dict[str, Any]:
    found = SIGN in str(body["messages"])
    return {
        "reason": "Seen.",
        "turns": [1],
        "verdict": "match" if found else "no",
        "probability": float(found),
    }


def _systemone(body: dict[str, Any]) -> float:
    return float(SIGN in body["state"])


STAND_INS: dict[str, Any] = {"claude": (ClaudeStandIn, _claude), "systemone": (SystemOneStandIn, _systemone)}


def measure_hosted(work: Path, load: Load, judge: str) -> Figures:
    kind, script = STAND_INS[judge]
    with kind(script, DELAY_SECONDS) as stand_in, workspace(work, **stand_in.environment) as space:
        space.run("import", load.path)
        timing = space.run("search", "a tool call timed out", "--judge", judge)
        assert len(stand_in.requests) >= load.conversations
        with running_app(space) as app:
            app.open(f"/search?judge={judge}&q=a+tool+ran+out+of+time")
            app.main.get_by_role("button", name=f"Read {load.conversations:,}").click()
            first = app.first_match()
            whole = app.finish()
    return {
        "Conversations a second, whole command": load.conversations / timing.seconds,
        "Conversations a second, in the app": load.conversations / whole,
        "First match in the app, s": first,
    }
