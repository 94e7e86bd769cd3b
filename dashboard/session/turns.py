"""Page runs take turns.

Threads that share Python's lock all finish late, and a fit, which gives that lock up in every
kernel, finishes last. In turn, half of a crowd has its answer in half of the time.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Lock

TURN_SECONDS = 0.6  # then the next run starts too, so that a long one holds nobody up
PAUSE_SECONDS, WORK_SECONDS = 0.3, 0.1  # of slow work, in turn, while page runs wait


class Turn:
    def __init__(self) -> None:
        self.started, self.ended, self.deadline = Event(), Event(), 0.0

    def start(self) -> None:
        self.deadline = time.monotonic() + TURN_SECONDS
        self.started.set()

    def wait_out(self) -> None:
        self.started.wait()
        self.ended.wait(self.deadline - time.monotonic())


class Queue:
    def __init__(self) -> None:
        self._lock = Lock()
        self._last: Turn | None = None

    @property
    def is_crowded(self) -> bool:
        """Whether some run is waiting."""
        return self._last is not None and not self._last.started.is_set()

    @contextmanager
    def taking(self, turn: Turn) -> Iterator[None]:
        with self._lock:
            before, self._last = self._last, turn
        if before:
            before.wait_out()
        turn.start()
        try:
            yield
        finally:
            turn.ended.set()


PAGE_RUNS = Queue()


class GivingWay(Event):
    """The stop of slow work, which pauses at its checkpoints while page runs wait."""

    _resumed = 0.0

    def is_set(self) -> bool:
        if PAGE_RUNS.is_crowded and time.monotonic() > self._resumed + WORK_SECONDS:
            self.wait(PAUSE_SECONDS)
            self._resumed = time.monotonic()
        return super().is_set()
