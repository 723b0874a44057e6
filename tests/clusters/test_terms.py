import pytest

from engine.clusters.terms import distinctive_terms, names_from
from store.records.cluster import Request

OTHERS = ["Opening hours?"] * 6


@pytest.mark.parametrize(
    ("texts", "name"),
    [
        (["Renew my passport", "I need to renew the passport", "Can I renew a passport?"], "Renew passport"),
        (["A different locker, maybe", "Is a different locker worth it?"], "Locker"),
        (["Is the dentist in, Dr. Okafor?", "A dentist, ideally Okafor"], "Dentist"),
        (["Visa. Expired", "Visa, expired"], "Expired, visa"),
        (["किराया", "किराया"], "किराया"),
    ],
    ids=["phrase", "vague words", "a person", "no phrase across punctuation", "vowel signs"],
)
def test_names_read_as_what_is_asked_for(texts, name):
    requests = [Request(key, "", [text], []) for key, text in enumerate(texts + OTHERS)]
    terms = distinctive_terms(requests, [0] * len(texts) + [1] * len(OTHERS))
    assert names_from(terms) == {0: name, 1: "Opening hours"}
