"""What the instructions of the screener and of the investigator share."""

from engine.models.hosted.quoting import DATA_NOTICE, quote
from store.vocabulary import CATEGORY_MEANINGS

CATEGORY_LIST = "\n".join(f"- {name}: {meaning}" for name, meaning in CATEGORY_MEANINGS.items())


def with_overview(instructions: str, overview: str) -> str:
    return (
        f"{instructions}\n\n{DATA_NOTICE} The Agent Overview below tells what the agent does, what its owner "
        f"expects, and which failures they care about. Judge by it.\n{quote('overview', overview)}"
    )
