"""Comparisons take turns, since many threads at once mostly wait on each other."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from threading import Condition

from bayeslens.interrupt import checkpoint

# A turn that lasts longer goes on beside the next, so one huge table holds up nobody for long.
TURN_SECONDS = 1.5

_changed, _numbers = Condition(), count()
_waiting: set[tuple[bool, int]] = set()
_started: dict[tuple[bool, int], float] = {}


@contextmanager
def turn(urgent: bool) -> Iterator[None]:
    """In the order of asking, but everyone's first results before anyone's slow models."""
    ticket = not urgent, next(_numbers)
    try:
        with _changed:
            _waiting.add(ticket)
            while ticket != min(_waiting) or _is_taken():
                checkpoint()
                _changed.wait(0.2)
            _waiting.remove(ticket)
            _started[ticket] = time.monotonic()
        yield
    finally:
        with _changed:
            _waiting.discard(ticket)
            _started.pop(ticket, None)
            _changed.notify_all()


def _is_taken() -> bool:
    return any(time.monotonic() - start < TURN_SECONDS for start in _started.values())
