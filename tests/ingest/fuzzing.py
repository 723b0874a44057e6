"""Damaged exports, for the fuzz test and for the longer run in benchmarks/."""

import copy
import json

import orjson
from hypothesis import strategies as st

from engine.ingest.undo import undo_import
from tests.ingest.exports import SDK, calls, chat, exported, lines, load, recording, records_in, result

FILES = [
    path.read_bytes()
    for folder in SDK.iterdir()
    if folder.is_dir()
    for path in folder.iterdir()
    if path.name != "expected.json" and len(path.read_bytes()) < 135_000
]
FILES += [recording("anthropic_streamed"), recording("openai_agents")]
FILES += [
    lines([chat("c", "u:hi", calls(("1", "f", {})), result("1", "ok"), feedback={"a": 1}, tags=["t"])])
] * 4
FILES += [b'conversation_id;turn;role;content\n1;0;user;"hi\nthere"\n1;1;assistant;hello\n']
KEYS = [
    "role",
    "content",
    "type",
    "id",
    "messages",
    "parts",
    "text",
    "name",
    "output",
    "value",
    "data",
    "kwargs",
]

scalars = st.sampled_from(
    [None, True, 0, -1, 1e300, 2**70, "", "x", "\ud800", "\0", "{", "user", "tool", "[{}]"]
)
junk = st.recursive(
    scalars | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
    max_leaves=5,
)


def _parsed(data):
    for parse in (records_in, lambda whole: [json.loads(whole)]):
        try:
            return parse(data)
        except ValueError:
            continue
    return None


DOCUMENTS = [records[:8] for records in map(_parsed, FILES) if records]


def _damage(value, random, replacement):
    """The value with one of its parts, at any depth and even inside JSON in a string, changed or removed."""
    goes_inside = isinstance(value, str) and value[:1] in ("{", "[") and random.random() < 0.9
    if goes_inside and (inner := _parsed(value.encode(errors="replace"))):
        return json.dumps(_damage(inner[0], random, replacement))
    if not isinstance(value, dict | list) or not value or random.random() < 0.07:
        return replacement
    value = copy.copy(value)
    key = random.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if random.random() < 0.04:
        del value[key]
    else:
        value[key] = _damage(value[key], random, replacement)
    return value


@st.composite
def wrong_values(draw):
    records, random = list(draw(st.sampled_from(DOCUMENTS))), draw(st.randoms(use_true_random=True))
    for replacement in draw(st.lists(junk, min_size=8, max_size=30)):
        at = random.randrange(len(records))
        records[at] = _damage(records[at], random, replacement) if random.random() < 0.9 else records[at]
    return lines(records)


@st.composite
def wrong_bytes(draw):
    data = draw(st.sampled_from(FILES))
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(data)))
        data = data[:at] + draw(st.binary(max_size=4)) + data[at + draw(st.sampled_from([0, 1, 4, 10**6])) :]
    return data


damaged_exports = st.one_of(
    wrong_values(), wrong_values(), wrong_bytes(), st.binary(max_size=60), junk.map(lambda v: lines([v]))
)


def check_import(db, data):
    """It is imported or refused by name, a repeat changes nothing, and undoing both leaves nothing."""
    first = load(db, data)
    assert all(file.records or file.rejections or file.note for file in first.files)
    if first.id:
        before = orjson.dumps(exported(db))
        again = load(db, data)
        try:
            assert (again.added, again.updated) == (0, 0)
            assert orjson.dumps(exported(db)) == before
        finally:
            undo_import(db, first.id)
            undo_import(db, again.id)
        assert not exported(db)
