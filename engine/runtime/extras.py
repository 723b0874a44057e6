"""The optional packages, and how to get one that is missing."""

import shlex
import sys
from importlib.util import find_spec
from typing import NamedTuple

from store.errors import TracesiftError


class Extra(NamedTuple):
    purpose: str
    module: str
    requirement: str  # as in pyproject.toml


EXTRAS = {
    "langsmith": Extra("Pulling from LangSmith", "langsmith", "langsmith>=0.18.5"),
    "login": Extra("The login", "authlib", "streamlit[auth]"),
    "systemone": Extra("System One", "typesafe_sdk", "typesafe-sdk>=0.7.6"),
}


def require_extra(name: str) -> None:
    """The advice names this interpreter and the package itself, since Tracesift is on no package index."""
    extra = EXTRAS[name]
    if find_spec(extra.module) is None:
        command = shlex.join([sys.executable, "-m", "pip", "install", extra.requirement])
        raise TracesiftError(f"{extra.purpose} needs another package. Run: {command}")
