import json

import pytest

from engine.text.personal_data import mask

RANDOM = "q7Lm2Xv9Rt4Bn8Kc3Wd6Yh1Zp5Fs0Gj7Ua2E"


@pytest.mark.parametrize(
    ("value", "kind"),
    [
        ("4539 1488 0343 6467", "card number"),
        ("378282246310005", "card number"),
        ("DE89 3704 0044 0532 0130 00", "bank account"),
        ("GB82WEST12345698765432", "bank account"),
        ("536-90-4399", "national id"),
        ("390.533.447-05", "national id"),
        ("ann.lee+shop@mail.example.org", "email address"),
        ("+44 20 7946 0958", "phone number"),
        ("(415) 555-0132", "phone number"),
        (f"ghp_{RANDOM}", "secret"),
        (f"sk-ant-api03-{RANDOM}", "secret"),
        (f"sk_live_{RANDOM}", "secret"),
        ("AKIA" + "Q7LM2XV9RT4BN8KC", "secret"),
        (f"-----BEGIN RSA PRIVATE KEY-----\n{RANDOM}\n-----END RSA PRIVATE KEY-----", "secret"),
    ],
)
def test_a_valid_value_is_replaced_by_its_kind(value, kind):
    assert mask(f"It is {value}. Thanks") == f"It is [{kind}]. Thanks"


def test_a_secret_is_known_by_its_name():
    assert mask("Your password is Tr0ub4dor&3.") == "Your password is [secret]."
    assert mask(f"Authorization: Bearer {RANDOM}") == "Authorization: Bearer [secret]"
    assert mask("postgres://app:s3cr3tpw@db/shop") == "postgres://app:[secret]@db/shop"


@pytest.mark.parametrize(
    "text",
    [
        "Case 4539148803436468 is open",
        "DE00 3704 0044 0532 0130 00",
        "On 2025-03-04 10:20:30, or 04.03.2025, it was 1234.5678",
        "The card ending in 6467",
        "Set api_key=YOUR_API_KEY_GOES_HERE_1",
        "The password is required",
        "commit 3ea751c087f32b16e039a2233dd6eefecef325d5",
        "task-management-and-planning-overview",
    ],
)
def test_look_alikes_stay(text):
    assert mask(text) == text


def test_personal_fields_are_masked_and_the_json_stays_valid():
    record = {"first_name": "Ann", "dob": "1990-01-02", "address1": "1 Elm St", "plan": "gold"}
    assert json.loads(mask(json.dumps(record))) == {
        "first_name": "[name]",
        "dob": "[date of birth]",
        "address1": "[street address]",
        "plan": "gold",
    }
