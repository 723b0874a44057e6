"""Running `tracesift` in a process of its own, without paying for its imports each time.

Each is forked from one process that has loaded the libraries and the engine. Tests of start-up itself use COMMAND.
"""

import atexit
import multiprocessing
import os
import sys
from multiprocessing import forkserver

import pytest

from tests.support.paths import ROOT

_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(["tests.support.preloaded"])


def start_command(arguments, folder, stdout, stderr):
    """Starts it with this process's environment. Its output is appended to the files of those paths."""
    # The fork server is given no sys.path, and starts with the first command's environment.
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(ROOT))
        forkserver.ensure_running()
    arguments = list(map(str, arguments))
    process = _forks.Process(target=_command, args=(arguments, dict(os.environ), folder, stdout, stderr))
    process.start()
    return process


def _command(arguments, environment, folder, stdout, stderr):
    from engine.cli.main import main

    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    for stream, path in ((sys.stdout, stdout), (sys.stderr, stderr)):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND), stream.fileno())
    sys.argv[:] = ["tracesift", *arguments]
    try:
        main()
    finally:
        atexit._run_exitfuncs()  # a forked process skips them
