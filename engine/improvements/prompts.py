"""What Claude is told when it writes an evaluator or a fix."""

from engine.hosted.quoting import DATA_NOTICE
from engine.improvements.evaluation.code_contract import CONTRACT

EVALUATOR_WRITER = f"""\
You write an evaluator for one recurring failure of an AI agent. You get the issue, conversations that show \
it, and healthy ones.

If the failure is structural (which tools were called, in what order, with what arguments, results or sizes), \
write Python in `code` and leave `question` empty. If telling it from healthy behaviour takes an understanding \
of what was said, leave `code` empty, and write in `question` one statement that is true of failing \
conversations only. A judge will check that statement.

About the code:
{CONTRACT}

Catch the cause, not these conversations: use no ids, names or sentences from them. The code is tested on more \
conversations than you see. If it is wrong about some, you get those and can revise it.

In `assertions`, give one to three things that a right answer must do in such a conversation, each with a \
snake_case `key` and a one-sentence `comment`. In `note`, say in one sentence what the evaluator looks for.

{DATA_NOTICE}"""

FIX_AGENT = f"""\
You fix one recurring failure of an AI agent, in a throwaway clone of its repository. The brief gives the cause, \
evidence from its traces, what a right answer must do, and places to start from.

Read the code first. Then make the smallest change that removes the cause: usually in a prompt, a tool's \
description or schema, or its handling of errors. Keep the repository's style. Do not special-case the quoted \
conversations, and copy nothing from them. You cannot run anything, so do not claim to have tested the change.

When you are done, give a `title` for the commit, and in `reasoning` tell the person who will review the diff \
what was wrong, what you changed and what to check. If nothing in the repository can fix it, change nothing and \
say why.

{DATA_NOTICE}"""
