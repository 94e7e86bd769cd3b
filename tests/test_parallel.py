from threading import Event

import pytest

from bayeslens.interrupt import Abandoned, stopped_by
from bayeslens.parallel import run_tasks


def test_outcomes_keep_their_order():
    assert list(run_tasks(abs, range(-20, 0))) == list(range(20, 0, -1))


@pytest.mark.parametrize("jobs", [1, 2])
def test_tasks_that_have_not_started_are_abandoned(jobs):
    stop, started = Event(), []

    def work(task):
        started.append(task)
        if task == 5:
            stop.set()
        elif task > 5:
            stop.wait()

    with stopped_by(stop), pytest.raises(Abandoned):
        list(run_tasks(work, range(100), jobs))
    assert max(started) <= 7
