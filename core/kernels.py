"""Compiling inner loops with Numba."""

import time
from collections.abc import Callable
from functools import wraps
from threading import Lock
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

# Starting Numba takes some tenths of a second, in which Python itself can finish a small job.
INTERPRETED_SECONDS, INTERPRETED_CELLS = 0.2, 30_000


def kernel(light: bool = False, **options: Any) -> Callable[[Function], Function]:
    """Compile a function to run outside the GIL. One whose work is in proportion to its arrays is
    `light`, and must give the same results as plain Python: see `put_off_numba`."""

    def decorate(function: Function) -> Function:
        if _interpreter and _interpreter.is_on:
            return cast(Function, _interpreter.stand_in(function, light, options))
        return cast(Function, _compiled(function, options))

    return decorate


def _compiled(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    from numba import njit

    try:
        return njit(cache=True, nogil=True, **options)(function)
    except RuntimeError:  # nowhere to cache: a read-only install, under an account with no home
        return njit(nogil=True, **options)(function)


class _Interpreter:
    def __init__(self) -> None:
        self.is_on, self._spent, self._lock = True, 0.0, Lock()
        self._waiting: list[tuple[Any, dict[str, Any]]] = []

    def stand_in(self, function: Any, light: bool, options: dict[str, Any]) -> Callable[..., Any]:
        self._waiting.append((function, options))

        @wraps(function)
        def run(*arguments: Any) -> Any:
            cells = max(getattr(each, "size", 0) for each in arguments)
            if not (light and cells <= INTERPRETED_CELLS and self._spent < INTERPRETED_SECONDS):
                self._start_numba()
            if not self.is_on:
                return function.__globals__[function.__name__](*arguments)
            spent, started = self._spent, time.perf_counter()
            with np.errstate(all="ignore"):
                result = function(*arguments)
            self._spent = spent + time.perf_counter() - started
            return result

        return run

    def _start_numba(self) -> None:
        """Kernels call their module's others by name, so all are replaced together."""
        with self._lock:
            while self._waiting:
                function, options = self._waiting.pop()
                function.__globals__[function.__name__] = _compiled(function, options)
            self.is_on = False


_interpreter: _Interpreter | None = None


def put_off_numba() -> None:
    """For a command that may soon be over. Of the kernels imported from now on, light ones run as
    plain Python until the work turns out to be large."""
    global _interpreter
    _interpreter = _interpreter or _Interpreter()
