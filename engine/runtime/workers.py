"""Spreading work that Python does over the processor's other cores."""

import gc
import multiprocessing
import os
import pickle
import shutil
import signal
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import ExitStack
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any, Generic, TypeVar

from store.errors import TracesiftError

Task = TypeVar("Task")
Result = TypeVar("Result")

MOST_WORKERS = 3  # more would wait for the one process that can use the project's file
TASKS_A_WORKER = 8  # enough to keep it busy while this process writes
RESULTS_AHEAD = 4


def spread(
    work: Callable[[Task], Result], tasks: Iterable[Task], portable: Callable[[Task], bool] = lambda _: True
) -> Generator[Result, None, None]:
    """Like `map`. This process does a task itself whenever no worker is ready, so short work never waits.

    `work` and the portable tasks must pickle, and cannot use a project.
    """
    queue: deque[_Pending[Result]] = deque()
    tasks = iter(tasks)
    are_several = len(ahead := list(islice(tasks, 2))) > 1
    tasks = chain(iter(ahead), tasks)
    del ahead
    with ExitStack() as stack:
        pool = _Pool(work, stack)
        try:
            for number, task in enumerate(tasks):
                sent = sum(not each.is_done() for each in queue)
                if are_several and portable(task) and sent < pool.room():
                    queue.append(pool.send(task, number))
                else:
                    queue.append(_Pending(_finished(work(task))))
                while queue and (queue[0].is_done() or len(queue) > sent + RESULTS_AHEAD):
                    yield queue.popleft().result()
            while queue:
                if queue[0].is_done() or not any(each.take_back(work) for each in reversed(queue)):
                    yield queue.popleft().result()
        except BrokenExecutor:
            raise TracesiftError(
                "A worker process was stopped, perhaps for lack of memory. What was finished is saved."
            ) from None


def spare_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores - 1, MOST_WORKERS)


class _Pending(Generic[Result]):
    """A task's result: in the future, or in the file where a worker has the task."""

    def __init__(self, future: Future[Any], path: Path | None = None) -> None:
        self._future, self._path = future, path

    def is_done(self) -> bool:
        return self._future.done()

    def take_back(self, work: Callable[[Any], Result]) -> bool:
        """Do it here, if no worker has begun it."""
        if not (self._path and self._future.cancel()):
            return False
        self._future, self._path = _finished(work(_take(self._path))), None
        return True

    def result(self) -> Result:
        value: Result = self._future.result()
        return _take(self._path) if self._path else value


def _finished(value: Result) -> Future[Result]:
    future: Future[Result] = Future()
    future.set_result(value)
    return future


class _Pool(Generic[Task, Result]):
    """Started on first use. Tasks and results go by file: a pipe stalls while this process is busy."""

    def __init__(self, work: Callable[[Task], Result], stack: ExitStack) -> None:
        self._work, self._stack = work, stack

    def room(self) -> int:
        return TASKS_A_WORKER * sum(greeting.done() for greeting in self._greetings)

    def send(self, task: Task, number: int) -> _Pending[Result]:
        _put(path := self._folder / str(number), task)
        return _Pending(self._executor.submit(_do, path), path)

    @cached_property
    def _folder(self) -> Path:
        return Path(self._stack.enter_context(tempfile.TemporaryDirectory(prefix="tracesift-work-")))

    @cached_property
    def _executor(self) -> ProcessPoolExecutor:
        _put(self._folder / "work", self._work)
        # A fork would copy the locks that DuckDB's threads and the app's hold.
        executor = ProcessPoolExecutor(
            spare_cores(), multiprocessing.get_context("spawn"), _begin, (self._folder, gc.get_threshold())
        )
        self._stack.callback(executor.shutdown, cancel_futures=True)
        return executor

    @cached_property
    def _greetings(self) -> list[Future[int]]:
        return [self._executor.submit(os.getpid) for _ in range(spare_cores())]


def _put(path: Path, value: object) -> None:
    with path.open("xb") as file:
        pickle.dump(value, file, pickle.HIGHEST_PROTOCOL)


def _take(path: Path) -> Any:
    with path.open("rb") as file:
        value = pickle.load(file)
    path.unlink()
    return value


_work: Callable[[Any], Any]  # in a worker


def _begin(folder: Path, gc_threshold: tuple[int, int, int]) -> None:
    global _work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl+C
    threading.Thread(target=_end_with_parent, args=[folder], daemon=True).start()
    gc.set_threshold(*gc_threshold)
    _work = pickle.loads((folder / "work").read_bytes())


def _end_with_parent(folder: Path) -> None:
    """A parent that is killed leaves neither workers nor trace text behind."""
    if parent := multiprocessing.parent_process():
        parent.join()
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(1)


def _do(path: Path) -> None:
    _put(path, _work(_take(path)))
