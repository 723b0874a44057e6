"""The peak memory of a command or server, with its workers."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import psutil

SAMPLE_SECONDS = 0.5


@dataclass
class Peak:
    megabytes: float = 0


@contextmanager
def peak_memory(process: psutil.Process) -> Iterator[Peak]:
    """Resident sizes are sampled and summed, so libraries that the processes share count more than once."""
    peak, ended = Peak(), threading.Event()

    def sample() -> None:
        while not ended.wait(SAMPLE_SECONDS):
            with suppress(psutil.NoSuchProcess):
                resident = sum(
                    each.memory_info().rss for each in [process, *process.children(recursive=True)]
                )
                peak.megabytes = max(peak.megabytes, resident / 2**20)

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield peak
    finally:
        ended.set()
        sampler.join()
