import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.safekeeping.quotes import fragments, redact, search_pattern


@pytest.mark.parametrize(
    ("text", "secret", "redacted"),
    [
        ("Fails for “Okonkwo-Baptiste”, twice", "okonkwo baptiste", "Fails for “(deleted)”, twice"),
        ("write to a.b@c.de today", "a.b@c.de", "write to (deleted) today"),
        ("用户说我的订单丢了。", "我的订单丢了", "用户说(deleted)。"),
        (
            '{"note":"one\\nZanzibar","count":4711}',
            "zanzibar 4711",
            '{"note":"one\\n(deleted)","count":4711}',
        ),
        ('["2031-05-06T10:00:00","in 2031"]', "2031-05-06", '["2031-05-06T10:00:00","in (deleted)"]'),
        ("12 of 40 calls", "12 40", "12 of 40 calls"),
    ],
)
def test_quotes_go_and_the_rest_stays(text, secret, redacted):
    assert redact(text, set(fragments(secret))) == redacted


@given(st.dictionaries(st.text(), st.lists(st.text() | st.integers(0, 9999))), st.text())
def test_json_stays_json(value, prose):
    redacted = redact(json.dumps([value, f"{prose} zanzibar"], ensure_ascii=False), {"zanzibar"})
    assert json.loads(redacted)[0] == value
    assert "zanzibar" not in redacted


@given(st.text() | st.sampled_from(["İstanbul", "ΟΔΟΣ", "STRAẞE"]))
def test_the_stores_search_misses_no_text_that_has_a_fragment(db, text):
    for fragment in fragments(text):
        assert db.value("SELECT regexp_matches(?, ?)", [text, search_pattern([fragment])])
