"""The one tokeniser, stemmer and stop list."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.text.stems import name_stems, stem, stem_prefix, stems
from engine.text.stop_words import stop_words_in
from engine.text.words import content_words, keywords, name_words, token_spans, tokens, unjoined, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I can’t find order A12, or user_7.", ["i", "can't", "find", "order", "or"]),
        ("Größe für Übergänge", ["größe", "für", "übergänge"]),
        ("मेरा पासवर्ड", ["मेरा", "पासवर्ड"]),
        ("退款API", ["退", "款", "api"]),
    ],
)
def test_words_in_any_script_without_numbers_and_ids(text, expected):
    assert words(text) == expected


def test_keywords_pair_the_characters_of_a_script_without_spaces():
    assert keywords("Where is the parcel's 退款单?") == ["parcel", "退款", "款单"]


@pytest.mark.parametrize("name", ["get_http_status", "getHTTPStatus", "GetHttpStatus", "get-http.status2"])
def test_a_name_has_the_same_words_in_any_style(name):
    assert name_words(name) == ["get", "http", "status"]


@pytest.mark.parametrize(
    "forms", ["cancel canceled cancelled cancellation", "send sent sending", "policy policies", "pay paid"]
)
def test_forms_of_a_word_share_a_stem(forms):
    assert len(set(map(stem, forms.split()))) == 1


def test_a_tools_name_meets_the_words_of_a_request():
    assert name_stems("cancelReservations") == stems("Please, I want the reservation cancelled")
    assert stem_prefix("policies") == "polic"


def test_stop_words_follow_the_language():
    assert content_words("Ich brauche bitte ein Rezept", stop_words_in("de")) == ["rezept"]


@given(st.text())
def test_any_text_can_be_read(text):
    assert len(unjoined(text)) == len(text)
    assert all(text[start:end].strip() for start, end in token_spans(text))
    assert set(content_words(text)) <= set(words(text)) <= set(tokens(text))
    assert all(map(stem, words(text)))
