"""Independent tasks run through joblib: on threads, or on whichever backend the caller set."""

from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from threading import Event
from typing import TypeVar

from joblib import Parallel, delayed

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
        with stopped_by(stop):
            checkpoint()
            return work(task)
    finally:
        _inside_task.reset(token)
