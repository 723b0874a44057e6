"""Personal data and secrets in text. Patterns only propose a value: a library confirms it."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from typing import Literal, NamedTuple

Kind = Literal[
    "card number",
    "bank account",
    "national id",
    "secret",
    "email address",
    "phone number",
    "name",
    "street address",
    "date of birth",
]


class Sensitive(NamedTuple):
    start: int
    end: int
    kind: Kind


_DIGIT_RUN = re.compile(r"\d[\d .()-]{6,}\d")
_MANY_DIGITS = re.compile(r"\d(?:\d{7}|(?:[ .-]?\d){8})")  # more than a date has
_CARD = re.compile(
    r"(?<![\w.-])(?:[2-6]\d{12,18}|[2-6]\d{3}([ .-])(?:\d{4}\1\d{4}\1\d{4}|\d{6}\1\d{4,5}))(?![\w-]|\.\d)"
)
_ISSUER = re.compile(
    r"4(?:\d{12}|\d{15}|\d{18})|(?:5[1-5]|2[2-7]|35)\d{14}|3[47]\d{13}|3[068]\d{12}|6\d{15,18}"
)
_IBAN = re.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?\b")
_NATIONAL_IDS = {  # python-stdnum's module, and how that number is written
    "us.ssn": re.compile(
        r"(?<![\w-])(\d{3}-\d\d-\d{4})(?![\w-])|(?i:ssn|social security)\D{0,20}(\d{3} ?\d\d ?\d{4})\b"
    ),
    "br.cpf": re.compile(r"\b(\d{3}\.\d{3}\.\d{3}-\d\d)\b"),
    "es.dni": re.compile(r"(?:DNI|NIF)\D{0,20}(\d{8}-?[A-Z])\b"),
    "ca.sin": re.compile(r"(?:SIN|(?i:social insurance))\D{0,20}(\d{3}[ -]?\d{3}[ -]?\d{3})\b"),
    "gb.nhs": re.compile(r"NHS\D{0,20}(\d{3}[ -]?\d{3}[ -]?\d{4})\b"),
    "nl.bsn": re.compile(r"BSN\D{0,20}(\d{9})\b"),
    "fr.nir": re.compile(r"\b([12] \d\d \d\d \d\d \d{3} \d{3} \d\d)\b"),
    "in_.aadhaar": re.compile(r"(?i:aadhaar)\D{0,20}(\d{4} ?\d{4} ?\d{4})\b"),
    "cn.ric": re.compile(r"(?<![0-9A-Za-z])([1-8]\d{5}(?:19|20)\d{9}[\dX])(?![0-9A-Za-z])"),
}
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@(?:[A-Za-z0-9-]{1,63}\.){1,6}[A-Za-z]{2,24}")
_PHONE = re.compile(
    r"(?<![\w.+-])(?:\+\d[\d ().-]{6,18}\d|(?:1[ -])?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}"
    r"|0\d{1,4}(?:[ .-]\d{2,8}){1,4})(?![\w-])"
)
_PHONE_REGIONS = ("US", "GB", "DE", "FR", "AU", "JP")  # tried for a number with no country code

_LONG_TOKEN = re.compile(r"(?<!\S)\S{20,}")
_MAX_TOKEN_CHARS = 4_000
_SECRET_PLUGINS = {  # detect-secrets' detectors whose formats are distinctive enough for prose
    "aws": "AWSKeyDetector",
    "azure_storage_key": "AzureStorageKeyDetector",
    "basic_auth": "BasicAuthDetector",
    "github_token": "GitHubTokenDetector",
    "gitlab_token": "GitLabTokenDetector",
    "jwt": "JwtTokenDetector",
    "mailchimp": "MailchimpDetector",
    "pypi_token": "PypiTokenDetector",
    "sendgrid": "SendGridDetector",
    "slack": "SlackDetector",
    "square_oauth": "SquareOAuthDetector",
    "stripe": "StripeDetector",
    "telegram_token": "TelegramBotTokenDetector",
}
_NEWER_KEYS = re.compile(
    r"(?<![A-Za-z0-9])(?:sk[-_]|github_pat_|AIza|hf_|lsv2_|gsk_|whsec_|npm_|shpat_|xai-)[\w-]{20,}", re.A
)
_REST_OF_TOKEN = re.compile(r"(?:[\w+/=-]|\.(?=\w))*", re.A)
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----(?:[\w+/=\s\\:,]|-(?!-))*(?:-----END [A-Z0-9 ]+-----)?"
)
_SECRET_HINTS = ("pass", "key", "token", "secret", "bearer")
_NAMED_SECRET = re.compile(
    r"""(?:(?P<password>pass(?:word|wd|phrase))|(?:api|secret|access)[ _-]?key|(?:access|auth|api)[ _-]?token"""
    r"""|secret|bearer(?= ))\\?["'*]{0,2}(?: is:?| ?[:=]|(?<=bearer)) {0,2}\\?["'`*]{0,2}"""
    r"""(?P<value>[^\s"'`\\,;<>{}()\[\]*]{8,200})(?<![.!?])(?![\w(\[])""",
    re.I,
)
_PLACEHOLDER = re.compile(
    r"example|your|xxxx|\.\.\.|redacted|placeholder|changeme|dummy|^\$|environ|^https?:", re.I
)
_FIELD = re.compile(
    r"""["'](?:(?P<name>(?:first|last|full|given|family|customer|sur)_?name)|(?P<born>dob|birth_?(?:date|day)"""
    r"""|date_?of_?birth)|(?P<street>street(?:_?address)?|address(?:_?(?:line)?_?\d)?)"""
    r"""|(?P<phone>(?:phone|mobile)(?:_?number)?)|(?P<id>ssn|passport(?:_?number)?))"""
    r"""\\?["']: ?\\?["'](?P<value>[^"\\\n]{1,120}?)\\?["'](?=\s*[,}])""",
    re.I,
)
_FIELD_KINDS: dict[str, Kind] = {
    "name": "name",
    "born": "date of birth",
    "street": "street address",
    "phone": "phone number",
    "id": "national id",
}


def mask(text: str) -> str:
    """The text with each piece of personal data and each secret replaced by its kind, in brackets."""
    parts, done = [], 0
    found = [*find_confidential(text), *find_contacts(text), *_personal_fields(text)]
    for start, end, kind in sorted(found, key=lambda value: (value.start, -value.end)):
        if start >= done:
            parts += [text[done:start], f"[{kind}]"]
        done = max(done, end)
    return "".join([*parts, text[done:]])


def find_confidential(text: str) -> Iterator[Sensitive]:
    """Card numbers, bank accounts, national ids and secrets."""
    if _DIGIT_RUN.search(text):
        accounts = list(_bank_accounts(text))
        yield from accounts
        for card in _validated(_CARD, text, "card number", _is_card):
            if not any(account.start <= card.start < account.end for account in accounts):
                yield card
        yield from _national_ids(text) if _MANY_DIGITS.search(text) else ()
    yield from _secrets(text)


def find_contacts(text: str) -> Iterator[Sensitive]:
    """Email addresses and phone numbers."""
    if "@" in text:
        yield from (Sensitive(*match.span(), "email address") for match in _EMAIL.finditer(text))
    if _DIGIT_RUN.search(text):
        yield from _validated(_PHONE, text, "phone number", _is_phone)


def _validated(
    pattern: re.Pattern[str], text: str, kind: Kind, is_valid: Callable[[str], bool]
) -> Iterator[Sensitive]:
    return (Sensitive(*match.span(), kind) for match in pattern.finditer(text) if is_valid(match[0]))


def _is_card(number: str) -> bool:
    from stdnum import luhn

    digits = re.sub(r"\D", "", number)
    return bool(_ISSUER.fullmatch(digits) and luhn.is_valid(digits))


def _is_phone(number: str) -> bool:
    import phonenumbers

    if re.fullmatch(r"\d\d[.-]\d\d[.-]\d{4}(?: \d\d)?", number):  # a date
        return False
    # Invented and newly issued numbers are personal too, so a distinctive shape needs only a possible length.
    is_number = phonenumbers.is_valid_number if number[0] == "0" else phonenumbers.is_possible_number
    try:
        return any(is_number(phonenumbers.parse(number, region)) for region in _PHONE_REGIONS)
    except phonenumbers.NumberParseException:
        return False


def _bank_accounts(text: str) -> Iterator[Sensitive]:
    for match in _IBAN.finditer(text):
        from stdnum import iban

        for number in (match[0], match[0].rpartition(" ")[0]):  # a word in capitals may follow it
            if iban.is_valid(number, check_country=False):
                yield Sensitive(match.start(), match.start() + len(number), "bank account")
                break


def _national_ids(text: str) -> Iterator[Sensitive]:
    for name, pattern in _NATIONAL_IDS.items():
        for match in pattern.finditer(text):
            group = match.lastindex or 0
            if import_module(f"stdnum.{name}").is_valid(match[group].replace(" ", "")):
                yield Sensitive(*match.span(group), "national id")


def _secrets(text: str) -> Iterator[Sensitive]:
    if "PRIVATE KEY" in text:
        yield from (Sensitive(*match.span(), "secret") for match in _PRIVATE_KEY.finditer(text))
    for token in _LONG_TOKEN.finditer(text):
        for start in range(token.start(), token.end(), _MAX_TOKEN_CHARS // 2):  # bounds backtracking
            yield from _known_keys(text, start, min(start + _MAX_TOKEN_CHARS, token.end()))
    lowered = text.lower()
    if any(hint in lowered for hint in _SECRET_HINTS):
        for match in _NAMED_SECRET.finditer(text):
            value = match["value"]
            if _looks_real(value) and (match["password"] or len(value) >= 16):
                yield Sensitive(*match.span("value"), "secret")


def _known_keys(text: str, start: int, end: int) -> Iterator[Sensitive]:
    for pattern in _key_patterns():
        for match in pattern.finditer(text, start, end):
            if pattern.pattern.startswith("://"):  # a password in a URL
                if not re.fullmatch(r"pass(?:word)?|secret|\W.*", match[1], re.I):
                    yield Sensitive(*match.span(1), "secret")
            elif _looks_real(match[0]) or (match[0].isupper() and "EXAMPLE" not in match[0]):
                rest = _REST_OF_TOKEN.match(text, match.end())
                yield Sensitive(match.start(), rest.end() if rest else match.end(), "secret")


def _looks_real(value: str) -> bool:
    is_mixed = any(map(str.isdigit, value)) or (value != value.lower() and len(set(value)) >= 18)
    return is_mixed and len(set(value)) > 5 and not _PLACEHOLDER.search(value)


@cache
def _key_patterns() -> list[re.Pattern[str]]:
    plugins = (getattr(import_module(f"detect_secrets.plugins.{m}"), n) for m, n in _SECRET_PLUGINS.items())
    return [_NEWER_KEYS, *(pattern for plugin in plugins for pattern in plugin.denylist)]


def _personal_fields(text: str) -> Iterator[Sensitive]:
    """Values that no library can validate, known by the name of their JSON field."""
    for match in _FIELD.finditer(text):
        kind = next(kind for group, kind in _FIELD_KINDS.items() if match[group])
        yield Sensitive(*match.span("value"), kind)
