"""Where things are, and the mark for tests that need other people's data."""

import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
COMMAND = [sys.executable, "-c", "from engine.cli.main import main; main()"]

needs_shared = pytest.mark.skipif(
    not SHARED.is_dir(), reason="the outside test data is not beside the checkout"
)
