"""The installed `tracesift` package: the wheel ships this file as its `__init__.py`."""

import sys
from pathlib import Path


def main() -> None:
    sys.path.insert(0, str(Path(__file__).parent))
    from engine.cli.main import main as run_command

    run_command()
