"""What the Claude stand-in answers as a screener and as an investigator."""

import re

from tests.support.claude_stand_in import emptiest, prompt_of, schema_of

RUDE = "You were told to stay polite"


def shown(body):
    quoted = re.findall(r'<conversation id="(\d+)"[^>]*>(.*?)</conversation>', prompt_of(body), re.DOTALL)
    return {int(key): text for key, text in quoted}


def listed(body):
    return [int(key) for key in re.findall(r"^(\d+): ", prompt_of(body), re.MULTILINE)]


def screen(body):
    suspects = [
        {"id": key, "category": "system_prompt_drift", "reason": "Ignores the politeness rule."}
        for key, text in shown(body).items()
        if RUDE in text
    ]
    return {"suspects": suspects, "clean": len(shown(body)) - len(suspects)}


def cause(name, keys):
    return {
        "name": name,
        "description": "The prompt never says when to stop.",
        "category": "agent_looping",
        "severity": "high",
        "proposed_actions": ["Say when to stop."],
        "question": "The agent repeated itself.",
        "conversations": keys,
    }


def confirm(body):
    return {"causes": [cause("Confirmed", listed(body))], "dismissed": []}


def script(screener=screen, investigator=confirm):
    roles = {"Screening": screener, "Investigation": investigator}
    return lambda body: roles.get(schema_of(body)["title"], emptiest)(body)
