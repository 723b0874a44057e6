"""What runs have learned of the agent, as lines of the Overview."""

from engine.overview.outline import Generated
from engine.text.display import conversations, shorten
from engine.text.markdown import code, quote_reference
from engine.text.personal_data import mask
from store.records.profile import AgentProfile, ToolProfile

MOST_TOOLS = 60
PROMPT_CHARS = 400
QUOTE_CHARS = 140


class Quotes(dict[str, str]):
    """Collects the trace text that the lines refer to."""

    def of(self, text: str, limit: int = QUOTE_CHARS) -> str:
        quoted = shorten(mask(text[: limit * 4]), limit)
        self[quote_reference(quoted)] = quoted
        return quote_reference(quoted)


def describe_agent(profile: AgentProfile | None) -> tuple[Generated, Quotes]:
    quotes = Quotes()
    if profile is None:
        return {}, quotes
    shown = sorted(list(profile.tools.values())[:MOST_TOOLS], key=lambda tool: tool.name)
    tools = {tool.name: _tool(tool, quotes) for tool in shown}
    if unlisted := len(profile.tools) - len(shown):
        tools[""] = f"- And {unlisted:,} less used."
    return {"purpose": _purpose(profile, quotes), "structure": _structure(profile), "tools": tools}, quotes


def _purpose(profile: AgentProfile, quotes: Quotes) -> dict[str, str]:
    lines = {"volume": f"- This project holds {conversations(profile.conversations)} with it."}
    if profile.system_prompt:
        lines["prompt"] = (
            f"- Its usual system prompt begins: {quotes.of(profile.system_prompt, PROMPT_CHARS)}"
        )
    if acting := [tool.name for tool in profile.tools.values() if tool.acts and tool.calls]:
        lines["actions"] = f"- It changes things mostly with {_names(acting[:6])}."
    if profile.models:
        lines["models"] = f"- It runs on {_names(profile.models[:6])}."
    return lines


def _structure(profile: AgentProfile) -> dict[str, str]:
    lines = {
        "size": f"- A typical conversation has {profile.usual_turns} turns, "
        f"{profile.usual_user_turns} of them the user's, and {_times(profile.usual_calls, 'tool call')}."
    }
    if profile.usual_sequence:
        lines["order"] = f"- The most common order of tools is {_names(profile.usual_sequence[:12], ' → ')}."
    if profile.sub_agents:
        lines["sub-agents"] = f"- It hands work to {_names(profile.sub_agents[:12])}."
    return lines


def _tool(tool: ToolProfile, quotes: Quotes) -> str:
    use = _times(tool.calls, "call") if tool.calls else "never called"
    failing = f", {tool.failures:,} failed ({tool.failure_rate:.0%})" if tool.failures else ""
    sentences = [f"- {code(tool.name)}: {use}{failing}."]
    if tool.description:
        sentences.append(f"Described as {quotes.of(tool.description.rstrip('. '))}.")
    if tool.usual_result:
        size = f", about {tool.usual_chars:,} characters" if tool.usual_chars else ""
        sentences.append(f"Usually returns {_shape(tool.usual_result, quotes)}{size}.")
    if tool.usually_after:
        sentences.append(f"Usually follows {_names(list(tool.usually_after)[:3])}.")
    if tool.usual_errors:
        sentences.append(f"Its most common error is {quotes.of(tool.usual_errors[0])}.")
    return " ".join(sentences)


def _shape(described: str, quotes: Quotes) -> str:
    """Of "a JSON object with id, status", only the fields' names come from the traces."""
    kind, joint, fields = described.partition(" with ")
    return kind + joint + ", ".join(quotes.of(field) for field in fields.split(", ") if field)


def _names(names: list[str], separator: str = ", ") -> str:
    return separator.join(map(code, names))


def _times(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
