"""What Claude is told when it writes an evaluator."""

from engine.evaluators.code_contract import CONTRACT
from engine.models.hosted.quoting import DATA_NOTICE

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
