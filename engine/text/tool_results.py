"""Whether a tool result reports a failure, and its message. Most exports carry no error flag."""

import re
from http import HTTPStatus
from typing import Any

import msgspec
import orjson

EDGE_CHARS = 400  # a failure announces itself at the start or the end of a result
QUICK_TO_PARSE_CHARS = 8_000
ONE_LINER_CHARS = 200

_ERROR_KEYS = (
    "error",
    "errors",
    "err",
    "exception",
    "errormessage",
    "errormsg",
    "errorcode",
    "fault",
    "fehler",
    "erreur",
    "erro",
    "errore",
)
_OK_KEYS: tuple[str, ...] = ("ok", "success", "succeeded", "successful", "issuccess")
_OK_KEYS += ("erfolg", "erfolgreich", "exito", "éxito", "succes", "succès", "sucesso", "successo", "成功")
_FAILED_KEYS = ("iserror", "failed", "haserror", "timedout")
_EXIT_KEYS = ("exitcode", "returncode", "exitstatus", "rc", "errno", "errcode")
_HTTP_KEYS = ("status", "statuscode", "httpstatus", "httpcode", "httpstatuscode")
_STATE_KEYS = ("status", "result", "state", "outcome", "type", "code")
_MESSAGE_KEYS: tuple[str, ...] = (
    "message",
    "msg",
    "detail",
    "details",
    "reason",
    "description",
    "title",
    "stderr",
    "text",
)
_MESSAGE_KEYS += ("meldung", "mensaje", "mensagem", "messaggio")
_WRAPPER_KEYS = ("result", "response", "output", "content", "body", "text", "detail", "message", "stderr")
# An object with only these keys describes the call. With others it is a record, such as a failed payment.
_ENVELOPE_KEYS = {*_ERROR_KEYS, *_STATE_KEYS, *_MESSAGE_KEYS, *_WRAPPER_KEYS, "stdout", "retryable", "hint"}
_ENVELOPE_KEYS |= {"requestid", "traceid", "ref", "timestamp", "retryafter", "retryafterms", "path"}
_SIGNAL_KEYS = {*_ENVELOPE_KEYS, *_OK_KEYS, *_FAILED_KEYS, *_EXIT_KEYS, *_HTTP_KEYS}
_NOTHING = ("", "none", "null", "nil", "false", "0", "ok", "no", "n/a", "no error", "no errors", "success")

HTTP_FAILURES = "|".join(f"{status.value}:? {status.phrase}" for status in HTTPStatus if status >= 400)
_HINT = re.compile(
    r"err|fail|false|fault|fehler|exception|status|code|detail|message|denied|time|\"rc\"|unav|limit", re.I
)
# What databases say of a query that they cannot run.
BAD_QUERY = (
    r"syntax error (?:at|near|in sql)|error in your sql|no such (?:column|table)|unknown column|invalid identifier"
    r"|(?:column|relation|table|function) \S+ (?:does not exist|doesn't exist|not found|is ambiguous)"
    r"|invalid (?:column|object) name|unrecognized name"
)
OUTAGE_ABROAD = (
    r"zeitüberschreitung|nicht erreichbar|tiempo de espera|tempo (?:limite|esgotado)|délai d.attente"
    r"|(?:dienst|servi[cçz]\w*|serv\w+r|s[iy]st[eè]m\w*) (?:\w+ ){0,2}(?:nicht verfügbar|(?:in|non? )dispon)"
    r"|超时|繁忙|タイムアウト"
)
_OPENING = re.compile(
    r"[\W_]{0,4}(?:(?:tool|use|api|mcp|http|server|client|system|internal|fatal|\w+ion|database|network"
    r"|rpc|sql|query|syntax|parser|binder|catalog|runtime)[ _-]){0,2}"
    r"(?:(?:error|err|exception|fatal|panic|failed|failure|fehler|erreur|erro|errore|fout|błąd|hata|ошибка"
    r"|错误|錯誤|エラー|오류)(?: ?[:：!\]>(\[]| [-–—] |\.?$| (?:code\W+)?-?\d| [A-Z]+[_\d])"
    r"(?! ?(?:none|null|false|0)\b)"
    r"|(?-i:[\w.]*[a-zA-Z](?:Error|Exception|Timeout|Denied|Exceeded|NotFound)(?:[:(]|$| \[))"
    r"|(?-i:ERROR |FAILED |E(?:CONN|TIMED|NOENT|ACCES|PIPE|HOST|NOTF|AI_)|ERR_|ORA-\d|SQLSTATE)"
    r"|(?:\w+\.)+(?:errors|exceptions)\.\w+:|(?:command|request|operation) timed out|(?:\w+:)?fault>"
    r"|(?:status|result)[:=] ?(?:error|fail(?:ed|ure))\b|(?:ok|success)[:=] ?false\b"
    r"|(?:\w+>\s*<)?(?:status>(?:error|fail)|success>false|(?:return|exit)_?code>-?[1-9])"
    r"|\d+ validation errors? for|(?:input )?validation (?:error|failed)"
    r"|traceback \(most recent call last\)|exception in thread|npm (?:err!|error)"
    r"|error (?:executing|calling|running|invoking|while|when|occurred|during|in tool|fetching|from)\b"
    r"|an? (?:\w+ )?(?:error|exception) (?:has )?occurred|something went wrong"
    r"|(?:failed|unable) to \w|(?:could not|couldn't|cannot) \w[^\n]{0,160}$"
    rf"|(?:http(?:/[\d.]+)?|status(?:[ _]code)?)[ :=]*[45]\d\d\b|[45]\d\d \w+ error|{HTTP_FAILURES})",
    re.I,
)
_ONE_LINER = re.compile(
    r"\btimed out\b|\btime-?out (?:after|while|waiting|exceeded|error)|deadline.exceeded|^time-?out\W*$"
    r"|(?:gateway|request|connection|read|upstream) time-?out\b(?! ?(?:is|=|:|set))|too many requests"
    r"|(?:permission|access).denied|\bunauthori[sz]ed\W*$|^(?:unauthori[sz]ed|forbidden|not found|invalid \w)"
    r"|connection (?:was )?(?:refused|reset|closed|lost|aborted)|rate.limit(?:ed| exceeded| reached)"
    r"|(?:service|server|temporarily|backend|upstream).unavailable|quota.exceeded|internal (?:server )?error"
    r"|command not found|no such file or directory|segmentation fault|bad gateway|database is locked"
    r"|^(?:[a-z_.]+ ){1,3}(?:has )?failed(?:[:.!]|$| with| because| due| after| \()"
    r"|\bis (?:malformed|not a valid)|\bexpected [^,]{1,40},? (?:but )?(?:got|received|found) |^\w+_\w+ is required"
    r"|must be (?:an? |of type )(?:valid|str|int|number|bool|list|array|object)"
    r"|due to (?:\w+ )?time-?out|socket hang up|is not responding|^(?:[a-z]+ ){1,2}not found\W*$"
    rf"|{BAD_QUERY}|{OUTAGE_ABROAD}"
    rf"|missing required|^curl: \(\d|\bhttp [45]\d\d\b|{HTTP_FAILURES}",
    re.I,
)
# "Ticket 7 created: VPN timed out" only repeats what it was given.
_RECEIPT = re.compile(
    r"(?:(?!not )[\w#-]+ ){0,3}(?:created|opened|saved|sent|posted|added|logged|angelegt|erstellt|creado|créé)"
    r"\b(?: [\w#-]+){0,3}:",
    re.I,
)
_ENDING = re.compile(
    r"exit(?:ed with)?(?: exit)?[ _](?:code|status)[ :=]*-?[1-9]\d*\W*$|: command not found\s*$"
    r"|^\W*(?:tests?:\s*)?(?:\d+ passed, )?[1-9]\d* failed\b[^\n]*\s*\Z|^FAILED \((?:failures|errors)=\d"
    r"|^make(?:\[\d+\])?: \*\*\* |^BUILD FAIL(?:ED|URE)|^tests: +[1-9]\d* failed|^test result: FAILED|(?-i:^FAIL\t)",
    re.I | re.M,
)
_ENDING_HINTS = ("xit", "ail", "AIL", "not found", "***")
_RAISED = re.compile(r"[\w.]+(?:Error|Exception)\b")
_FAILED_STATE = re.compile(
    r"(?:\w+[ _])?(?:error|fail(?:ed|ure)?|time_?out|timed.out|unavailable|denied|declined|rejected|exceeded"
    r"|exhausted|not.found|unauthori[sz]ed|forbidden|rate.limited)|invalid\w*",
    re.I,
)
_PYTHON_LITERALS = {"'": '"', "True": "true", "False": "false", "None": "null"}
_PYTHON_LITERAL = re.compile(r"'|\b(?:True|False|None)\b")

_outline = msgspec.json.Decoder(dict[str, msgspec.Raw] | list[msgspec.Raw]).decode

_TAG = re.compile(r"</?[\w:]+>")
_COMPLAINT = re.compile(r"\W*(?:error|fatal)\b|.{0,80}\b[1-9]\d* failed\b", re.I)


def reads_as_failure(text: str) -> bool:
    """True where the result says that the call failed, and not where it only holds data about failures."""
    text = text.strip()
    if text[:1] in ("{", "[", '"'):
        if len(text) > QUICK_TO_PARSE_CHARS and not _HINT.search(text[:EDGE_CHARS] + text[-EDGE_CHARS:]):
            return False
        if len(text) > EDGE_CHARS and _is_plain_data(text):
            return False
        if (value := _parsed(text)) is not None:
            return _value_failed(value)
    return _text_failed(text)


def error_message(text: str) -> str:
    """The line that says what went wrong, without its envelope or stack."""
    text = text.strip()
    if message := _message_in(_parsed(text)):
        text = message.strip()
    if "Traceback (most recent call last)" in text or _ending_failed(text):
        lines = text[-4 * EDGE_CHARS :].splitlines()
        explaining = (line for said in (_RAISED, _COMPLAINT) for line in reversed(lines) if said.match(line))
        return next(explaining, lines[-1]).strip("= ")[:EDGE_CHARS]
    if text.startswith("<"):
        text = _TAG.sub(" ", text[: 2 * EDGE_CHARS])
    return " ".join(text[:EDGE_CHARS].split())


def _is_plain_data(text: str) -> bool:
    """Most long results can be cleared by their outermost level, which is far quicker to parse."""
    try:
        outline = _outline(text)
    except (ValueError, RecursionError):
        return False
    return len(outline) != 1 if isinstance(outline, list) else _SIGNAL_KEYS.isdisjoint(_fields(outline))


def _parsed(text: str) -> Any:
    if text.startswith("{'"):  # a printed Python dict
        text = _PYTHON_LITERAL.sub(lambda literal: _PYTHON_LITERALS[literal[0]], text)
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        return None


def _fields(value: dict[str, Any]) -> dict[str, Any]:
    return {key.lower().replace("_", "").replace("-", ""): item for key, item in value.items()}


def _value_failed(value: Any, depth: int = 0) -> bool:
    if isinstance(value, str):
        return reads_as_failure(value)
    if isinstance(value, list) and len(value) == 1 and depth < 3:  # one content block, not a list of records
        block = value[0]
        return isinstance(block, dict) and _fields(block).keys() <= _ENVELOPE_KEYS and _value_failed(block, 3)
    if not isinstance(value, dict):
        return False
    fields = _fields(value)
    if _SIGNAL_KEYS.isdisjoint(fields):
        return False
    for key in _OK_KEYS:
        if isinstance(fields.get(key), bool):
            return not fields[key]
    is_envelope = fields.keys() <= _ENVELOPE_KEYS
    if any(_field_failed(key, item, is_envelope) for key, item in fields.items()):
        return True
    return is_envelope and depth < 4 and any(_value_failed(fields.get(k), depth + 1) for k in _WRAPPER_KEYS)


def _field_failed(key: str, item: Any, is_envelope: bool) -> bool:
    if key == "detail" and isinstance(item, list):  # FastAPI's validation errors
        return any(isinstance(entry, dict) and "loc" in entry for entry in item)
    if key in _FAILED_KEYS:
        return item is True
    if key in _EXIT_KEYS:
        return isinstance(item, int) and item != 0
    if key in _ERROR_KEYS:
        if isinstance(item, str):
            return item.strip().lower() not in _NOTHING
        if isinstance(item, dict):
            return any(part and str(part).lower() not in _NOTHING for part in item.values())
        is_measure = isinstance(item, float) or (key == "errors" and isinstance(item, int))
        return bool(item) and not is_measure
    is_http = key in _HTTP_KEYS or (key == "code" and is_envelope)
    if is_http and isinstance(item, int | str) and re.fullmatch(r"[45]\d\d(?: .*)?", str(item)):
        return True
    if key in _STATE_KEYS and isinstance(item, str):
        return (key, item.lower()) == ("status", "error") or (
            is_envelope and bool(_FAILED_STATE.fullmatch(item))
        )
    return False


def _text_failed(text: str) -> bool:
    if _OPENING.match(text[:EDGE_CHARS]):
        return True
    if len(text) <= ONE_LINER_CHARS and "\n" not in text and _ONE_LINER.search(text):
        return not _RECEIPT.match(text)
    if _ending_failed(text):
        return True
    last_line = text[text.rfind("\n") + 1 :][:EDGE_CHARS]
    return bool(_RAISED.match(last_line)) and "Traceback (most recent call last)" in text


def _ending_failed(text: str) -> bool:
    ending = text[-ONE_LINER_CHARS:]
    return any(hint in ending for hint in _ENDING_HINTS) and bool(_ENDING.search(ending))


def _message_in(value: Any, depth: int = 0) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list) and value and depth < 4:
        return _message_in(value[0], depth + 1)
    if not isinstance(value, dict) or depth >= 4:
        return ""
    fields = _fields(value)
    keys = dict.fromkeys((*_ERROR_KEYS, *_MESSAGE_KEYS, *_WRAPPER_KEYS))
    parts = [part for key in keys if (part := _message_in(fields.get(key), depth + 1))]
    if not parts:  # nothing but a status, or one level further down
        states = (item for key, item in fields.items() if key.endswith(_STATE_KEYS) or isinstance(item, dict))
        parts = [part for item in states if (part := _message_in(item, depth + 1))]
    return ": ".join(parts[:2])
