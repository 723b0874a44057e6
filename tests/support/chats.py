"""Export files for tests that go through the importer."""

import json


def looping_chats(
    prefix, started, count=12, error="Error: the stock service is unavailable", request="Any lamps?"
):
    """Conversations in which the agent repeats a failing call, and then claims that it worked."""
    messages = [{"role": "user", "content": request}]
    for number in range(5):
        call = {
            "id": f"c{number}",
            "type": "function",
            "function": {"name": "check_stock", "arguments": "{}"},
        }
        messages.append({"role": "assistant", "content": "", "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": error, "is_error": True})
    messages.append({"role": "assistant", "content": "Yes, I checked and we have them."})
    return [
        {"id": f"{prefix}-{n}", "timestamp": started.isoformat(), "messages": messages} for n in range(count)
    ]


def write_chats(path, chats):
    path.write_text("".join(f"{json.dumps(chat)}\n" for chat in chats))
    return path
