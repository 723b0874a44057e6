"""The local judge on questions beyond the benchmark's own: rewordings, new ones, and ones with no match.

    python -m benchmarks.search_quality FOLDER

FOLDER holds the outside data: questions.jsonl, corpora/ and planted/. The questions are in
search_questions.jsonl, and are model-labelled: each takes the labels of the question that it rewords, of
planted failures, or of a pattern over the conversation's lines. Those marked `held_out` are for checking:
do not tune on them.
"""

import gzip
import json
import os
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mean
from typing import Any

import click

from benchmarks.make_load import write_load
from engine.judges.local.judge import LocalJudge
from engine.runs.imports import import_paths
from engine.runtime.jobs import Progress
from engine.runtime.projects import open_project
from store import trajectories
from store.database import Database

HERE = Path(__file__).parent
LARGE_PROJECT = 10_000
Row = dict[str, Any]


@dataclass
class Question:
    corpus: str
    text: str
    group: str
    positives: set[str]
    unsure: set[str]


def read_lines(path: Path) -> list[Row]:
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [json.loads(line) for line in data.splitlines()]


def files_of(corpus: str, folder: Path) -> list[Path]:
    if corpus == "sample":
        return [HERE.parent / "sample_data/conversations.jsonl.gz"]
    if corpus == "planted":
        return sorted(folder.glob("planted/week*.jsonl.gz"))
    return [folder / f"corpora/{corpus}.jsonl.gz"]


def as_lines(conversation: Row) -> str:
    """`user TEXT`, `agent TEXT` and `tool NAME ARGUMENTS -> RESULT`, one to a line."""
    lines: list[str] = []
    waiting: list[Row] = []
    for message in conversation["messages"]:
        text = " ".join((message.get("content") or "").split())
        if message["role"] == "tool":
            call = waiting.pop(0) if waiting else {"name": "unknown", "arguments": "{}"}
            lines.append(f"tool {call['name']} {' '.join(call['arguments'].split())} -> {text}")
        elif message["role"] != "system":
            waiting = [call["function"] for call in message.get("tool_calls") or []]
            lines += [f"{'user' if message['role'] == 'user' else 'agent'} {text}"] * bool(text)
    return "\n".join(lines)


def load_questions(folder: Path) -> Iterator[Question]:
    original = {row["id"]: row for row in read_lines(folder / "questions.jsonl")}
    for row in original.values():
        yield Question(row["corpus"], row["question"], "benchmark", set(row["positives"]), set(row["unsure"]))
    planted = json.loads((folder / "planted/truth.json").read_bytes())["patterns"]
    rows = read_lines(HERE / "search_questions.jsonl")
    texts = {
        corpus: {c["id"]: as_lines(c) for path in files_of(corpus, folder) for c in read_lines(path)}
        for corpus in {row["corpus"] for row in rows}
    }
    for row in rows:
        labels = original.get(row.get("rewords"), {})
        positives = {*labels.get("positives", []), *_matching(texts[row["corpus"]], row.get("pattern"))}
        for name in row.get("planted", []):
            positives |= {*planted[name]["week1"], *planted[name]["week2"]}
        unsure = {*labels.get("unsure", []), *_matching(texts[row["corpus"]], row.get("unsure"))} - positives
        group = "held out" if row["held_out"] else "tuned on"
        yield Question(row["corpus"], row["question"], group, positives, unsure)


def _matching(texts: dict[str, str], pattern: str | None) -> list[str]:
    return [name for name, text in texts.items() if pattern and re.search(pattern, text, re.I | re.M)]


def measure(db: Database, question: Question) -> tuple[float, float, int]:
    """Average precision, F1, and the number of matches."""
    keys = trajectories.keys(db)
    ids = trajectories.ids(db, keys)
    latest = {
        ids[v.trajectory]: v for batch in LocalJudge(db, Progress()).scan(question.text, keys) for v in batch
    }
    ranked = sorted(latest.keys() - question.unsure, key=lambda name: (-latest[name].score, name))
    found = {name for name in ranked if latest[name].outcome == "match"}
    ranks = [rank for rank, name in enumerate(ranked, 1) if name in question.positives]
    if not ranks:
        return 0, 0, len(found)
    precision = mean(hits / rank for hits, rank in enumerate(ranks, 1))
    return precision, 2 * len(found & question.positives) / (len(found) + len(ranks)), len(found)


def report(questions: list[Question], folder: Path) -> Row:
    figures: dict[str, list[tuple[float, float]]] = defaultdict(list)
    false_matches: dict[str, list[int]] = defaultdict(list)
    for question in sorted(questions, key=lambda question: question.corpus):
        db = open_project(question.corpus, create=True)
        if not trajectories.count(db):
            import_paths(db, files_of(question.corpus, folder), Progress())
        precision, f1, found = measure(db, question)
        counts = f"{found:3} found, {len(question.positives):3} true"
        print(f"AP {precision:.2f}  F1 {f1:.2f}  {counts}  {question.group}: {question.text}", flush=True)
        if question.positives:
            figures[question.group].append((precision, f1))
        else:
            false_matches[question.group].append(found)
    return {
        group: _means(pairs) | {"matches_where_none_is_true": false_matches[group]}
        for group, pairs in figures.items()
    }


def report_among_generated(questions: list[Question], folder: Path, work: Path) -> Row:
    """The benchmark's questions in one large project. Each is scored on its own corpus, the only one labelled."""
    questions = [question for question in questions if question.group == "benchmark"]
    corpora = {question.corpus: files_of(question.corpus, folder)[0] for question in questions}
    ids = {corpus: {row["id"] for row in read_lines(path)} for corpus, path in corpora.items()}
    write_load(
        load := work / "generated.jsonl", LARGE_PROJECT - sum(map(len, ids.values())), "chat", 0, False
    )
    db = open_project()
    import_paths(db, [load, *corpora.values()], Progress())
    everything = {row.id for row in trajectories.summaries(db)}
    pairs = [measure(db, replace(q, unsure=q.unsure | (everything - ids[q.corpus])))[:2] for q in questions]
    return {"conversations": len(everything), **_means(pairs)}


def _means(pairs: list[tuple[float, float]]) -> Row:
    precisions, f1s = zip(*pairs, strict=True)
    return {"questions": len(pairs), "mean_ap": round(mean(precisions), 3), "mean_f1": round(mean(f1s), 3)}


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--among-generated", is_flag=True, help=f"In one project of {LARGE_PROJECT:,} conversations.")
def main(folder: Path, among_generated: bool) -> None:
    questions = list(load_questions(folder))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ["TRACESIFT_HOME"] = home
        if among_generated:
            print(json.dumps(report_among_generated(questions, folder, Path(home))))
        else:
            print(json.dumps(report(questions, folder)))


if __name__ == "__main__":
    main()
