import pytest

from engine.text.language import is_foreign, language_of


@pytest.mark.parametrize(
    "text",
    [
        "Book a flight to Paris on Monday.",
        "Could you check where my parcel is? It was due on Monday.",
        "Send Giulia Rossi a memo",
        "fix parser bug in utils.py",
        "Cancel order",
        "kiwi mango plum",
        "Yes, I do.",
        "ok 123",
    ],
)
def test_terse_english_with_foreign_names_is_not_foreign(text):
    assert not is_foreign(text)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Hola, quiero saber dónde está mi pedido, no me ha llegado a casa.", "es"),
        ("Ich habe mein Passwort vergessen und komme nicht mehr in das Konto.", "de"),
        ("Je voudrais annuler ma commande.", "fr"),
        ("환불해 주세요", "ko"),
    ],
)
def test_other_languages_are_named(text, language):
    assert language_of(text) == language


def test_two_words_of_another_script_are_foreign_and_a_number_is_unknown():
    assert (is_foreign("أين طلبي؟"), is_foreign("ok 123")) == (True, None)
