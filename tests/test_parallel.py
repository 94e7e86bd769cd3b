from threading import Event

import pytest
import scipy.linalg  # noqa: F401  (loads its BLAS, as the estimators do)
from threadpoolctl import threadpool_info, threadpool_limits

from bayeslens.interrupt import Abandoned, stopped_by
from bayeslens.parallel import one_blas_thread, run_tasks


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


def test_the_blas_limit_is_lifted_when_its_last_user_leaves():
    def threads():
        return {found["num_threads"] for found in threadpool_info() if found["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        with one_blas_thread:
            with one_blas_thread:
                pass
            assert threads() == {1}
        assert threads() == {2}
