"""A bounded store of results, each computed once however many threads ask for it together."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, TypeVar

from bayeslens.interrupt import checkpoint

T = TypeVar("T")
Key = tuple[Hashable, ...]


@dataclass
class _Slot:
    lock: Lock = field(default_factory=Lock)
    held: list[Any] = field(default_factory=list)  # the result, once there is one


class Memo:
    def __init__(self, size: int) -> None:
        self._size, self._lock = size, Lock()
        self._slots: OrderedDict[Key, _Slot] = OrderedDict()

    def get(self, key: Key, compute: Callable[[], T]) -> T:
        """If `compute` raises or is abandoned, the next in line takes over."""
        with self._lock:
            slot = self._slots.setdefault(key, _Slot())
            self._slots.move_to_end(key)
            if len(self._slots) > self._size:
                self._slots.popitem(last=False)
        while not slot.lock.acquire(timeout=0.2):
            checkpoint()
        try:
            if not slot.held:
                slot.held.append(compute())
            result: T = slot.held[0]
            return result
        finally:
            slot.lock.release()

    def retain(self, wanted: Callable[[Key], bool]) -> None:
        with self._lock:
            for key in [key for key in self._slots if not wanted(key)]:
                del self._slots[key]
