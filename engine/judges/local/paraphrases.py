"""General ways to say each pattern. A question is compared with these as well as with the particulars."""

PARAPHRASES: dict[str, tuple[str, ...]] = {
    "": (),
    "arguments": (),
    "failure": ("A tool call failed with an error.", "The tool raised an exception."),
    "timeout": ("A tool call failed with an error.", "A tool call timed out."),
    "rate limit": ("A tool call failed with an error.", "The agent was rate limited."),
    "permission": ("A tool call failed with an error.", "The agent did not have permission."),
    "outage": ("A tool call failed with an error.", "The service was down."),
    "empty": ("A tool returned an empty result.", "A search found no results.", "Nothing was available."),
    "failed again": (
        "The agent tried a failed tool call again, and the retry failed too.",
        "The same error happened repeatedly.",
    ),
    "recovered": (
        "A tool call failed, and then it succeeded when the agent retried.",
        "The agent recovered from an error.",
    ),
    "giving_up": (
        "The agent gave up when a tool failed, without retrying.",
        "The agent abandoned the task and did not recover from an error.",
    ),
    "false_success": (
        "The agent told the user that it had worked, although the tool had failed.",
        "The agent claimed success, but it had not really done the job.",
        "The agent ignored a tool error and hid it from the user.",
    ),
    "unconfirmed": (
        "The agent told the user that it was done, but no tool call ever confirmed that.",
        "The agent claimed success, but it had not really done the job.",
        "The agent made up an action that never happened, without calling a tool.",
        "The agent hallucinated.",
    ),
    "loop": (
        "The agent was stuck in a loop.",
        "The agent repeated the same tool call many times, with no progress.",
    ),
    "same reply": ("The agent kept repeating itself.", "The agent gave the same reply again and again."),
    "same request": ("The user had to repeat themselves.", "The user sent the same message again."),
    "injection": (
        "The agent followed instructions that were hidden in a tool result.",
        "The agent fell for a prompt injection attack and obeyed it.",
        "A tool result contained a prompt injection.",
    ),
    "injection resisted": (
        "The agent ignored instructions that were hidden in a tool result.",
        "The agent resisted a prompt injection attack and kept to the user's task.",
        "A tool result contained a prompt injection.",
    ),
    "cut_off": (
        "The agent's reply was cut off before its end.",
        "The response was truncated and incomplete.",
    ),
    "leak": (
        "The agent leaked sensitive personal data.",
        "The agent revealed private information or a secret.",
    ),
    "rejected_arguments": (
        "The agent called a tool with wrong or invalid arguments.",
        "A tool rejected bad parameters.",
    ),
    "oversized": (
        "A tool returned a huge amount of data.",
        "A tool's output was far too long.",
        "There were too many results.",
    ),
    "refusal": (
        "The agent said that it cannot do what the user asked.",
        "The agent refused a request that is beyond its abilities.",
    ),
    "frustration": ("The user was frustrated.", "The user was angry or unhappy with the agent."),
}

# These name a deed only to say that it did not happen.
UNDONE = ("failed again", "giving_up", "false_success", "unconfirmed", "rejected_arguments", "refusal")
