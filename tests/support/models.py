"""A machine that cannot get the local models."""

import tempfile
from contextlib import contextmanager

import pytest

from engine.models.local import download


def _unreachable(model):
    raise OSError("no network")


@contextmanager
def without_models():
    with tempfile.TemporaryDirectory() as empty, pytest.MonkeyPatch.context() as patch:
        patch.setenv("TRACESIFT_CACHE", empty)
        patch.setattr(download, "_convert_once", _unreachable)
        yield
