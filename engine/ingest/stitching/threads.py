"""Model calls as threads, in which each message appears once however often it was sent."""

from collections import Counter
from collections.abc import Sequence

from engine.ingest.spans import Message, Span, outline, same_message, spoken

RECENT_THREADS = 64
ALIKE_CHARS = 40


class Thread:
    """Calls that each continue the history of those before."""

    def __init__(self) -> None:
        self.calls: list[Span] = []
        self.messages: list[Message] = []
        self.sources: list[int] = []  # for each message, which of the agent's spans first had it
        self.replies: set[int] = set()  # the messages that are a call's output
        self._indexed = 0
        self._places: dict[tuple[str, ...], list[int]] = {}

    def add(self, call: Span, source: int, unseen: Sequence[Message]) -> None:
        self.calls.append(call)
        self.messages += unseen
        self.replies.update(range(len(self.messages), len(self.messages) + len(call.outputs)))
        self.messages += call.outputs
        self.sources += [source] * (len(self.messages) - len(self.sources))

    def after_whole_history(self, call: Span) -> Sequence[Message] | None:
        """The new messages, in the usual case that the call sends all that went before."""
        last, sent = self.calls[-1], call.inputs
        start = len(last.inputs)
        end = start + len(last.outputs)
        if not start or len(sent) < end or (start == len(sent) and not last.error):
            return None
        if sent[:start] == last.inputs and all(map(same_message, sent[start:end], last.outputs)):
            return sent[end:]
        return None

    def after_changed_history(self, call: Span) -> list[Message] | None:
        """The same where the history was trimmed, summarised, reworded, or is kept by the server."""
        sent, last = spoken(call.inputs), self.calls[-1]
        whole = spoken([*last.inputs, *last.outputs])
        if call.previous_response_id and any(
            c.response_id == call.previous_response_id for c in self.calls[::-1]
        ):
            unseen = sent
        elif last.outputs and len(whole) <= len(sent) and all(map(_is_resent, sent, whole)):
            unseen = sent[len(whole) :]
        elif anchor := self._latest_known_reply(sent):
            at, place = anchor
            unseen = self._summaries(sent[:at]) + _beyond(sent[at:], spoken(self.messages[place:]))
        elif self._repeats_request(call, sent):
            unseen = _beyond(sent, whole)
        elif (not sent and call.trace == last.trace) or (sent and _answers(sent[0], last)):
            unseen = sent
        else:
            return None
        prompts = [m for m in call.inputs if m.role == "system" and not self._knows(m)]
        return prompts + unseen

    def _repeats_request(self, call: Span, sent: list[Message]) -> bool:
        """A later trace that only asks the same again is a real repeat."""
        last = self.calls[-1]
        before = spoken(last.inputs)
        if not before or len(sent) < len(before) or not all(map(_is_resent, sent, before)):
            return False
        return len(sent) > len(before) or call.trace == last.trace or not last.outputs

    def _latest_known_reply(self, sent: list[Message]) -> tuple[int, int] | None:
        for at in reversed(range(len(sent))):
            if sent[at].role == "ai" and (sent[at].text or sent[at].calls):
                for place in reversed(self._index().get(outline(sent[at]), ())):
                    if _is_resent(sent[at], self.messages[place]):
                        return at, place
        return None

    def _summaries(self, earlier: list[Message]) -> list[Message]:
        """What stands in for dropped history, as opposed to old messages that were shortened."""
        unknown = [m for m in earlier if m.role != "tool" and m.text and not m.calls and not self._knows(m)]
        return [m for m in unknown if not any(_is_part_of(m, known) for known in self.messages)]

    def _knows(self, message: Message) -> bool:
        return outline(message) in self._index()

    def _index(self) -> dict[tuple[str, ...], list[int]]:
        for place in range(self._indexed, len(self.messages)):
            self._places.setdefault(outline(self.messages[place]), []).append(place)
        self._indexed = len(self.messages)
        return self._places


def threads_of(spans: Sequence[Span]) -> list[Thread]:
    threads: list[Thread] = []
    recent: list[Thread] = []
    for source, call in enumerate(spans):
        if call.kind == "tool" or not (call.inputs or call.outputs):
            continue
        if recent and _is_double(call, recent[0].calls[-1]):
            continue
        thread, unseen = _continued(recent, call)
        if call.kind == "transcript":  # it tells of the other threads too
            unseen = _without(unseen, [other for other in threads if other is not thread])
        if not thread.calls:
            threads.append(thread)
        if not recent or recent[0] is not thread:
            recent = [thread, *(other for other in recent[:RECENT_THREADS] if other is not thread)]
        thread.add(call, source, unseen)
    return threads


def _continued(recent: list[Thread], call: Span) -> tuple[Thread, Sequence[Message]]:
    for thread in recent:
        if (unseen := thread.after_whole_history(call)) is not None:
            return thread, unseen
    for thread in recent:
        if (unseen := thread.after_changed_history(call)) is not None:
            return thread, unseen
    return Thread(), call.inputs


def _without(messages: Sequence[Message], threads: list[Thread]) -> list[Message]:
    """Each message that those threads have is left out once, so that real repeats stay."""
    known = Counter(outline(message) for thread in threads for message in thread.messages)
    left = []
    for message in messages:
        known[outline(message)] -= 1
        if known[outline(message)] < 0:
            left.append(message)
    return left


def _is_double(call: Span, last: Span) -> bool:
    """Whether two instrumentations recorded one call side by side."""
    if len(call.inputs) != len(last.inputs) or not (call.start and last.end and call.start < last.end):
        return False
    mine, theirs = [*call.inputs, *call.outputs], [*last.inputs, *last.outputs]
    return len(mine) == len(theirs) and all(map(_is_resent, mine, theirs))


def _is_resent(message: Message, known: Message) -> bool:
    """The same words, and not another call that happens to have them."""
    if message is known:
        return True
    ids = [(message.call_id, known.call_id)]
    ids += [(mine.id, theirs.id) for mine, theirs in zip(message.calls, known.calls, strict=False)]
    # One response gives a call two ids, of different kinds, and instrumentations mix them up.
    differs = any(a and b and a != b and a[:2] == b[:2] for a, b in ids)
    return not differs and same_message(message, known)


def _beyond(sent: list[Message], known: list[Message]) -> list[Message]:
    """What is left of `sent` after the messages that `known` also begins with."""
    for at, (message, was) in enumerate(zip(sent, known, strict=False)):
        if not (_is_resent(message, was) or _is_reworded(message, was)):
            return sent[at:]
    return sent[len(known) :]


def _is_reworded(message: Message, was: Message) -> bool:
    if message.role != was.role:
        return False
    if message.role == "tool":
        return bool(message.call_id) and message.call_id == was.call_id
    if message.role != "ai":
        return False
    if message.calls and was.calls:
        mine, theirs = message.calls[0], was.calls[0]
        return mine.name == theirs.name and (mine.id == theirs.id or mine.id[:2] != theirs.id[:2])
    if was.calls and was.calls[0].name in message.text:
        return True
    now, before = message.text.strip(), was.text.strip()
    return now in before or before in now or now[:ALIKE_CHARS] == before[:ALIKE_CHARS]


def _is_part_of(message: Message, known: Message) -> bool:
    if message.role != known.role:
        return False
    is_cut_short = len(message.text) < len(known.text) and known.text.startswith(message.text[:ALIKE_CHARS])
    return is_cut_short or message.text.strip() in known.text


def _answers(message: Message, call: Span) -> bool:
    asked = [each.id for output in call.outputs for each in output.calls]
    return message.role == "tool" and bool(asked) and (not message.call_id or message.call_id in asked)
