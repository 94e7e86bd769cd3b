"""Independent tasks, run on threads or on whichever joblib backend the caller has set."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from functools import cache, partial
from threading import Event, Lock
from typing import TypeVar

import pyarrow as pa
from threadpoolctl import ThreadpoolController

from .errors import InputError
from .interrupt import checkpoint, current_stop, stopped_by

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

MAX_STREAM_THREADS = 8

_inside_task: ContextVar[bool] = ContextVar("inside_task", default=False)


def run_tasks(
    work: Callable[[Task], Outcome], tasks: Sequence[Task], jobs: int = -1, are_light: bool = False
) -> Iterator[Outcome]:
    """Outcomes in the order of the tasks, each as soon as it is ready. Tasks started by a task
    run in turn, since the cores are busy already. Light ones spend their time in Python, where
    threads would only wait for each other."""
    from joblib import Parallel, delayed, effective_n_jobs, parallel  # reading does without

    if jobs == 0:
        raise InputError("The number of jobs cannot be 0. Give 1 or more, or -1 for every core.")
    run = partial(_run, work, current_stop())
    if _inside_task.get() or len(tasks) < 2 or jobs == 1:
        return map(run, tasks)
    if isinstance(parallel.get_active_backend(prefer="threads")[0], parallel.ThreadingBackend):
        if are_light:
            return map(run, tasks)
        return map_ahead(run, tasks, effective_n_jobs(jobs), len(tasks))
    outcomes: Iterator[Outcome] = Parallel(jobs, return_as="generator")(map(delayed(run), tasks))
    return outcomes


def map_ahead(
    work: Callable[[Task], Outcome], tasks: Iterable[Task], threads: int = 0, ahead: int = 0
) -> Iterator[Outcome]:
    """Like `map`, in threads that keep so many tasks `ahead` of the caller: by default a few, which
    bounds the memory that a stream of large tasks takes."""
    threads = threads or min(pa.cpu_count(), MAX_STREAM_THREADS)
    pool, pending = ThreadPoolExecutor(threads), deque[Future[Outcome]]()
    try:
        for task in tasks:
            pending.append(pool.submit(work, task))
            if len(pending) > (ahead or 2 * threads):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _run(work: Callable[[Task], Outcome], stop: Event | None, task: Task) -> Outcome:
    token = _inside_task.set(True)
    try:
        with stopped_by(stop), one_blas_thread:
            checkpoint()
            return work(task)
    finally:
        _inside_task.reset(token)


class _OneBlasThread:
    """Our matrices are small and our own threads fill the cores, where BLAS threads would only
    spin. The limit is the whole process's, so it lasts until the last user has left."""

    def __init__(self) -> None:
        self._lock, self._users = Lock(), 0
        self._libraries = cache(lambda: ThreadpoolController().select(user_api="blas"))

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._before = [each.num_threads for each in self._libraries().lib_controllers]
                self._set([1] * len(self._before))
            self._users += 1

    def __exit__(self, *raised: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._set(self._before)

    def _set(self, threads: list[int]) -> None:
        for library, count in zip(self._libraries().lib_controllers, threads, strict=True):
            library.set_num_threads(count)
            # Newer threadpoolctl ignores other threads until this one lets go, and the last user
            # to leave is seldom the first.
            if hasattr(library, "clear_controlling_thread"):
                library.clear_controlling_thread()


one_blas_thread = _OneBlasThread()
