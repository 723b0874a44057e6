"""A conversation's spans as one small document, from which it can be stitched again.

A message is written once, however many spans sent it. Text and arguments that the trajectory's turns
hold are not written at all: a number says which turn or call has them.
"""

from collections.abc import Sequence
from itertools import count
from typing import Any

import msgspec
import orjson
from msgspec.structs import replace

from engine.ingest.spans import Details, Message, Span
from store.records.trajectory import ToolCall, ToolDefinition, Turn
from store.vocabulary import Role

Text = int | str
Call = tuple[str, str, int | str]  # name, id, and the arguments as a number or as JSON


class _Message(msgspec.Struct, array_like=True, omit_defaults=True, gc=False):
    role: Role
    text: Text
    calls: tuple[Call, ...] = ()
    call_id: str | None = None
    tool_name: str | None = None
    error: bool = False
    thinking: Text = ""
    media: tuple[str, ...] = ()
    agent: str | None = None
    details: Details | None = None


class _Entry(msgspec.Struct, array_like=True, omit_defaults=True, gc=False):
    """A span without its content, which is given by number."""

    span: Span
    inputs: list[int]  # the start and length of each run of messages
    outputs: list[int]
    tools: int | None = None
    result: int | None = None
    call: Call | None = None


class _Ledger(msgspec.Struct, array_like=True, gc=False):
    messages: list[_Message]
    tool_sets: list[tuple[ToolDefinition, ...]]
    entries: list[_Entry]


_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(_Ledger).decode


def pack(records: Sequence[Span], turns: Sequence[Turn]) -> str:
    packer = _Packer(turns)
    packer.number_histories(records)
    entries = list(map(packer.entry, records))
    return _encode(_Ledger(packer.messages, packer.tool_sets, entries)).decode()


def unpack(document: str, turns: Sequence[Turn]) -> list[Span]:
    ledger = _decode(document)
    texts, arguments = _texts(turns), _arguments(turns)

    def text(held: Text) -> str:
        return texts[held] if isinstance(held, int) else held

    def call(held: Call) -> ToolCall:
        name, call_id, args = held
        return ToolCall(name, arguments[args] if isinstance(args, int) else orjson.loads(args), call_id)

    def expand(runs: list[int]) -> Sequence[Message]:
        found: list[Message] = []
        for start, length in zip(runs[::2], runs[1::2], strict=True):
            found += messages[start : start + length]
        return found or ()

    messages = [
        Message(
            *(m.role, text(m.text), tuple(map(call, m.calls)), m.call_id, m.tool_name, m.error),
            *(text(m.thinking), m.media, m.agent, m.details),
        )
        for m in ledger.messages
    ]
    for entry in ledger.entries:
        span = entry.span
        span.inputs, span.outputs = expand(entry.inputs), expand(entry.outputs)
        span.tools = () if entry.tools is None else ledger.tool_sets[entry.tools]
        span.result = None if entry.result is None else messages[entry.result]
        span.call = entry.call and call(entry.call)
    return [entry.span for entry in ledger.entries]


def _texts(turns: Sequence[Turn]) -> list[str]:
    return [turn.text for turn in turns] + [turn.thinking for turn in turns if turn.thinking]


def _arguments(turns: Sequence[Turn]) -> list[Any]:
    return [call.args for turn in turns for call in turn.tool_calls]


class _Packer:
    def __init__(self, turns: Sequence[Turn]) -> None:
        self.messages: list[_Message] = []
        self.tool_sets: list[tuple[ToolDefinition, ...]] = []
        self._texts: dict[str, Text] = {text: at for at, text in enumerate(_texts(turns))}
        self._texts[""] = ""
        self._arguments = {_encode(args): at for at, args in enumerate(_arguments(turns))}
        self._numbers: dict[int, int] = {}  # by the message's identity
        self._written: dict[bytes, int] = {}
        self._histories: dict[int, list[int]] = {}  # by the span's identity

    def number_histories(self, records: Sequence[Span]) -> None:
        """Before any other message, so that a history that only grew is one run of numbers."""
        before: Sequence[Message] = ()
        runs: list[int] = []
        calls = [span for span in records if span.kind in ("model", "transcript") and span.inputs]
        for span in sorted(calls, key=lambda span: len(span.inputs)):
            if before and span.inputs[: len(before)] != before:
                runs = self._runs(span.inputs, [])
            elif not before or runs == [0, len(self.messages)]:
                new = span.inputs[len(before) :]
                if span.kind == "model":
                    self._numbers.update(zip(map(id, new), count(len(self.messages))))
                self.messages += map(self._message, new)
                runs = [0, len(self.messages)]
            else:
                runs = self._runs(span.inputs[len(before) :], list(runs))
            self._histories[id(span)], before = runs, span.inputs

    def entry(self, span: Span) -> _Entry:
        return _Entry(
            replace(span, inputs=(), outputs=(), tools=(), result=None, call=None),
            self._histories.get(id(span)) or self._runs(span.inputs, []),
            self._runs(span.outputs, []),
            self._tool_set(span.tools) if span.tools else None,
            self._number(span.result) if span.result else None,
            self._call(span.call) if span.call else None,
        )

    def _runs(self, messages: Sequence[Message], runs: list[int]) -> list[int]:
        for message in messages:
            number = self._number(message)
            if runs and runs[-2] + runs[-1] == number:
                runs[-1] += 1
            else:
                runs += number, 1
        return runs

    def _number(self, message: Message) -> int:
        if (number := self._numbers.get(id(message))) is None:
            packed = self._message(message)
            number = self._numbers[id(message)] = self._written.setdefault(
                _encode(packed), len(self.messages)
            )
            if number == len(self.messages):
                self.messages.append(packed)
        return number

    def _message(self, m: Message) -> _Message:
        texts = self._texts
        return _Message(
            m.role,
            texts.get(m.text, m.text),
            tuple(map(self._call, m.calls)) if m.calls else (),
            m.call_id,
            m.tool_name,
            m.error,
            m.thinking and texts.get(m.thinking, m.thinking),
            m.media,
            m.agent,
            m.details,
        )

    def _call(self, call: ToolCall) -> Call:
        source = _encode(call.args)
        number = self._arguments.get(source)
        return call.name, call.id, source.decode() if number is None else number

    def _tool_set(self, tools: tuple[ToolDefinition, ...]) -> int:
        if tools not in self.tool_sets:
            self.tool_sets.append(tools)
        return self.tool_sets.index(tools)
