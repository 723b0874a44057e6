"""Which agent made each call: the main one, or one that ran inside a tool."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from engine.ingest.dialects.payloads import with_prompt
from engine.ingest.spans import Span
from engine.ingest.stitching.versions import chronology

DEEPEST_AGENT = 20


class Scope(Struct):
    """One agent's model calls and tool runs, in order."""

    spans: list[Span]
    agent: str = ""
    inner: dict[str, "Scope"] = {}  # by the id of the tool span that they ran in


class _Position(Struct, frozen=True):
    scope: Scope
    depth: int = 0
    tool: Span | None = None
    model: Span | None = None  # a model span that wraps this one


def main_scope(spans: Sequence[Span]) -> Scope:
    """The spans must be in order."""
    main = Scope([])
    working = {span.id for span in spans if span.kind in ("tool", "model")}
    if working.isdisjoint([span.parent for span in spans]):
        main.spans = list(spans)
    else:
        _place(spans, main)
    _keep_calls(main)
    return main


def _place(spans: Sequence[Span], main: Scope) -> None:
    by_key = {(span.trace, span.id): span for span in spans} | {("", span.id): span for span in spans}
    inside: dict[int, _Position] = {}  # where a span's children are
    homes: dict[int, Scope] = {}
    doubles: set[int] = set()
    for span in spans:
        path: dict[int, Span] = {}
        above: Span | None = span
        while above and id(above) not in inside and id(above) not in path:
            path[id(above)] = above
            above = by_key.get((above.trace, above.parent)) or by_key.get(("", above.parent))
        position = inside.get(id(above)) or _Position(main)
        for step in reversed(path.values()):
            homes[id(step)] = position.scope
            position = inside[id(step)] = _enter(step, position, doubles)
    for span in spans:
        if id(span) not in doubles:
            homes[id(span)].spans.append(span)


def _enter(span: Span, position: _Position, doubles: set[int]) -> _Position:
    """Two instrumentations often record one call, one span inside the other. The fuller one counts."""
    scope, outer = position.scope, position.model
    if span.kind == "tool":
        if position.tool and position.tool.name == span.name and not position.scope.agent:
            doubles.add(id(span))
        elif position.depth < DEEPEST_AGENT:
            return _Position(scope.inner.setdefault(span.id, Scope([])), position.depth + 1, span)
    elif span.kind == "model":
        scope.agent = scope.agent or span.agent or (position.tool.name if position.tool else "")
        if outer and (bool(outer.outputs), bool(outer.inputs)) > (bool(span.outputs), bool(span.inputs)):
            doubles.add(id(span))
        else:
            doubles.update([id(outer)] if outer else [])
            return replace(position, model=span)
    elif span.agent and span.agent != getattr(position.tool, "agent", None):
        # Frameworks wrap an agent in a workflow, so the innermost name before its first call is its own.
        scope.agent = span.agent
    return position


def _keep_calls(scope: Scope) -> None:
    """Steps only repeat their calls, except in a trace whose calls lack their messages."""
    traces: dict[str, list[Span]] = {}
    for span in scope.spans:
        traces.setdefault(span.trace, []).append(span)
    kept: list[Span] = []
    for spans in traces.values():
        kept += _with_steps_content([s for s in spans if s.kind in ("model", "tool")], spans)
    scope.spans = in_order(kept)
    for inner in scope.inner.values():
        _keep_calls(inner)


def _with_steps_content(work: list[Span], spans: list[Span]) -> list[Span]:
    at = next((at for at, s in enumerate(work) if s.kind == "model" and (s.inputs or s.outputs)), None)
    if at is not None and work[at].inputs and work[at].inputs[0].role == "system":
        return work
    steps = [span for span in spans if span.kind in ("step", "unknown") and (span.inputs or span.outputs)]
    if not steps:
        return work
    step = max(steps, key=lambda step: (bool(step.inputs), len(step.outputs), step.start is not None))
    if at is not None:
        prompt = [message for message in step.inputs if message.role == "system"]
        work[at] = replace(work[at], inputs=with_prompt(prompt, work[at].inputs or step.inputs))
        return work
    whole = replace(step, kind="model", error="")
    if not work or any(message.calls for message in step.outputs):
        return [whole, *work] if step.outputs else work
    end = step.end or work[-1].end or work[-1].start
    question, answer = replace(whole, outputs=(), end=None), replace(whole, inputs=(), start=end, end=None)
    return [question, *work, answer]


def in_order(spans: list[Span]) -> list[Span]:
    """A response's place in its chain settles ties, since some logs count only whole seconds."""
    previous = {span.response_id: span.previous_response_id for span in spans if span.previous_response_id}
    if not previous:
        return sorted(spans, key=chronology)
    depths: dict[str, int] = {}
    for response in previous:
        path: dict[str, None] = {}
        while response in previous and response not in depths and response not in path:
            path[response] = None
            response = previous[response]
        depths |= {name: depth for depth, name in enumerate(reversed(path), depths.get(response, 0) + 1)}
    return sorted(spans, key=lambda s: (chronology(s)[0], depths.get(s.response_id, 0), chronology(s)))
