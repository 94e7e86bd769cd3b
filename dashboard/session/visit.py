"""A visitor's results, and the work that goes on for them."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event

from bayeslens.interrupt import Abandoned, stopped_by

from .cache import ResultCache
from .runner import ComparisonRunner
from .turns import PAGE_RUNS, Turn


class Visit:
    def __init__(self) -> None:
        self.results = ResultCache(48)
        self.scored = ResultCache(1)  # a file may be large
        self.runners: dict[str, ComparisonRunner] = {}
        self.page_stop, self._turn = Event(), Turn()

    def stop_comparing(self, *purposes: str) -> None:
        for purpose in purposes or list(self.runners):
            if runner := self.runners.pop(purpose, None):
                runner.request((self, purpose), {})

    def pause(self) -> None:
        """Nobody is waiting. What has finished is kept."""
        self.page_stop.set()
        self.stop_comparing()

    def end(self) -> None:
        self.pause()
        for cache in (self.results, self.scored):
            cache.retain(lambda key: False)

    @contextmanager
    def page_run(self) -> Iterator[None]:
        """Each run of the app stops whatever the run before it is still fitting."""
        self.page_stop.set()
        self._turn.ended.set()
        self.page_stop, self._turn = Event(), Turn()
        with suppress(Abandoned), stopped_by(self.page_stop), PAGE_RUNS.taking(self._turn):
            yield
