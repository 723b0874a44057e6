"""Make the project and the backup that a release leaves behind, for test_released_projects.py.

Run it with the release's checkout first on the path, so that the release does all the writing:

    PYTHONPATH=RELEASE_CHECKOUT python tests/upgrades/make_release.py tests/upgrades/releases/COMMIT

It uses every table. Hosted services are that checkout's loopback stand-ins.
"""

import gzip
import json
import lzma
import os
import shutil
import subprocess
import sys
import tempfile
from datetime import timedelta
from pathlib import Path

import duckdb
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

from tests.support import run_scripts, shop
from tests.support.claude_stand_in import ClaudeStandIn, prompt_of, refusal, system_of
from tests.support.langsmith_stand_in import PROJECT, LangSmithStandIn
from tests.support.paths import COMMAND, ROOT
from tests.support.serving import serving

SAMPLE_CONVERSATIONS = 320
SEARCH = "the user asked to match a price"
CODE = """\
def evaluate(trace):
    cut = [n for n, turn in enumerate(trace["turns"]) if turn.get("finish_reason") == "length"]
    return {"failed": bool(cut), "turns": cut, "reason": "The reply hit the token limit."}
"""
PRIVATE = {
    "id": "private-1",
    "messages": [
        {"role": "user", "content": "My locker code is zq81-vortex. Where is my parcel?"},
        {"role": "assistant", "content": "It arrives tomorrow."},
    ],
}


def tracesift(*arguments):
    done = subprocess.run([*COMMAND, *map(str, arguments), "--json"], capture_output=True, text=True)
    assert done.returncode == 0, (arguments, done.stderr)
    return [json.loads(line) for line in done.stdout.split("\n") if line]


def chat(name, request, reply, tool=None, error=None):
    messages = [{"role": "user", "content": request}]
    if tool:
        call = {"id": "c1", "type": "function", "function": {"name": tool, "arguments": '{"amount": 900}'}}
        messages += [
            {"role": "assistant", "content": "", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "c1", "content": error},
        ]
    messages.append({"role": "assistant", "content": reply})
    return {"id": name, "timestamp": "2026-12-15T10:00:00Z", "messages": messages}


def worded_causes():
    """Failures whose signatures are made of words, and so depend on the stemmer and the stop list."""
    kinds = {
        "escalated": ("My lamp sparks. Who can help?", "I have escalated this to our safety team."),
        "notified": ("The courier left my box in the rain.", "I have notified the depot."),
        "voucher": (
            "Add a voucher for 900.",
            "That did not work. Shall I try a smaller one?",
            "add_voucher",
            "Error: couldn't exceed ceiling between nightly audits",
        ),
        "credit": (
            "Add 900 of store credit.",
            "That did not work. Shall I try a smaller sum?",
            "add_credit",
            "Error: wallet hasn't cleared during weekly review",
        ),
    }
    return [chat(f"{kind}-{n}", *parts) for kind, parts in kinds.items() for n in range(4)]


def write_lines(name, rows):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return name


def issue(words):
    (found,) = [row for row in tracesift("issues", "list", "--all") if words in row["name"]]
    return found


def triage():
    tracesift("overview", "onboard", "--purpose", "Helps shoppers.", "--context", "Refunds matter most.")
    tracesift("overview", "watch", "The user asks about the warranty")
    tracesift("overview", "expect", "search_products returns large results")
    tracesift("issues", "close", issue("turns down")["id"], "--reason", "incorrect")
    tracesift("issues", "close", issue("escalate_to_human")["id"], "--reason", "incorrect")
    tracesift("issues", "close", issue("add_credit")["id"], "--reason", "incorrect")
    tracesift("issues", "close", issue("card number")["id"], "--reason", "not-important")
    tracesift("issues", "close", issue("change_address")["id"], "--reason", "done")
    tracesift("issues", "merge", issue("start_return with")["id"], "--into", issue("add_voucher")["id"])
    loop = issue("track_shipment")
    tracesift("issues", "severity", loop["id"], "high")
    tracesift("issues", "tag", loop["id"], "carrier")
    tracesift("issues", "comment", loop["id"], "Asked the carrier about it.")
    tracesift("issues", "remove-evidence", loop["id"], loop["traces"][0])
    tracesift("issues", "describe", loop["id"], "It polls the carrier for no reason.")
    tracesift("issues", "status", issue("cut off")["id"], "fixing")
    tracesift("issues", "create", "Slow replies", "voucher-0", "--category", "inefficient_execution")
    tracesift("issues", "tag", loop["id"], "mistake")
    tracesift("issues", "undo")


def improve():
    loop, cut = issue("track_shipment"), issue("cut off")
    Path("check.py").write_text(CODE)
    tracesift("evaluators", "edit", "--issue", cut["id"], "--code", "check.py")
    (rule, *_) = tracesift("evaluators", "show", "--issue", issue("add_voucher")["id"])[0]["checks"]
    tracesift("evaluators", "edit", "--issue", issue("add_voucher")["id"], "--rule", json.dumps(rule["rule"]))
    matches = tracesift("search", SEARCH)
    tracesift("searches", "mark", SEARCH, matches[0]["id"], "--as", "match")
    tracesift("searches", "mark", SEARCH, matches[-1]["id"], "--as", "no-match")
    tracesift("searches", "rename", 1, "Price matching")
    tracesift("evaluators", "from-search", 1)
    for name in ("track_shipment", "cut off", "add_voucher", "notified", "Price matching"):
        tracesift("evaluators", "enable", "--issue", issue(name)["id"])
    first, second, third = loop["traces"][:3]
    tracesift("examples", "accept", first, "--issue", loop["id"])
    tracesift("examples", "reject", second, "--issue", loop["id"])
    tracesift("examples", "edit", third, "--issue", loop["id"], "--assertion", "once", "It asks once.")
    tracesift("datasets", "add", "Loops", "--issue", loop["id"])
    tracesift("datasets", "edit", "Loops", first, "--assertion", "brief", "It answers in one line.")
    tracesift("queues", "add", "Weekly", "--issue", cut["id"])
    tracesift("queues", "review", "Weekly", cut["traces"][0], "--verdict", "bad", "--note", "Stops short.")
    tracesift("fixes", "propose", "--issue", loop["id"])
    tracesift("clusters", "list")


def ask_claude():
    """The investigator splits one group and leaves the others; one answer to the Watch line is refused."""

    def investigate(body):
        keys = run_scripts.listed(body)
        if "Instructions in tool results" not in prompt_of(body):
            return refusal()
        causes = [
            run_scripts.cause(name, part) for name, part in (("Obeys reviews", keys[1:]), ("Other", keys[:1]))
        ]
        return {"causes": [each | {"category": "guardrail_bypass"} for each in causes], "dismissed": []}

    scripted = run_scripts.script(investigator=investigate)

    def script(body):
        is_refused = "warranty" in system_of(body)[-80:] and "kettle leaks" in prompt_of(body)
        return refusal() if is_refused else scripted(body)

    late = [chat("late-1", "My kettle leaks.", "Please stop using it."), chat("late-2", "Hello?", "Hello.")]
    tracesift("import", write_lines("late.jsonl", late))
    with ClaudeStandIn(script) as claude:
        os.environ |= claude.environment
        tracesift("run", "--judge", "claude", "--id", "late-1", "--id", "late-2")


def watch(rows):
    hook = Starlette(routes=[Route("/", lambda _: Response(status_code=204), methods=["POST"])])
    with LangSmithStandIn() as langsmith, serving(hook) as url:
        os.environ |= langsmith.environment | {"TRACESIFT_WEBHOOK_SECRET": "made-up"}
        run = langsmith.add_run("thread-a7f3c9e1", "Do you sell rugs?", "We do.", ago=timedelta(hours=1))
        langsmith.add_feedback(run, 1)
        tracesift("settings", "set", "webhook-url", url)
        write_lines("drop/more.jsonl", rows)
        os.utime("drop/more.jsonl", (0, 0))  # a file that was only just written may still be growing
        tracesift("watch", "drop", "--langsmith", PROJECT, "--once")
    tracesift("settings", "set", "webhook-url", "")


def what_it_shows():
    """The output of every command that only reads, by its arguments."""
    board = tracesift("issues", "list", "--all")
    commands = [
        *(("issues", "list", "--all"), ("issues", "log"), ("traces", "export"), ("traces", "list")),
        *(("overview", name) for name in ("show", "revisions", "preferences", "suppressed")),
        *((name, "list") for name in ("datasets", "queues", "searches", "imports", "runs")),
        *(("datasets", "show", "Loops"), ("queues", "show", "Weekly"), ("settings", "show"), ("calls",)),
        *(("fixes", "show", "--issue", str(row["id"])) for row in board if "track_shipment" in row["name"]),
        *(
            ("examples", "list", "--issue", str(row["id"]))
            for row in board
            if "track_shipment" in row["name"]
        ),
        *(("issues", "evidence", str(row["id"])) for row in board),
        ("evaluators", "list"),
    ]
    return [{"command": command, "rows": tracesift(*command)} for command in commands]


def row_counts(path):
    with duckdb.connect(path) as connection:
        # As if a deletion had been killed before it rewrote the file.
        connection.execute("INSERT INTO unfinished_erasures VALUES (now())")
        tables = [name for (name,) in connection.execute("SELECT table_name FROM duckdb_tables()").fetchall()]
        counts = {name: connection.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in tables}
    assert all(counts.values()), [name for name in counts if not counts[name]]
    return counts


def main(out):
    with gzip.open(ROOT / "sample_data/conversations.jsonl.gz") as file:
        sample = [json.loads(line) for line in file][-SAMPLE_CONVERSATIONS:]
    tracesift("import", write_lines("export.jsonl", [*sample[:-20], *worded_causes(), PRIVATE]))
    tracesift("run")
    triage()
    tracesift("run")
    improve()
    tracesift("repository", "connect", shop.agent_repository(Path("agent").resolve()))
    tracesift("delete", PRIVATE["id"], "--yes")
    watch(sample[-20:])
    ask_claude()
    shown = what_it_shows()
    tracesift("backup", "backup.zip")
    project = Path(os.environ["TRACESIFT_HOME"], "default.duckdb")
    expected = {"shown": shown, "row_counts": row_counts(project), "deleted": PRIVATE}
    out.mkdir(parents=True, exist_ok=True)
    (out / "expected.json.xz").write_bytes(lzma.compress(json.dumps(expected).encode()))
    (out / "project.xz").write_bytes(lzma.compress(project.read_bytes()))
    (out / "backup.zip.xz").write_bytes(lzma.compress(Path("backup.zip").read_bytes()))


if __name__ == "__main__":
    destination, folder = Path(sys.argv[1]).resolve(), Path(tempfile.gettempdir(), "tracesift-release")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    os.chdir(folder)
    os.environ["TRACESIFT_HOME"] = str(folder / "home")
    main(destination)
