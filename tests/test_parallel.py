import os
import subprocess
import sys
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


def test_the_blas_limit_is_lifted_when_its_last_user_leaves_on_another_thread():
    program = """
from concurrent.futures import ThreadPoolExecutor
import scipy.linalg
from threadpoolctl import threadpool_info
from bayeslens.parallel import one_blas_thread

def threads():
    return {found["num_threads"] for found in threadpool_info() if found["user_api"] == "blas"}

before, other = threads(), ThreadPoolExecutor(1)
for _ in range(2):
    with one_blas_thread:
        other.submit(one_blas_thread.__enter__).result()
    assert threads() == {1}
    other.submit(one_blas_thread.__exit__).result()
    assert threads() == before
"""
    two = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    ran = subprocess.run([sys.executable, "-c", program], env=two, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
