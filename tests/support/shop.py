"""A small shop agent that sometimes loops, with its issue on the board and its source in a git repository."""

import json
import subprocess
from datetime import datetime, timedelta

from engine.issues.update import update_board
from engine.runs.proposals import propose
from engine.runtime.jobs import Progress
from engine.screening.rules import apply_rule
from store.records.finding import Proposal, Rule
from tests.support.builders import agent, conversation, step, stored, system, user

PROMPT = "You are the support agent of a small online shop. Be brief and kind."
START = datetime(2026, 3, 2, 9)
LOOP_RULE = Rule(detector="loop", parameters={"tool": "find_parcel"})
LOOP_CODE = """\
def evaluate(trace):
    calls = [n for n, turn in enumerate(trace["turns"]) if turn["tool_calls"]]
    return {"failed": len(calls) > 3, "turns": calls[1:], "reason": "Too many calls."}
"""


def chat(name, *, loops, started_at=START):
    steps = [step("find_parcel", {"parcel": name}, {"state": "unknown"}) for _ in range(5 if loops else 1)]
    request = user(f"Where is parcel {name}? Write to jo.doe@mail.org")
    return conversation(
        name, system(PROMPT), request, *steps, agent("It is on its way."), started_at=started_at
    )


def looping_issue(db, loops=4, healthy=8):
    """Stores conversations named loop-N and fine-N, one a day, and returns the id of the issue of the loops."""
    chats = [chat(f"loop-{n}", loops=True, started_at=START + timedelta(days=n)) for n in range(loops)]
    chats += [chat(f"fine-{n}", loops=False, started_at=START + timedelta(days=n)) for n in range(healthy)]
    findings = apply_rule(db, LOOP_RULE, stored(db, *chats))
    proposal = Proposal(
        signature=findings[0].signature,
        name="Agent loops on find_parcel",
        description="It calls find_parcel again and again.",
        category="agent_looping",
        severity="medium",
        findings=findings,
        tool="find_parcel",
        rule=LOOP_RULE,
    )
    (issue_id,) = update_board(db, [proposal]).created
    propose(db, "local", Progress())
    return issue_id


def export_file(path, *chats):
    """The conversations as chat lines."""
    lines = [
        {"id": one.id, "timestamp": one.started_at.isoformat(), "messages": list(map(_message, one.turns))}
        for one in chats
    ]
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    return subprocess.check_output(["git", *identity, *arguments], cwd=folder, text=True).strip()


def agent_repository(folder):
    (folder / "agent").mkdir(parents=True)
    (folder / "README.md").write_text("See find_parcel.\n")
    (folder / "agent/prompt.txt").write_text(PROMPT.replace(". ", ".\n") + "\n")
    (folder / "agent/tools.py").write_text(
        'import courier\n\n\ndef find_parcel(parcel):\n    """Track a parcel."""\n'
    )
    git(folder, "init", "--quiet", "--initial-branch=main")
    git(folder, "add", ".")
    git(folder, "commit", "--quiet", "--message=Start")
    return folder


def _message(turn):
    message = {"role": {"human": "user", "ai": "assistant"}.get(turn.role, turn.role), "content": turn.text}
    if turn.tool_calls:
        message["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(call.args)},
            }
            for call in turn.tool_calls
        ]
    return message | ({"tool_call_id": turn.call_id} if turn.call_id else {})
