"""When many visitors compare at once, everyone's first results go before anyone's slow models."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from bayeslens.interrupt import checkpoint

LONGEST_WAIT = 10.0  # seconds, so that one huge table cannot hold the others up for good
_urgent: set[object] = set()


@contextmanager
def going_first() -> Iterator[None]:
    _urgent.add(ticket := object())
    try:
        yield
    finally:
        _urgent.discard(ticket)


def give_way() -> None:
    deadline = time.monotonic() + LONGEST_WAIT
    while _urgent and time.monotonic() < deadline:
        checkpoint()
        time.sleep(0.05)
