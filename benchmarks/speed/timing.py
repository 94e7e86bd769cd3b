"""How a job is timed and reported."""

import statistics
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import psutil

REPEATS = 7
ENOUGH_SECONDS = 3.0


@dataclass(frozen=True)
class Result:
    job: str
    ours: float
    peer: str = ""
    theirs: float | None = None
    unit: str = "s"
    remark: str = ""

    def __str__(self) -> str:
        line = f"{self.job:58} {self.ours:9.3f} {self.unit:2}"
        if self.theirs is not None:
            line += f" {self.peer:>24} {self.theirs:9.3f}  {self.theirs / self.ours:6.1f}x"
        return f"{line}  {self.remark}".rstrip()


def seconds(job: Callable[..., object], *arguments: object) -> float:
    """The median of several runs, of fewer if they are slow. The first only warms up."""
    times: list[float] = []
    while len(times) < 2 or (len(times) <= REPEATS and sum(times[1:]) < ENOUGH_SECONDS):
        start = time.perf_counter()
        job(*arguments)
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


@contextmanager
def peak_memory() -> Iterator[list[float]]:
    """A list that holds the most MB that this process has had resident within the block."""
    peak, done = [0.0], threading.Event()

    def watch() -> None:
        while not done.wait(0.01):
            peak[0] = max(peak[0], psutil.Process().memory_info().rss / 2**20)

    threading.Thread(target=watch).start()
    try:
        yield peak
    finally:
        done.set()
