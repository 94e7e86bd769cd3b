"""Lets long work stop soon after its caller has lost interest."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event

_stop: ContextVar[Event | None] = ContextVar("stop", default=None)


class Abandoned(Exception):
    """The work was told to stop."""


@contextmanager
def stopped_by(event: Event | None) -> Iterator[None]:
    """Within this block, and in this thread, `checkpoint` raises once `event` is set."""
    token = _stop.set(event)
    try:
        yield
    finally:
        _stop.reset(token)


def current_stop() -> Event | None:
    return _stop.get()


def checkpoint() -> None:
    event = _stop.get()
    if event is not None and event.is_set():
        raise Abandoned
