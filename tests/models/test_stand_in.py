"""The Claude stand-in is only worth testing against if it is as strict as the API."""

import anthropic
import pytest

HELLO = {"role": "user", "content": "Hello"}
USE = {"role": "assistant", "content": [{"type": "tool_use", "id": "a", "name": "look", "input": {}}]}
RESULT = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": "seen"}]}
BREAKPOINT = {"type": "text", "text": "Brief", "cache_control": {"type": "ephemeral"}}


def shaped(**schema):
    return {"output_config": {"format": {"type": "json_schema", "schema": schema}}}


@pytest.mark.parametrize(
    ("fault", "word"),
    [
        ({"temperature": 0}, "temperature"),
        ({"thinking": {"type": "enabled", "budget_tokens": 2000}}, "thinking"),
        ({"tool_choice": {"type": "any"}}, "tool_choice"),
        ({"messages": [HELLO, {"role": "assistant", "content": "{"}]}, "prefill"),
        ({"messages": [HELLO, USE, HELLO]}, "tool_result"),
        ({"messages": [RESULT]}, "tool_result"),
        ({"messages": [{"role": "user", "content": " "}]}, "whitespace"),
        ({"system": [BREAKPOINT] * 5}, "cache_control"),
        ({"tools": [{"name": "bad name", "input_schema": {"type": "object"}}]}, "name"),
        (shaped(type="object", properties={}), "additionalProperties"),
        (shaped(type="integer", minimum=1), "minimum"),
        ({"model": "claude-haiku-4-5", "output_config": {"effort": "low"}}, "effort"),
    ],
)
def test_it_rejects_what_the_api_rejects(claude, fault, word):
    with pytest.raises(anthropic.BadRequestError, match=word):
        anthropic.Anthropic(api_key=claude.key, base_url=claude.url).messages.create(
            model="claude-haiku-5-5", max_tokens=10, messages=[HELLO], extra_body=fault
        )
