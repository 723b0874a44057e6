"""Checking a call against its tool's JSON Schema. The schema comes from a trace, so it is not trusted."""

from functools import lru_cache
from typing import Any

import msgspec
import re2

from engine.text.patterns import linear

_TYPES = {str: "string", bool: "boolean", int: "number", float: "number", list: "array", dict: "object"}


def json_type(value: Any) -> str:
    return _TYPES.get(type(value), "null")


def schema_problem(schema: dict[str, Any] | None, arguments: Any) -> tuple[str, str] | None:
    """The argument at fault ("" for the whole call) and the rule that it breaks, without its value."""
    if not schema or not (validator := _validator(msgspec.json.encode(schema))):
        return None
    if isinstance(arguments, str):
        return ("", "the arguments are not a JSON object") if len(schema.get("properties", ())) > 1 else None
    from referencing.exceptions import Unresolvable

    # Models send null for an optional argument that they leave out, and tools accept that.
    if isinstance(arguments, dict):
        arguments = {name: value for name, value in arguments.items() if value is not None}
    try:
        error = next(validator.iter_errors({} if arguments is None else arguments), None)
    except (Unresolvable, RecursionError):
        return None
    if error is None:
        return None
    argument = str(error.path[0]) if error.path else ""
    if error.validator == "required":
        missing = next(name for name in error.validator_value if name not in error.instance)
        return argument or missing, f"{missing} is required"
    return argument, f"{argument or 'the call'} breaks the rule {error.validator}: {error.validator_value}"[
        :160
    ]


@lru_cache(maxsize=2_000)
def _validator(encoded_schema: bytes) -> Any:
    from jsonschema import Draft202012Validator, SchemaError, validators
    from referencing import Registry

    if b'"patternProperties"' in encoded_schema:
        return None
    schema = msgspec.json.decode(encoded_schema)
    try:
        Draft202012Validator.check_schema(schema)
    except (SchemaError, RecursionError):
        return None
    # With no $schema to switch validators, patterns stay on RE2. With an empty registry, no $ref is fetched.
    schema = msgspec.json.decode(encoded_schema.replace(b'"$schema":', b'"$comment":'))
    return validators.extend(Draft202012Validator, {"pattern": _pattern})(schema, registry=Registry())


def _pattern(validator: Any, pattern: str, instance: Any, schema: Any) -> list[Any]:
    from jsonschema import ValidationError

    try:
        broken = isinstance(instance, str) and not linear(pattern, megabytes=8).search(instance)
    except re2.error:
        return []
    return [ValidationError("does not match")] if broken else []
