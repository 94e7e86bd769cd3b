"""Independent tasks run through joblib: on threads, or on whichever backend the caller set."""

from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from functools import cache
from threading import Event, Lock
from typing import TypeVar

from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController

from .interrupt import checkpoint, current_stop, stopped_by

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_inside_task: ContextVar[bool] = ContextVar("inside_task", default=False)


def run_tasks(
    work: Callable[[Task], Outcome], tasks: Sequence[Task], jobs: int = -1
) -> Iterator[Outcome]:
    """Outcomes in the order of the tasks, each as soon as it is ready. Tasks started by a task
    run in turn, since the cores are busy already."""
    stop = current_stop()  # here, since joblib draws later tasks from its own threads
    if _inside_task.get() or len(tasks) < 2 or jobs == 1:
        return (_run(work, task, stop) for task in tasks)
    parallel = Parallel(n_jobs=jobs, prefer="threads", return_as="generator", pre_dispatch="n_jobs")
    outcomes: Iterator[Outcome] = parallel(delayed(_run)(work, task, stop) for task in tasks)
    return outcomes


def _run(work: Callable[[Task], Outcome], task: Task, stop: Event | None) -> Outcome:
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
                self._limit = self._libraries().limit(limits=1)
            self._users += 1

    def __exit__(self, *raised: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.restore_original_limits()


one_blas_thread = _OneBlasThread()
