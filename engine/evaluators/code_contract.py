"""What evaluator code gets and returns, as people and Claude are told."""

CONTRACT = """\
Define `evaluate(trace)`. `trace` is a dict with `id`, `turns`, `feedback`, `tags`, `metadata` and `tools`.
Each turn is a dict with `role` (system, human, ai or tool), `text`, `tool_calls` (a list of dicts with
`name` and `args`), `tool_name`, `failed` (a tool result that reports a failure) and `agent` (a sub-agent's
name, or None). Return True if the conversation shows the failure and False if it does not. To say where,
return `{"failed": True, "turns": [numbers from 0], "reason": "..."}`. `"failed": None` skips the conversation.
The code can import re, json, math, datetime, collections, itertools, functools and statistics.
It has no files, no network and no `yield`."""

STARTER = """\
def evaluate(trace):
    for number, turn in enumerate(trace["turns"]):
        if turn["role"] == "tool" and turn["failed"]:
            return {"failed": True, "turns": [number], "reason": "A tool call failed."}
    return False
"""
